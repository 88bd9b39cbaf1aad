"""How a table is declared. Parquet, DuckDB, Dagster, the exports and the docs all read these declarations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    import pyarrow as pa

SqlType = Literal["VARCHAR", "DOUBLE", "BIGINT", "BOOLEAN", "VARCHAR[]", "DOUBLE[]"]
Part = Mapping[str, Any]
"""Some rows by column: an array holds a value for each row, anything else is the same in all."""


Columns = dict[str, Any]
"""A table's NumPy arrays, by column. NULL is NaN among numbers and None elsewhere."""


@dataclass(frozen=True)
class Column:
    """`unit` is spelled as astropy reads it."""

    name: str
    type: SqlType
    meaning: str
    unit: str = ""

    @property
    def description(self) -> str:
        """The meaning, with the unit."""
        return f"{self.meaning} [{self.unit}]" if self.unit else self.meaning


@dataclass(frozen=True)
class Table:
    """A table of the lake."""

    name: str
    meaning: str
    columns: tuple[Column, ...]
    per_burst: bool = False
    beside: str | None = None
    """The asset that also writes it, for people. No step reads it, so a change in it makes nothing stale."""

    @cached_property
    def arrow_schema(self) -> "pa.Schema":
        """Types, units and meanings, for Parquet."""
        import pyarrow as pa

        types = {"VARCHAR": pa.string(), "DOUBLE": pa.float64(), "BIGINT": pa.int64(), "BOOLEAN": pa.bool_()}
        types |= {f"{name}[]": pa.list_(types[name]) for name in ("VARCHAR", "DOUBLE")}
        return pa.schema(
            pa.field(c.name, types[c.type], metadata={"unit": c.unit, "description": c.meaning}) for c in self.columns
        )

    def to_lists(self, parts: Sequence[Part], names: Sequence[str]) -> list[list[Any]]:
        """The columns `names` of `parts`, joined. What a part lacks is None."""
        if unknown := {name for part in parts for name in part} - set(names):
            raise KeyError(f"{self.name} has no columns {sorted(unknown)}")
        columns: list[list[Any]] = [[] for _ in names]
        for part in parts:
            arrays = {name: value.tolist() for name, value in part.items() if getattr(value, "ndim", 0)}
            size = len(next(iter(arrays.values()), [None]))
            for name, column in zip(names, columns, strict=True):
                column += arrays[name] if name in arrays else [part.get(name)] * size
        return columns

    def to_arrow(self, parts: Sequence[Part]) -> "pa.Table":
        """Typed rows, in which NaN is NULL."""
        import pyarrow as pa

        schema = self.arrow_schema
        columns = zip(self.to_lists(parts, schema.names), schema.types, strict=True)
        return pa.Table.from_arrays(
            [pa.array(values, kind, from_pandas=True) for values, kind in columns], schema=schema
        )


def to_columns(rows: "pa.Table") -> Columns:
    """An Arrow table's arrays."""
    return {name: column.to_numpy() for name, column in zip(rows.column_names, rows.columns, strict=True)}


def text(name: str, meaning: str) -> Column:
    """A column of text."""
    return Column(name, "VARCHAR", meaning)


def real(name: str, meaning: str, unit: str = "") -> Column:
    """A column of floats."""
    return Column(name, "DOUBLE", meaning, unit)


def integer(name: str, meaning: str) -> Column:
    """A column of integers."""
    return Column(name, "BIGINT", meaning)


def flag(name: str, meaning: str) -> Column:
    """A column of booleans."""
    return Column(name, "BOOLEAN", meaning)


def measured(name: str, meaning: str, unit: str = "") -> tuple[Column, Column]:
    """A value, and its 1-sigma error as `<name>_err`."""
    return real(name, meaning, unit), real(f"{name}_err", f"1-sigma error of {name}", "dex" if "dex" in unit else unit)
