"""Loading the manifest's files into a DuckDB database, and only those that have changed."""

import glob
import json
from collections import defaultdict
from pathlib import Path

import duckdb

from grb_assets.files import digest, sha256
from grb_assets.lake.manifest import Record
from grb_assets.lake.schema import Part
from grb_assets.lake.store import Lake
from grb_assets.lake.tables import TABLES
from grb_assets.lake.views import VIEWS

_SCHEMA = digest([repr(table) for table in TABLES.values()], VIEWS)
_OWNERS_AT_ONCE = 500
_MEMORY_MB = 200
Connection = duckdb.DuckDBPyConnection


def quoted(text: str) -> str:
    """`text` as an SQL literal."""
    return "'" + text.replace("'", "''") + "'"


def versions_of(manifests: dict[str, bytes]) -> dict[str, str]:
    """What a database must hold to be current."""
    return {owner: sha256(data)[:20] for owner, data in manifests.items()} | {"schema": _SCHEMA}


def holds(connection: Connection, versions: dict[str, str]) -> bool:
    """Whether the database was last updated to `versions`."""
    return connection.execute("SELECT digest FROM internal.whole").fetchall() == [(digest(versions),)]


def update(connection: Connection, lake: Lake, manifests: dict[str, bytes], versions: dict[str, str]) -> list[str]:
    """Reload what has changed, and give the owners that have. Nobody else may see the database meanwhile."""
    import pyarrow as pa

    connection.execute(f"SET threads = 2; SET memory_limit = '{_MEMORY_MB}MB'; CREATE SCHEMA IF NOT EXISTS internal")
    connection.execute(f"SET temp_directory = {quoted(str(lake.root / 'locks' / 'spill'))}")
    connection.execute("CREATE TABLE IF NOT EXISTS internal.loaded (name VARCHAR, version VARCHAR)")
    loaded = dict(connection.execute("SELECT name, version FROM internal.loaded").fetchall())
    if loaded.get("schema") != _SCHEMA:
        _create(connection)
        loaded = {}
    changed = [owner for owner in manifests if loaded.get(owner) != versions[owner]]
    _delete(connection, [owner for owner in loaded if "/" in owner and loaded[owner] != versions.get(owner)])

    for start in range(0, len(changed), _OWNERS_AT_ONCE):
        records = [Record.from_json(manifests[owner]) for owner in changed[start : start + _OWNERS_AT_ONCE]]
        for name, paths in _files(lake, [record for record in records if record.is_burst]).items():
            _insert(connection, name, paths)
        for name, rows in _shown(records).items():
            connection.from_arrow(TABLES[name].to_arrow(rows)).insert_into(name)

    # A shared table has no column that says whose rows are whose, so it is loaded whole.
    files = _files(lake, [Record.from_json(data) for owner, data in manifests.items() if owner.startswith("shared/")])
    state = {name: digest([Path(path).name for path in paths]) for name, paths in files.items()}
    for name in (name for name in TABLES if state.get(name) != loaded.get(name)):
        connection.execute(f"DELETE FROM {name}")
        _insert(connection, name, files[name])

    state |= versions
    connection.execute("DELETE FROM internal.loaded")
    connection.from_arrow(pa.table({"name": list(state), "version": list(state.values())})).insert_into(
        "internal.loaded"
    )
    connection.execute(f"CREATE OR REPLACE TABLE internal.whole AS SELECT '{digest(versions)}' AS digest")
    return changed


def _delete(connection: Connection, owners: list[str]) -> None:
    if owners:
        connection.execute(f"DELETE FROM provenance WHERE owner IN ({', '.join(map(quoted, owners))})")
    if bursts := ", ".join(quoted(owner.removeprefix("bursts/")) for owner in owners if owner.startswith("bursts/")):
        for table in (table for table in TABLES.values() if table.per_burst):
            connection.execute(f"DELETE FROM {table.name} WHERE grb IN ({bursts})")


def _insert(connection: Connection, table: str, paths: list[str]) -> None:
    if listed := ", ".join(quoted(glob.escape(path)) for path in paths):
        connection.execute(f"INSERT INTO {table} BY NAME FROM read_parquet([{listed}], hive_partitioning = false)")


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


def _files(lake: Lake, records: list[Record]) -> dict[str, list[str]]:
    files = defaultdict(list)
    for record in records:
        for _, entry in sorted(record.entries.items()):
            for role, name in entry.files.items():
                if role in TABLES:
                    files[role].append(f"{lake.root}/{record.owner}/{name}")
    return files


def _shown(records: list[Record]) -> dict[str, list[Part]]:
    """Rows of the tables that show the manifest."""
    rows: dict[str, list[Part]] = defaultdict(list)
    for record in records:
        burst = {"grb": record.name if record.is_burst else None}
        if record.is_burst and record.status:
            ending = {"status": record.status, "reason": record.reason or None}
            rows["burst_status"].append(burst | ending | {"holds_earlier_curve": record.holds_earlier_curve})
        raw = record.entries.get("raw_light_curves")
        for source in record.sources:
            version = {"sha256": source.sha256, "origin": source.origin, "location": source.location}
            is_active = raw is not None and (raw.inputs["file:sha256"], raw.settings["origin"]) == source.version
            rows["raw_versions"].append(burst | version | {"is_active": is_active})
        for name, entry in record.entries.items():
            asset, _, variant = name.partition("/")
            what = {"owner": record.owner, "asset": asset, "variant": variant or None, "n_rows": entry.rows[asset]}
            how = {"settings": json.dumps(entry.settings), "inputs": json.dumps(entry.inputs)}
            versions = {"code_version": entry.code_version, "data_version": entry.data_version}
            rows["provenance"].append(burst | what | how | versions)
    return rows
