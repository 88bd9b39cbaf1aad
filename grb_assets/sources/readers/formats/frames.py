"""Tables in memory, and the formats that hold them as they are: Parquet and JSON."""

import io
import re
from typing import Any

import numpy as np

from grb_assets.errors import InputError
from grb_assets.sources.readers import cells
from grb_assets.sources.readers.columns import describe
from grb_assets.sources.readers.options import check_rows
from grb_assets.sources.readers.table import IsHeader, Table

_TELLING_KEYS = ("grb", "object", "name", "target", "band", "filter")
_FREE_TEXT_KEYS = ("comment", "comments", "description", "note", "notes")


def from_frame(frame: Any, units: dict[str, str] | None = None) -> Table:
    """An astropy table, a DataFrame or a mapping of arrays, with its units and what its metadata says."""
    names, columns, comments = [], [], _comments(dict(getattr(frame, "meta", {})))
    for name in frame.keys():  # noqa: SIM118 (an astropy table iterates over rows)
        column, unit = _plain(frame[name])
        unit = (units or {}).get(name) or unit
        if column.ndim != 1:
            raise InputError(f"expected one number a row in the column {name!r}")
        names.append(f"{name} [{unit}]" if unit else str(name))
        columns.append(column)
        description = getattr(frame[name], "description", None)
        if isinstance(description, str) and _may_tell(str(name), description, unit):
            comments.append(f"{name}: {description}")
    if len(set(map(len, columns))) != 1:
        raise InputError("expected columns of one length")
    check_rows(len(columns[0]))
    return Table(names, columns, range(1, len(columns[0]) + 1), comments)


def _may_tell(name: str, description: str, unit: str) -> bool:
    """Whether a column's description is read as a comment. One of another thing's errors says nothing of the flux's."""
    known = describe(name)
    if re.search("(?i)err|uncert", description):
        return known is not None and known.base != "time"
    return known is not None or not unit


def _plain(column: Any) -> tuple[np.ndarray, str]:
    """Numbers or text, and the unit."""
    if type(column).__name__ == "TimeDelta":
        column = column.to("s")
    elif type(column).__name__ == "Time":
        column = np.asarray(column.isot)
    array, unit = np.asarray(column), str(getattr(column, "unit", None) or "")
    if array.dtype.kind == "m":
        return array / np.timedelta64(1, "s"), "s"
    hidden = np.ma.getmaskarray(column) if np.ma.isMaskedArray(column) else np.zeros(array.shape, bool)
    if array.dtype.kind in "fiu":
        return (np.where(hidden, np.nan, array) if hidden.any() else array), unit
    if array.dtype.kind == "O":
        hidden = hidden | np.equal(array, np.array(None))
    return np.where(hidden, "", array.astype(str).astype(cells.TEXT)), unit


def _comments(meta: dict[str, Any]) -> list[str]:
    comments = []
    for key, value in meta.items():
        if str(key).lower() in _TELLING_KEYS or "unit" in str(key).lower():
            comments.append(f"{key}: {value}")
        elif str(key).lower() in _FREE_TEXT_KEYS:
            comments += [str(each) for each in value] if isinstance(value, list) else [str(value)]
    return comments


def read_json(text: str, is_header: IsHeader) -> list[Table]:
    """Columns or records, as pandas writes them."""
    import pandas as pd

    return [from_frame(pd.read_json(io.StringIO(text), dtype=False, precise_float=True))]


def read_parquet(data: bytes, is_header: IsHeader) -> list[Table]:
    """With the units of astropy's metadata, or of each field's."""
    import pyarrow.parquet as pq

    file = pq.ParquetFile(io.BytesIO(data))
    check_rows(file.metadata.num_rows)
    if b"table_meta_yaml" in (file.schema_arrow.metadata or {}):
        import astropy.table

        return [from_frame(astropy.table.Table.read(io.BytesIO(data), format="parquet"))]
    table = file.read()
    units = {field.name: (field.metadata or {}).get(b"unit", b"").decode() for field in table.schema}
    return [from_frame({name: table[name].to_numpy() for name in table.column_names}, units)]
