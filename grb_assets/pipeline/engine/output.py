"""Where a step puts its result."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from grb_assets import weights as weights_files
from grb_assets.arrays import Weights
from grb_assets.errors import LostFileError
from grb_assets.lake import parquet
from grb_assets.lake.manifest import Entry
from grb_assets.lake.schema import Part
from grb_assets.lake.store import Lake
from grb_assets.lake.tables import TABLES

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Output:
    """Fills in a new entry, which takes the old one's place only if the step ends well."""

    lake: Lake
    owner: str
    entry: Entry
    declared_tables: Sequence[str]
    tables: dict[str, "pa.Table"]
    """Tables that this run has just written or read, by file name."""
    earlier: Entry | None = None
    """The result that this one replaces."""

    def earlier_rows(self, name: str) -> list[dict[str, Any]]:
        """For a table that keeps its history. There are none if their file is lost."""
        if self.earlier and name in self.earlier.files:
            with suppress(LostFileError):
                return parquet.from_bytes(self.lake.get(self.owner, self.earlier.files[name])).to_pylist()
        return []

    def table(self, name: str, parts: Sequence[Part]) -> None:
        """Store rows of one of the asset's tables."""
        self._require_declared(name)
        rows = TABLES[name].to_arrow(parts)
        self.entry.files[name] = self.file(f"{name}.parquet", parquet.to_bytes(rows, is_small=TABLES[name].per_burst))
        self.entry.rows[name] = len(rows)
        self.tables[self.entry.files[name]] = rows

    def large_table(self, name: str, parts: Iterable[Part]) -> None:
        """The same for more rows than fit in memory unpacked. Readers take it by `Inputs.column`."""
        self._require_declared(name)
        data, self.entry.rows[name] = parquet.streamed(name, (TABLES[name].to_arrow([part]) for part in parts))
        self.entry.files[name] = self.file(f"{name}.parquet", data)

    def _require_declared(self, name: str) -> None:
        if name not in self.declared_tables:
            raise LookupError(f"{name} is not among the step's declared tables")

    def weights(self, role: str, weights: Weights, features: Sequence[str] = ()) -> dict[str, Any]:
        """Store arrays, and give the columns that point to them."""
        self.entry.files[role] = self.file("weights.safetensors", weights_files.to_bytes(weights, features))
        size = sum(array.size for array in weights.values())
        return {"weights_path": f"{self.owner}/{self.entry.files[role]}", "n_parameters": size}

    def file(self, name: str, data: bytes) -> str:
        """Store bytes with the result, and give their file's name."""
        file_name = self.lake.put(self.owner, name, data)
        self.entry.sizes[file_name] = len(data)
        return file_name

    def note(self, name: str, value: Any) -> None:
        """Record a fact that has no place in a table. The UI shows it."""
        self.entry.notes[name] = value

    def skip(self, reason: str) -> None:
        """Say that there is no result, and that this is normal. All that reads it is skipped too."""
        self.entry.skipped = reason

    def set_version(self, data_version: str) -> None:
        """Say what readers depend on, where that is less than the result's files."""
        self.entry.data_version = data_version
