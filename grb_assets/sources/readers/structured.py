"""Formats that describe themselves, read by astropy, pyarrow and pandas."""

import io
from typing import Any

import numpy as np

from grb_assets.errors import GrbError, InputError
from grb_assets.sources.names import burst_within
from grb_assets.sources.readers import columns
from grb_assets.sources.readers.block import Block, check_rows


def read(data: bytes) -> list[Block]:
    """The blocks of an ECSV, FITS, VOTable, Parquet or JSON file; none for other formats."""
    start = data[:400].removeprefix(b"\xef\xbb\xbf").lstrip()
    try:
        if start.startswith(b"PAR1"):
            return [_parquet(data)]
        if start.startswith(b"SIMPLE  ="):
            return _fits(data)
        if start.startswith(b"# %ECSV"):
            return [_astropy(data.decode("utf-8-sig").splitlines(), "ascii.ecsv")]
        if start.startswith(b"<") and b"<VOTABLE" in data[:2000]:
            return [_astropy(io.BytesIO(data), "votable")]
        if start.startswith((b"{", b"[")):
            import pandas as pd

            return [from_table(pd.read_json(io.BytesIO(data), dtype=False, precise_float=True))]
    except GrbError:
        raise
    except Exception as error:  # These libraries raise many types for a damaged file.
        raise InputError(f"the file is damaged or is not a table: {error}") from error
    return []


def from_table(table: Any, units: dict[str, str] | None = None) -> Block:
    """A block from an astropy table, a DataFrame or a mapping of arrays."""
    names, values = [], []
    for name in table.keys():  # noqa: SIM118 (an astropy table iterates over rows)
        column = table[name]
        if type(column).__name__ == "TimeDelta":
            column = column.to("s")
        unit = (units or {}).get(name) or getattr(column, "unit", None)
        array = np.asarray(column)
        if array.dtype.kind == "m":
            array, unit = array / np.timedelta64(1, "s"), "s"
        names.append(f"{name} [{unit}]" if unit and str(unit) else str(name))
        array = array.astype(str) if array.dtype.kind in "SM" else array
        hidden = np.ma.getmask(column)
        values.append(np.where(hidden, np.array(None), array.astype(object)) if np.any(hidden) else array)
    if len({array.shape[:1] for array in values}) != 1 or not values[0].ndim:
        raise InputError("expected columns of one length")
    check_rows(len(values[0]))
    meta = {str(key).lower(): str(value) for key, value in dict(getattr(table, "meta", {})).items()}
    burst = next((burst_within(meta[key]) for key in ("grb", "object", "name") if key in meta), None)
    return Block(names, values, range(1, len(values[0]) + 1), burst=burst)


def renamed(blocks: list[Block], names: str | None) -> list[Block]:
    """`blocks` under a user's column names. A column keeps its unit unless its new name has one."""
    for block in blocks if names else ():
        if len(new := str(names).split(",")) != len(block.names):
            raise InputError(f"expected --columns to name all of {', '.join(block.names)}")
        block.names = [
            n if "[" in n else n + "".join(o.partition(" [")[1:]) for n, o in zip(new, block.names, strict=True)
        ]
    return blocks


def _astropy(source: Any, file_format: str) -> Block:
    from astropy.table import Table

    return from_table(Table.read(source, format=file_format))


def _fits(data: bytes) -> list[Block]:
    from astropy.io import fits
    from astropy.table import Table

    with fits.open(io.BytesIO(data)) as units:
        found = [unit for unit in units if isinstance(unit, fits.BinTableHDU | fits.TableHDU)]
        if not found:
            raise InputError("the FITS file holds no table")
        check_rows(sum(unit.header["NAXIS2"] for unit in found))
        curves = [unit for unit in found if columns.is_header(unit.columns.names)] or found[:1]
        blocks = [from_table(Table.read(unit, unit_parse_strict="silent")) for unit in curves]
        for unit, block in zip(curves, blocks, strict=True):
            block.label = unit.name
            # HEASoft counts from TIMEZERO on the mission's clock.
            if "TRIGTIME" in unit.header and (time := columns.roles(tuple(block.names)).get("time")):
                offset = unit.header.get("TIMEZERO", 0) - unit.header["TRIGTIME"]
                if "TIMEZERO" in unit.header or np.median(block.columns[time.index]) > -offset / 2:
                    block.columns[time.index] = block.columns[time.index] + offset
        return blocks


def _parquet(data: bytes) -> Block:
    import pyarrow.parquet as pq

    file = pq.ParquetFile(io.BytesIO(data))
    check_rows(file.metadata.num_rows)
    if b"table_meta_yaml" in (file.schema_arrow.metadata or {}):  # astropy keeps its units there
        return _astropy(io.BytesIO(data), "parquet")
    table = file.read()
    units = {field.name: (field.metadata or {}).get(b"unit", b"").decode() for field in table.schema}
    return from_table({name: table[name].to_numpy() for name in table.column_names}, units)
