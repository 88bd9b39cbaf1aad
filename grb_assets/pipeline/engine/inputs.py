"""What a step is handed: all that its asset declares, and nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from safetensors.numpy import load

from grb_assets.arrays import Weights
from grb_assets.lake import parquet
from grb_assets.lake.manifest import Entry, Record
from grb_assets.lake.schema import Columns, to_columns
from grb_assets.lake.store import Lake
from grb_assets.pipeline.engine.asset import Asset, Source

if TYPE_CHECKING:
    import pyarrow as pa


class UndeclaredError(LookupError):
    """A step asked for an input that its asset does not declare."""


@dataclass(frozen=True)
class Stored:
    """One result. Files are named by content, so it stays the same whatever is committed later."""

    owner: str
    entry: Entry


@dataclass(frozen=True)
class Inputs:
    """For one step. An asset of all partitions at once comes as their records, by key."""

    lake: Lake = field(repr=False)
    key: str
    """The burst or sample, and empty for an asset of the whole lake."""
    variant: str
    settings: SimpleNamespace
    given: Mapping[Asset | Source, Any]
    tables: dict[str, "pa.Table"]
    """Tables that this run has just written or read, by file name."""

    def has(self, target: Asset | Source) -> bool:
        """Whether this step has an input that only some steps of its asset do."""
        return (target.maker if isinstance(target, Asset) else target) in self.given

    def source(self, source: Source) -> Any:
        """What a source holds."""
        return self._get(source)

    def table(self, asset: Asset) -> Columns:
        """An asset's rows."""
        return to_columns(self._arrow(asset))

    def column(self, asset: Asset, name: str) -> Any:
        """One column of a table that is too large to unpack whole."""
        stored: Stored = self._get(asset.maker)
        return _column(self.lake, stored.owner, stored.entry.files[asset.name], name)

    def rows(self, asset: Asset) -> list[dict[str, Any]]:
        """The same, as one dictionary a row, in which NULL is None."""
        return self._arrow(asset).to_pylist()

    def weights(self, asset: Asset, role: str = "weights") -> Weights:
        """Arrays that an asset stored. They are shared, and must not be changed."""
        stored: Stored = self._get(asset.maker)
        return _weights(self.lake, stored.owner, stored.entry.files[role])

    def notes(self, asset: Asset) -> dict[str, Any]:
        """What an asset noted as it was made."""
        return self._get(asset.maker).entry.notes

    def records(self, asset: Asset) -> Mapping[str, Record]:
        """The record of every partition of an asset, whether or not it has rows."""
        return self._get(asset.maker)

    def _get(self, target: Asset | Source) -> Any:
        if target not in self.given:
            raise UndeclaredError(f"{target.name} is not among the step's declared inputs")
        return self.given[target]

    def _arrow(self, asset: Asset) -> "pa.Table":
        if isinstance(stored := self._get(asset.maker), Stored):
            name = stored.entry.files[asset.name]
            if name not in self.tables:
                self.tables[name] = parquet.from_bytes(self.lake.get(stored.owner, name))
            return self.tables[name]
        parts = [
            parquet.from_bytes(self.lake.get(record.owner, entry.files[asset.name]))
            for record in stored.values()
            for entry in record.of_asset(asset.maker.name).values()
            if entry.files
        ]
        return parquet.joined(asset.name, parts)


@lru_cache(maxsize=1)
def _column(lake: Lake, owner: str, file_name: str, name: str) -> Any:
    return parquet.from_bytes(lake.get(owner, file_name), [name])[name].to_numpy()


@lru_cache(maxsize=4)
def _weights(lake: Lake, owner: str, file_name: str) -> Weights:
    """Cached, since every burst of a backfill reads the same network."""
    return load(lake.get(owner, file_name))
