"""The lake as DuckDB tables. A quick query must not pay for the assets' imports, so those are made late."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from grb_assets.errors import LakeError
from grb_assets.lake import database
from grb_assets.lake.database import Connection
from grb_assets.lake.loading import Snapshot, quoted
from grb_assets.lake.schema import Columns, to_columns
from grb_assets.lake.store import Lake
from grb_assets.lake.tables import TABLES
from grb_assets.lake.views import VIEWS

if TYPE_CHECKING:
    from grb_assets.pipeline.engine.status import Status


@dataclass(frozen=True)
class Published:
    """One look at the whole lake, which the database file now holds."""

    path: Path
    statuses: list["Status"]


def look(lake: Lake) -> tuple[Snapshot, list["Status"]]:
    """The lake as it is now, and the state of each result."""
    from grb_assets.pipeline.assets import GRAPH
    from grb_assets.pipeline.engine.environment import Environment
    from grb_assets.pipeline.engine.survey import Survey

    survey, overrides = Survey(GRAPH, Environment(lake)), lake.overrides_version()
    statuses = list(survey.everything())
    snapshot = Snapshot(
        manifests=survey.manifests,
        records={owner: survey.record(owner) for owner in survey.manifests},
        lost_files={owner: survey.lost_files(owner) for owner in survey.manifests},
        asset_status=[
            (s.asset, s.key or None, s.variant or None, s.state, s.reason or None, s.n_rows) for s in statuses
        ],
        overrides=overrides,
    )
    return snapshot, statuses


def publish(lake: Lake) -> Published:
    """Bring `grb.duckdb` up to date."""
    with lake.lock(database.LOCK):
        snapshot, statuses = look(lake)
        return Published(database.refresh(lake, snapshot), statuses)


def connect(lake: Lake, *, reassess: bool = False) -> Connection:
    """A connection to the lake's current tables, even if the lake cannot be written.

    `asset_status` also depends on samples' files and on lost results. Only `reassess` looks at those again.
    """
    if not reassess and (path := database.current(lake)):
        return database.connect(path)
    try:
        return database.connect(publish(lake).path)
    except (OSError, LakeError):
        snapshot, _ = look(lake)
        return database.in_memory(lake, snapshot)


@contextmanager
def querying(lake: Lake, sql: str) -> Iterator[Connection]:
    """`connect`, for a user's own SQL: its mistakes become plain errors."""
    if not re.sub(r"--.*|/\*.*?\*/|[;\s]", "", sql):
        raise LakeError("expected a query, such as 'show tables'")
    with connect(lake, reassess="asset_status" in sql.lower()) as connection:
        try:
            yield connection
        except duckdb.Error as error:
            raise LakeError(str(error)) from error


def stale_in(connection: Connection, sql: str) -> list[str]:
    """A warning for each table that `sql` reads and that holds rows which are out of date."""
    named = " ".join([sql.lower(), *(query for name, (_, query) in VIEWS.items() if name in sql.lower())])
    named += "".join(f" {table.beside}" for table in TABLES.values() if table.beside and table.name in named)
    query = """SELECT format('{} holds rows that are stale, or older than a failure{}; see `grb status`', asset,
                             coalesce(', such as those of ' || min(partition), ''))
               FROM grb.main.asset_status WHERE state IN ('stale', 'failed') AND n_rows > 0 AND contains($1, asset)
               GROUP BY asset ORDER BY asset"""
    return [line for (line,) in connection.execute(query.replace("$1", quoted(named))).fetchall()]


def unfresh(connection: Connection) -> dict[str, str]:
    """Why each burst or sample that is stale or has failed is so."""
    query = """SELECT partition, first(reason ORDER BY state, rowid) FROM asset_status
               WHERE state IN ('stale', 'missing', 'failed') AND partition IS NOT NULL GROUP BY partition"""
    return dict(connection.execute(query).fetchall())


def columns(connection: Connection, sql: str, *parameters: Any) -> Columns:
    """A query's columns."""
    return to_columns(connection.sql(sql, params=parameters).to_arrow_table())


def rows(connection: Connection, sql: str, *parameters: Any) -> list[dict[str, Any]]:
    """A query's rows."""
    table: Any = connection.sql(sql, params=parameters).to_arrow_table()
    return table.to_pylist()
