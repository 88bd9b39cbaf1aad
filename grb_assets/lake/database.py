"""`grb.duckdb`: a copy of the current tables, updated beside the old file and swapped in.

An open connection blocks any writer, so the file itself is never written. Connections keep the version that
they opened. Working on a copy of the old file keeps whatever tables a user has added to it.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from grb_assets.errors import LakeError
from grb_assets.lake import loading
from grb_assets.lake.store import Lake

DATABASE = "grb.duckdb"
PENDING = "grb.pending.duckdb"
"""Stands in while someone holds `grb.duckdb` open for writing: a swap would lose their changes."""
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
    if _holds(target, loading.versions_of(lake.manifests())) and not (lake.root / PENDING).exists():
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
    connection.execute(
        f"SET enable_progress_bar = false; ATTACH {loading.quoted(str(path))} AS grb ({options}); USE grb"
    )
    return connection


def _holds(path: Path, versions: dict[str, str]) -> bool:
    try:
        with _attached(path, "READ_ONLY") as connection:
            return loading.holds(connection, versions)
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
    versions, log = loading.versions_of(manifests), Path(f"{target}.wal")
    if _holds(target, versions):
        return True
    before = _stamp(target), _stamp(log)
    with _working_copy(lake, target) as copy:
        with _attached(copy, "STORAGE_VERSION 'v1.0.0'" if not copy.exists() else "TYPE duckdb") as connection:
            changed = loading.update(connection, lake, manifests, versions)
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
