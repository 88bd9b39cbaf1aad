"""A lake's folder: immutable files named by content, and the records that say which are current."""

import json
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from grb_assets.errors import LakeError, LostFileError
from grb_assets.files import TEMPORARY_SUFFIX, read_intact, sha256, write_atomically
from grb_assets.lake import migrations
from grb_assets.lake.manifest import Entry, Record

_MANIFEST = "manifest.json"
_SPARE = "manifest.spare.json"
"""A copy, since a burst's settings and the name of its imported file could not be made again."""
_HASH_LENGTH = 16
DAMAGED = "its manifest is damaged; run it again, or remove it"


@dataclass(frozen=True)
class Lake:
    """Get one from `Lake.open`. Whoever changes an owner's record holds `lock(owner)`."""

    root: Path

    @classmethod
    def open(cls, path: Path | str, *, create: bool = False) -> "Lake":
        """Open the lake at `path`, migrating it if it is of an older format."""
        lake = cls(Path(path).expanduser().resolve())
        if not (lake.root / "lake.json").exists():
            if not create:
                raise LakeError(f"there is no lake at {path}; `grb run` or `grb import` makes one, --lake names it")
            with lake.lock("lake"):
                if not (lake.root / "lake.json").exists():
                    lake._save({"format_version": migrations.FORMAT_VERSION, "product": "xrt"})
        if (version := lake.settings["format_version"]) > migrations.FORMAT_VERSION:
            known = migrations.FORMAT_VERSION
            raise LakeError(f"the lake at {path} has format {version}, newer than this release's {known}; upgrade")
        if version < migrations.FORMAT_VERSION:
            # Older records are converted as they are read, so a lake that cannot be written still opens whole.
            with suppress(OSError):
                lake._migrate()
        return lake

    def _migrate(self) -> None:
        # The version goes first, so that an older release refuses a lake whose migration was cut short.
        self.configure(format_version=migrations.FORMAT_VERSION)
        migrations.adopt_figures(self.root)
        for owner in self.manifests():
            with self.lock(owner):
                if (record := self.record(owner)).reason != DAMAGED:
                    self.commit(record)

    @property
    def settings(self) -> dict[str, Any]:
        """The format version, and the settings that belong to the whole lake."""
        try:
            return json.loads((self.root / "lake.json").read_bytes())
        except ValueError as error:
            raise LakeError(f"{self.root / 'lake.json'} is damaged: {error}") from error

    def configure(self, **changes: Any) -> None:
        """Change the lake's settings."""
        with self.lock("lake"):
            self._save(self.settings | changes)

    def _save(self, settings: dict[str, Any]) -> None:
        write_atomically(self.root / "lake.json", json.dumps(settings, indent=1).encode())

    def overrides_version(self) -> str:
        """Changes whenever `overrides.csv` does."""
        return sha256(self._read(".", "overrides.csv") or b"")

    def lock(self, name: str) -> BaseFileLock:
        """A re-entrant lock between processes, which the system frees if its holder dies."""
        return FileLock(self.root / "locks" / f"{name}.lock", is_singleton=True)

    def names(self, prefix: str = "bursts/") -> list[str]:
        """The bursts that have a record, or the owners that start with another prefix, less that prefix."""
        return [owner.removeprefix(prefix) for owner in self.manifests(prefix)]

    def manifests(self, prefix: str = "") -> dict[str, bytes]:
        """The stored records of the owners that start with `prefix`."""
        return {owner: data for owner, data in self._all_manifests(prefix).items() if not _is_copy(owner, data)}

    def strays(self) -> list[str]:
        """Folders that were copied or renamed by hand. Their record names another owner, so they are left alone."""
        return [owner for owner, data in self._all_manifests("").items() if _is_copy(owner, data)]

    def _all_manifests(self, prefix: str) -> dict[str, bytes]:
        owners = []
        for kind in ("bursts", "shared"):
            with suppress(FileNotFoundError):
                owners += [f"{kind}/{name}" for name in os.listdir(self.root / kind)]  # noqa: PTH208
        found = {owner: self._manifest(owner) for owner in sorted(owners) if owner.startswith(prefix)}
        return {owner: data for owner, data in found.items() if data is not None}

    def _manifest(self, owner: str) -> bytes | None:
        data = self._read(owner, _MANIFEST)
        return self._read(owner, _SPARE) if data is None else data

    def _read(self, owner: str, name: str) -> bytes | None:
        try:
            with open(f"{self.root}/{owner}/{name}", "rb") as file:  # noqa: PTH123 (pathlib doubles the time)
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def record(self, owner: str) -> Record:
        """An owner's record, empty if it has none."""
        data = self._manifest(owner)
        return Record(owner) if data is None or _is_copy(owner, data) else self.parse(owner, data)

    def parse(self, owner: str, data: bytes) -> Record:
        """The record in a manifest's bytes, or in its spare if they are damaged, or else one that says so."""
        record = self._parsed(owner, data) or self._parsed(owner, self._read(owner, _SPARE) or b"")
        return record or Record(owner, status="failed", reason=DAMAGED)

    def _parsed(self, owner: str, data: bytes) -> Record | None:
        try:
            record = Record.from_dict(migrations.upgraded(json.loads(data), self.root))
        except (ValueError, TypeError, KeyError, AttributeError):
            return None
        return record if record.owner == owner else None

    def is_committed(self, record: Record) -> bool:
        """Whether the stored manifest is exactly `record`."""
        return self._read(record.owner, _MANIFEST) == record.to_json()

    def commit(self, record: Record) -> None:
        """Make `record` current."""
        data, folder = record.to_json(), self.root / record.owner
        if self._read(record.owner, _MANIFEST) != data:
            write_atomically(folder / _MANIFEST, data)
            (folder / _SPARE).write_bytes(data)

    def remove(self, owner: str) -> None:
        """Delete an owner. Its manifests go first, so that a crash leaves no part of it in the tables."""
        with self.lock(owner):
            for name in (_SPARE, _MANIFEST):
                (self.root / owner / name).unlink(missing_ok=True)
            shutil.rmtree(self.root / owner)

    def put(self, owner: str, name: str, data: bytes) -> str:
        """Store `data` under `name` with its hash before the suffix, and give that file name."""
        stem, _, suffix = name.rpartition(".")
        file_name = f"{stem}-{sha256(data)[:_HASH_LENGTH]}.{suffix}"
        if self._read(owner, file_name) != data:
            # A result that a power cut spoils is found by its size and hash, and made again.
            write_atomically(self.root / owner / file_name, data, durably=False)
        return file_name

    def get(self, owner: str, file_name: str) -> bytes:
        """What `put` stored. A damaged file is deleted, so that its result is seen to be lost and is made again."""
        path = self.root / owner / file_name
        if (data := read_intact(path, _hash_in(file_name))) is None:
            with suppress(OSError):
                path.unlink()
            raise LostFileError(f"{owner}/{file_name} is gone or damaged; run {owner.partition('/')[2]} again")
        return data

    def lost_files(self, owner: str, entries: Iterable[Entry]) -> set[str]:
        """The files of `entries` that are gone or damaged. Only those written after the manifest are read."""
        sizes = {name: size for entry in entries for name, size in entry.sizes.items()}
        lost, folder = set(), f"{self.root}/{owner}"
        committed_ns = _modified_ns(f"{folder}/{_MANIFEST}")
        for name, size in sizes.items():
            try:
                found = os.stat(f"{folder}/{name}")  # noqa: PTH116
            except FileNotFoundError:
                lost.add(name)
                continue
            is_suspect = found.st_mtime_ns > committed_ns
            if found.st_size != size or (is_suspect and read_intact(Path(folder, name), _hash_in(name)) is None):
                lost.add(name)
        return lost

    def sweep(self, owner: str) -> None:
        """Delete an owner's files that its record no longer names, unless it is being worked on."""
        with suppress(Timeout, FileNotFoundError), self.lock(owner).acquire(blocking=False):
            record = self.record(owner)
            if record.reason == DAMAGED:
                return
            current = {name for entry in record.entries.values() for name in entry.sizes}
            for name in set(os.listdir(self.root / owner)) - current:  # noqa: PTH208
                if name.endswith((".parquet", ".safetensors", ".png", TEMPORARY_SUFFIX)):
                    (self.root / owner / name).unlink(missing_ok=True)


def _is_copy(owner: str, manifest: bytes) -> bool:
    """Every format starts a manifest with its owner. Parsing it all would slow each query."""
    opening, _, rest = manifest.partition(b'{"owner": "')
    named, quote, _ = rest.partition(b'"')
    return not opening and bool(quote) and named != os.fsencode(owner)


def _hash_in(file_name: str) -> str:
    return file_name.rpartition(".")[0][-_HASH_LENGTH:]


def _modified_ns(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns  # noqa: PTH116
    except FileNotFoundError:
        return 0
