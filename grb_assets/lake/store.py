"""A lake's folder: immutable files named by content, and the records that say which are current."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import BaseFileLock, FileLock, Timeout

from grb_assets.errors import LakeError
from grb_assets.files import TEMPORARY_SUFFIX, sha256, write_atomically
from grb_assets.lake import migrations
from grb_assets.lake.manifest import Record
from grb_assets.lake.schema import Part
from grb_assets.lake.tables import TABLES

if TYPE_CHECKING:
    import numpy as np

_MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Lake:
    """Get one from `Lake.open`. Whoever changes an owner's record or reads its files holds `lock(owner)`."""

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
            with lake.lock("lake"):
                for step in range(lake.settings["format_version"], migrations.FORMAT_VERSION):
                    migrations.MIGRATIONS[step](lake.root)
                    lake._save(lake.settings | {"format_version": step + 1})
        return lake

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

    def lock(self, name: str) -> BaseFileLock:
        """A re-entrant lock between processes, which the system frees if its holder dies."""
        return FileLock(self.root / "locks" / f"{name}.lock", is_singleton=True)

    def names(self, kind: str = "bursts") -> list[str]:
        """The names of the `bursts` or the `shared` results that have a record."""
        return sorted(path.parent.name for path in (self.root / kind).glob(f"*/{_MANIFEST}"))

    def manifests(self) -> dict[str, bytes]:
        """Every stored record, by owner."""
        found = {}
        for kind in ("bursts", "shared"):
            with suppress(FileNotFoundError), os.scandir(self.root / kind) as folders:
                for folder in folders:
                    with suppress(FileNotFoundError, NotADirectoryError), open(f"{folder.path}/{_MANIFEST}", "rb") as f:  # noqa: PTH123 (pathlib doubles the time)
                        found[f"{kind}/{folder.name}"] = f.read()
        return dict(sorted(found.items()))

    def record(self, owner: str) -> Record:
        """An owner's record, empty if it has none."""
        try:
            return Record.from_json((self.root / owner / _MANIFEST).read_bytes())
        except FileNotFoundError:
            return Record(owner)

    def commit(self, record: Record) -> None:
        """Make `record` current."""
        path, data = self.root / record.owner / _MANIFEST, record.to_json()
        if not path.exists() or path.read_bytes() != data:
            write_atomically(path, data)

    def put(self, owner: str, name: str, data: bytes) -> str:
        """Store `data` under `name` with its hash before the suffix, and give that file name."""
        stem, _, suffix = name.rpartition(".")
        path = self.root / owner / f"{stem}-{sha256(data)[:16]}.{suffix}"
        if not path.exists():
            write_atomically(path, data)
        return path.name

    def put_table(self, owner: str, table: str, parts: Sequence[Part]) -> tuple[str, int]:
        """Store rows as typed Parquet, and give the file name and the row count."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        rows, sink = TABLES[table].to_arrow(parts), pa.BufferOutputStream()
        pq.write_table(rows, sink, compression="zstd")
        return self.put(owner, f"{table}.parquet", sink.getvalue().to_pybytes()), len(rows)

    def table(self, record: Record, entry: str, table: str | None = None) -> "dict[str, np.ndarray]":
        """The columns of an entry's table, by default the one named after its asset."""
        import pyarrow.parquet as pq

        name = record.entries[entry].files[table or entry.partition("/")[0]]
        with pq.ParquetFile(self.root / record.owner / name) as file:
            rows = file.read(use_threads=False)
        return {name: rows[name].to_numpy() for name in rows.column_names}

    def sweep(self, owner: str) -> None:
        """Delete an owner's files that its record no longer names, unless it is being worked on."""
        with suppress(Timeout), self.lock(owner).acquire(blocking=False):
            current = {name for entry in self.record(owner).entries.values() for name in entry.files.values()}
            for path in (self.root / owner).iterdir():
                if path.suffix in (".parquet", ".safetensors", ".png", TEMPORARY_SUFFIX) and path.name not in current:
                    path.unlink(missing_ok=True)
