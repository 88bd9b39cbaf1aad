"""Reading across bursts, through the catalogue, which is one consistent version of the lake."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from grb_assets.curves.light_curve import LightCurve
from grb_assets.lake import database
from grb_assets.lake.store import Lake
from grb_assets.pipeline import curve_rows


def query(connection: database.Connection, sql: str, *parameters: Any) -> curve_rows.Columns:
    """A query's columns. NULL is NaN among numbers and None elsewhere."""
    table: Any = connection.sql(sql, params=parameters).to_arrow_table()
    return {name: table[name].to_numpy() for name in table.column_names}


def rows(connection: database.Connection, sql: str, *parameters: Any) -> list[dict[str, Any]]:
    """A query's rows."""
    table: Any = connection.sql(sql, params=parameters).to_arrow_table()
    return table.to_pylist()


def groups(columns: curve_rows.Columns, keys: Sequence[str]) -> dict[tuple[Any, ...], curve_rows.Columns]:
    """Rows that are sorted by `keys`, split by them."""
    if not len(columns[keys[0]]):
        return {}
    changes = np.flatnonzero(np.any([columns[key][1:] != columns[key][:-1] for key in keys], axis=0)) + 1
    return {
        tuple(columns[key][start] for key in keys): {name: column[start:stop] for name, column in columns.items()}
        for start, stop in zip([0, *changes], [*changes, None], strict=True)
    }


def curves(lake: Lake) -> list[LightCurve]:
    """Every raw curve."""
    with database.connect(lake) as connection:
        columns = query(connection, "FROM raw_light_curves ORDER BY grb, band, time_s, flux")
    return [curve_rows.to_curve(each) for each in groups(columns, ("grb", "band")).values()]
