"""Loading the records' files into a DuckDB database, and only those that have changed."""

import glob
import json
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import duckdb

from grb_assets.errors import LostFileError
from grb_assets.files import digest, sha256
from grb_assets.lake.manifest import Record
from grb_assets.lake.migrations import COLUMNS_FROM_SETTINGS
from grb_assets.lake.schema import Part
from grb_assets.lake.store import Lake
from grb_assets.lake.tables import TABLES
from grb_assets.lake.views import VIEWS
from grb_assets.threads import worker_limit

_SCHEMA = digest([repr(table) for table in TABLES.values()], VIEWS)
_OWNERS_AT_ONCE = 500
_MEMORY_MB = 200
Connection = duckdb.DuckDBPyConnection


@dataclass(frozen=True)
class Snapshot:
    """The lake at one moment. The dictionaries are by owner."""

    manifests: dict[str, bytes]
    records: dict[str, Record]
    lost_files: dict[str, set[str]]
    asset_status: list[tuple[str, str | None, str | None, str, str | None, int]]
    """The rows of that table."""
    overrides: str
    """As `Lake.overrides_version`."""

    @cached_property
    def versions(self) -> dict[str, str]:
        """What a database must have loaded to hold this snapshot."""
        owners = {
            owner: " ".join([sha256(data)[:20], *sorted(self.lost_files[owner])])
            for owner, data in self.manifests.items()
        }
        return owners | {"schema": _SCHEMA, "states": digest(self.asset_status, self.overrides)}


def quoted(text: str) -> str:
    """`text` as an SQL literal."""
    return "'" + text.replace("'", "''") + "'"


def holds_results(connection: Connection, manifests: dict[str, bytes], overrides: str) -> bool:
    """Whether the database was last updated from these manifests and overrides. Its `asset_status` may be older."""
    return connection.execute("SELECT results FROM internal.whole").fetchall() == [(_of_results(manifests, overrides),)]


def holds(connection: Connection, snapshot: Snapshot) -> bool:
    """Whether the database was last updated to `snapshot`."""
    return connection.execute("SELECT snapshot FROM internal.whole").fetchall() == [(digest(snapshot.versions),)]


def _of_results(manifests: dict[str, bytes], overrides: str) -> str:
    return digest(_SCHEMA, overrides, sha256(b"\0".join(manifests.values())))


def limit_resources(connection: Connection, lake: Lake) -> None:
    """Bound the memory of an update, however large the lake."""
    spill = quoted(str(lake.root / "locks" / "spill"))
    connection.execute(
        f"SET threads = {min(2, worker_limit())}; SET memory_limit = '{_MEMORY_MB}MB'; SET temp_directory = {spill}"
    )


def update(connection: Connection, lake: Lake, snapshot: Snapshot) -> list[str]:
    """Reload what has changed, and give the owners that have. Nobody else may see the database meanwhile."""
    import pyarrow as pa

    connection.execute("CREATE SCHEMA IF NOT EXISTS internal")
    connection.execute("CREATE TABLE IF NOT EXISTS internal.loaded (name VARCHAR, version VARCHAR)")
    loaded = dict(connection.execute("SELECT name, version FROM internal.loaded").fetchall())
    if loaded.get("schema") != _SCHEMA:
        _create(connection)
        loaded = {}
    versions = dict(snapshot.versions)
    changed = [owner for owner in snapshot.records if loaded.get(owner) != versions[owner]]
    _delete(connection, [owner for owner in loaded if "/" in owner and loaded[owner] != versions.get(owner)])

    for start in range(0, len(changed), _OWNERS_AT_ONCE):
        records = [snapshot.records[owner] for owner in changed[start : start + _OWNERS_AT_ONCE]]
        for table, paths in _files(lake, snapshot, [record for record in records if record.is_burst]).items():
            _insert(connection, lake, table, paths, versions)
        for table, rows in _shown(records).items():
            connection.from_arrow(TABLES[table].to_arrow(rows)).insert_into(table)

    # A shared table has no column that says whose rows are whose, so it is loaded whole.
    shared = _files(lake, snapshot, [record for record in snapshot.records.values() if not record.is_burst])
    versions |= {table: digest([path.name for path in paths]) for table, paths in shared.items()}
    for table in TABLES:
        if versions.get(table) != loaded.get(table):
            connection.execute(f"DELETE FROM {table}")
            _insert_shared(connection, lake, snapshot, table, shared[table], versions)

    connection.execute("DELETE FROM asset_status; DELETE FROM internal.loaded")
    schema = TABLES["asset_status"].arrow_schema
    connection.from_arrow(pa.table(list(zip(*snapshot.asset_status, strict=True)), schema)).insert_into("asset_status")
    connection.from_arrow(pa.table([list(versions), list(versions.values())], ["name", "version"])).insert_into(
        "internal.loaded"
    )
    # A file that is made again leaves its manifest as it was, so while one is lost the manifests alone prove nothing.
    is_complete = not any(snapshot.lost_files.values()) and "incomplete" not in versions.values()
    results = _of_results(snapshot.manifests, snapshot.overrides) if is_complete else ""
    whole = f"'{results}' AS results, '{digest(snapshot.versions)}' AS snapshot"
    connection.execute(f"CREATE OR REPLACE TABLE internal.whole AS SELECT {whole}")
    return changed


def _delete(connection: Connection, owners: list[str]) -> None:
    if owners:
        connection.execute(f"DELETE FROM provenance WHERE owner IN ({', '.join(map(quoted, owners))})")
    if bursts := ", ".join(quoted(owner.removeprefix("bursts/")) for owner in owners if owner.startswith("bursts/")):
        for table in (table for table in TABLES.values() if table.per_burst):
            connection.execute(f"DELETE FROM {table.name} WHERE grb IN ({bursts})")


def _insert(connection: Connection, lake: Lake, table: str, paths: list[Path], versions: dict[str, str]) -> None:
    """A file that proves to be damaged is left out, and marked in `versions` to be loaded once it is made again."""
    intact = []
    for path in paths:
        owner = "/".join(path.parts[-3:-1])
        try:
            lake.get(owner, path.name)
            intact.append(quoted(glob.escape(str(path))))
        except LostFileError:
            versions[table if table in versions else owner] = "incomplete"
    if listed := ", ".join(intact):
        source = f"read_parquet([{listed}], hive_partitioning = false, union_by_name = true)"
        connection.execute(f"INSERT INTO {table} BY NAME FROM {source}")


def _insert_shared(
    connection: Connection, lake: Lake, snapshot: Snapshot, table: str, paths: list[Path], versions: dict[str, str]
) -> None:
    if table not in COLUMNS_FROM_SETTINGS:
        _insert(connection, lake, table, paths, versions)
        return
    for path in paths:
        _insert(connection, lake, table, [path], versions)
        entries = snapshot.records["/".join(path.parts[-3:-1])].entries.values()
        settings = next(entry.settings for entry in entries if entry.files.get(table) == path.name)
        for column in COLUMNS_FROM_SETTINGS[table]:
            connection.execute(f"UPDATE {table} SET {column} = {float(settings[column])} WHERE {column} IS NULL")


def _create(connection: Connection) -> None:
    connection.execute("BEGIN")
    for name, table in TABLES.items():
        columns = ", ".join(f'"{column.name}" {column.type}' for column in table.columns)
        statements = [
            f"CREATE OR REPLACE TABLE {name} ({columns})",
            f"COMMENT ON TABLE {name} IS {quoted(table.meaning)}",
        ]
        statements += [f'COMMENT ON COLUMN {name}."{c.name}" IS {quoted(c.description)}' for c in table.columns]
        connection.execute("; ".join(statements))
    for name, (meaning, query) in VIEWS.items():
        connection.execute(f"CREATE OR REPLACE VIEW {name} AS {query}; COMMENT ON VIEW {name} IS {quoted(meaning)}")
    connection.execute("COMMIT")


def _files(lake: Lake, snapshot: Snapshot, records: list[Record]) -> dict[str, list[Path]]:
    files = defaultdict(list)
    for record in records:
        for _, entry in sorted(record.entries.items()):
            for role, name in entry.files.items():
                if role in TABLES and name not in snapshot.lost_files[record.owner]:
                    files[role].append(lake.root / record.owner / name)
    return files


def _shown(records: list[Record]) -> dict[str, list[Part]]:
    """Rows of the tables that show the manifest."""
    rows: dict[str, list[Part]] = defaultdict(list)
    for record in records:
        burst = {"grb": record.name if record.is_burst else None}
        raw = record.entries.get("raw_light_curves")
        if record.is_burst and record.status:
            ending = {"status": record.status, "reason": record.reason or None}
            holds_earlier_curve = bool(raw and raw.files) and "raw_light_curves" in record.failures
            rows["burst_status"].append(burst | ending | {"holds_earlier_curve": holds_earlier_curve})
        for file in [*record.sources, *record.added]:
            version = {"sha256": file.sha256, "origin": file.origin, "location": file.location}
            source = "imported_files" if file.origin == "import" else "swift_archive"
            is_active = raw is not None and (raw.inputs.get(source) == file.sha256 or file in record.added)
            rows["raw_versions"].append(burst | version | {"is_active": is_active})
        for name, entry in record.entries.items():
            asset, _, variant = name.partition("/")
            if entry.files:
                what = {"owner": record.owner, "asset": asset, "variant": variant or None, "n_rows": entry.rows[asset]}
                how = {"settings": json.dumps(entry.settings), "inputs": json.dumps(entry.inputs)}
                versions = {"code_version": entry.code_version, "data_version": entry.data_version}
                rows["provenance"].append(burst | what | how | versions)
    return rows
