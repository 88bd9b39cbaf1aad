"""`grb.duckdb`: a copy of the current tables, updated beside the old file and swapped in.

An open connection blocks any writer, so the file itself is never written. Connections keep the version that
they opened. Working on a copy of the old file keeps whatever tables a user has added to it.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import duckdb

from grb_assets.errors import LakeError
from grb_assets.lake import loading
from grb_assets.lake.loading import Snapshot
from grb_assets.lake.store import Lake
from grb_assets.threads import worker_limit

LOCK = "database"
DATABASE = "grb.duckdb"
PENDING = "grb.pending.duckdb"
"""Stands in while someone holds `grb.duckdb` open for writing: a swap would lose their changes."""
Connection = duckdb.DuckDBPyConnection


def current(lake: Lake) -> Path | None:
    """The database file, if it holds all of the lake's results."""
    target = lake.root / DATABASE
    is_current = _holds(
        target, partial(loading.holds_results, manifests=lake.manifests(), overrides=lake.overrides_version())
    )
    return target if is_current and not (lake.root / PENDING).exists() else None


def connect(path: Path) -> Connection:
    """A connection to a database file, which it cannot change."""
    return _attached(path, "READ_ONLY")


def refresh(lake: Lake, snapshot: Snapshot) -> Path:
    """Bring the database up to `snapshot`, and give the file that is current. The caller holds `lake.lock(LOCK)`."""
    target = lake.root / DATABASE
    try:
        if _is_being_written(target) or not _replace(lake, snapshot, target):
            _replace(lake, snapshot, lake.root / PENDING)
            return lake.root / PENDING
    except duckdb.Error as error:
        raise LakeError(f"cannot update {target}; if it is damaged, delete it to rebuild it: {error}") from error
    (lake.root / PENDING).unlink(missing_ok=True)
    return target


def in_memory(lake: Lake, snapshot: Snapshot) -> Connection:
    """The tables of `snapshot`, for a lake that cannot be written. It starts from the database file, if that opens."""
    target = lake.root / DATABASE
    if _holds(target, partial(loading.holds, snapshot=snapshot)):
        return connect(target)
    connection = _attached(Path(":memory:"), "TYPE duckdb")
    with suppress(duckdb.Error):
        connection.execute(f"ATTACH {loading.quoted(str(target))} AS old (READ_ONLY)")
        connection.execute("COPY FROM DATABASE old TO grb; DETACH old")
    loading.update(connection, lake, snapshot)
    return connection


def _attached(path: Path, options: str) -> Connection:
    # duckdb.connect(path) would hand back the old file's instance while this process still has it open.
    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": worker_limit()})
    # In Jupyter without ipywidgets the bar is off, and DuckDB refuses even to switch it off.
    if connection.execute("SELECT current_setting('enable_progress_bar')").fetchall() == [(True,)]:
        connection.execute("SET enable_progress_bar = false")
    connection.execute(f"ATTACH {loading.quoted(str(path))} AS grb ({options}); USE grb")
    return connection


def _holds(path: Path, test: Callable[[Connection], bool]) -> bool:
    try:
        with connect(path) as connection:
            return test(connection)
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


def _replace(lake: Lake, snapshot: Snapshot, target: Path) -> bool:
    """Update `target` unless a writer has come to it meanwhile."""
    if _holds(target, partial(loading.holds, snapshot=snapshot)):
        return True
    log = Path(f"{target}.wal")
    before = _stamp(target), _stamp(log)
    with _working_copy(lake, target) as copy:
        with _attached(copy, "STORAGE_VERSION 'v1.0.0'" if not copy.exists() else "TYPE duckdb") as connection:
            loading.limit_resources(connection, lake)
            changed = loading.update(connection, lake, snapshot)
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
