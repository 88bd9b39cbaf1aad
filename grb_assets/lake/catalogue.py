"""`grb.duckdb`: a copy of the current tables, updated beside the old file and swapped in.

An open connection blocks any writer, so the file itself is never written. Connections keep the version that
they opened. Working on a copy of the old file keeps whatever tables a user has added to it.
"""

import glob
import json
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from grb_assets.errors import LakeError
from grb_assets.files import digest, sha256
from grb_assets.lake.manifest import Record
from grb_assets.lake.schema import Part
from grb_assets.lake.store import Lake
from grb_assets.lake.tables import TABLES
from grb_assets.lake.views import VIEWS

DATABASE = "grb.duckdb"
PENDING = "grb.pending.duckdb"
"""Stands in while someone holds `grb.duckdb` open for writing: a swap would lose their changes."""
_SCHEMA = digest([repr(table) for table in TABLES.values()], VIEWS)
Connection = duckdb.DuckDBPyConnection


def connect(lake: Lake) -> Connection:
    """A connection to the lake's current tables, which it cannot change."""
    return _attached(refresh(lake), "READ_ONLY")


@contextmanager
def querying(lake: Lake) -> Iterator[Connection]:
    """`connect`, for a user's own SQL: its mistakes become plain errors."""
    with connect(lake) as connection:
        try:
            yield connection
        except duckdb.Error as error:
            raise LakeError(str(error)) from error


@contextmanager
def publishing(lake: Lake) -> Iterator[None]:
    """Refresh after a block that writes, also when it fails part of the way. An interrupt leaves that for later."""
    try:
        yield
    except Exception:
        with suppress(OSError, LakeError):
            refresh(lake)
        raise
    refresh(lake)


def refresh(lake: Lake) -> Path:
    """Bring the catalogue up to the manifest, and give the file that is current."""
    target = lake.root / DATABASE
    if _holds(target, _versions(lake.manifests())) and not (lake.root / PENDING).exists():
        return target
    with lake.lock("catalogue"):
        try:
            if _is_being_written(target) or not _replace(lake, target):
                _replace(lake, lake.root / PENDING)
                return lake.root / PENDING
        except duckdb.Error as error:
            raise LakeError(f"cannot update {target}; if it is damaged, delete it to rebuild it: {error}") from error
        (lake.root / PENDING).unlink(missing_ok=True)
    return target


def _attached(path: Path, options: str) -> Connection:
    # duckdb.connect(path) would hand back the old file's instance while this process still has it open.
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute(f"SET enable_progress_bar = false; ATTACH {_quoted(str(path))} AS grb ({options}); USE grb")
    return connection


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _versions(manifests: dict[str, bytes]) -> dict[str, str]:
    return {owner: sha256(data)[:20] for owner, data in manifests.items()} | {"schema": _SCHEMA}


def _loaded(connection: Connection) -> dict[str, str]:
    return dict(connection.execute("SELECT name, version FROM internal.loaded").fetchall())


def _holds(path: Path, versions: dict[str, str]) -> bool:
    try:
        with _attached(path, "READ_ONLY") as connection:
            return connection.execute("SELECT digest FROM internal.whole").fetchall() == [(digest(versions),)]
    except duckdb.Error:
        return False


def _is_being_written(path: Path) -> bool:
    try:
        with _attached(path, "READ_ONLY"):
            return False
    except duckdb.Error as error:
        return "lock" in str(error).replace(str(path), "").lower() or "conflict" in str(error).lower()


@contextmanager
def _working_copy(lake: Lake, target: Path) -> Iterator[Path]:
    copy = lake.root / "locks" / "building.duckdb"
    pairs = [(Path(f"{target}{suffix}"), Path(f"{copy}{suffix}")) for suffix in ("", ".wal")]
    try:
        for original, duplicate in pairs:
            duplicate.unlink(missing_ok=True)
            if target.exists() and original.exists():
                shutil.copyfile(original, duplicate)
        yield copy
    finally:
        for _, duplicate in pairs:
            duplicate.unlink(missing_ok=True)


def _replace(lake: Lake, target: Path) -> bool:
    """Update `target` unless a writer has come to it meanwhile."""
    manifests = lake.manifests()
    versions, log = _versions(manifests), Path(f"{target}.wal")
    if _holds(target, versions):
        return True
    before = _stamp(target), _stamp(log)
    with _working_copy(lake, target) as copy:
        with _attached(copy, "STORAGE_VERSION 'v1.0.0'" if not copy.exists() else "TYPE duckdb") as connection:
            changed = _update(connection, lake, manifests, versions)
            connection.execute("CHECKPOINT grb")
        if _is_being_written(target) or (_stamp(target), _stamp(log)) != before:
            return False
        copy.chmod(0o444)
        copy.replace(target)
        log.unlink(missing_ok=True)
    for owner in changed:
        lake.sweep(owner)
    return True


def _stamp(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0


def _update(connection: Connection, lake: Lake, manifests: dict[str, bytes], versions: dict[str, str]) -> list[str]:
    """Reload what has changed, and give the owners that have."""
    connection.execute("BEGIN; CREATE SCHEMA IF NOT EXISTS internal")
    connection.execute("CREATE TABLE IF NOT EXISTS internal.loaded (name VARCHAR, version VARCHAR)")
    if (loaded := _loaded(connection)).get("schema") != _SCHEMA:
        _create(connection)
        loaded = {}
    changed = [owner for owner in manifests if loaded.get(owner) != versions[owner]]
    outdated = [owner for owner in loaded if "/" in owner and loaded[owner] != versions.get(owner)]
    records = [Record.from_json(manifests[owner]) for owner in changed]

    shared = [Record.from_json(data) for owner, data in manifests.items() if owner.startswith("shared/")]
    files = _files(lake, [record for record in records if record.is_burst] + shared)
    shown = _shown(records)
    bursts = ", ".join(_quoted(owner.partition("/")[2]) for owner in outdated if owner.startswith("bursts/"))
    state = dict(versions)
    for name, table in TABLES.items():
        if name == "provenance":
            connection.execute(f"DELETE FROM provenance WHERE owner IN ({', '.join(map(_quoted, ['', *outdated]))})")
        elif not table.per_burst:
            state[name] = digest([Path(path).name for path in files[name]])
            if loaded.get(name) == state[name]:
                continue
            connection.execute(f"DELETE FROM {name}")
        elif bursts:
            connection.execute(f"DELETE FROM {name} WHERE grb IN ({bursts})")
        for start in range(0, len(files[name]), 500):
            paths = ", ".join(_quoted(glob.escape(path)) for path in files[name][start : start + 500])
            connection.execute(f"INSERT INTO {name} BY NAME FROM read_parquet([{paths}], hive_partitioning = false)")
        if name in shown:
            connection.from_arrow(table.to_arrow(shown[name])).insert_into(name)

    import pyarrow as pa

    connection.execute("DELETE FROM internal.loaded")
    connection.from_arrow(pa.table({"name": list(state), "version": list(state.values())})).insert_into(
        "internal.loaded"
    )
    connection.execute(f"CREATE OR REPLACE TABLE internal.whole AS SELECT '{digest(versions)}' AS digest; COMMIT")
    return changed


def _create(connection: Connection) -> None:
    for name, table in TABLES.items():
        columns = ", ".join(f'"{column.name}" {column.type}' for column in table.columns)
        statements = [
            f"CREATE OR REPLACE TABLE {name} ({columns})",
            f"COMMENT ON TABLE {name} IS {_quoted(table.meaning)}",
        ]
        statements += [f'COMMENT ON COLUMN {name}."{c.name}" IS {_quoted(c.description)}' for c in table.columns]
        connection.execute("; ".join(statements))
    for name, (meaning, query) in VIEWS.items():
        connection.execute(f"CREATE OR REPLACE VIEW {name} AS {query}; COMMENT ON VIEW {name} IS {_quoted(meaning)}")


def _files(lake: Lake, records: list[Record]) -> dict[str, list[str]]:
    files = defaultdict(list)
    for record in records:
        for _, entry in sorted(record.entries.items()):
            for role, name in entry.files.items():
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
