"""A table or query in the formats that astronomers and journals take."""

import io
import json
import warnings
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np

from grb_assets.lake import latex
from grb_assets.lake.database import Connection
from grb_assets.lake.spreadsheet import write_csv
from grb_assets.lake.tables import TABLES

FORMATS = {"csv": "csv", "ecsv": "ecsv", "fits": "fits", "vot": "votable", "xml": "votable", "tex": "latex"}
"""By file suffix."""
_IN_FLUX_UNIT = {"flux": "{}", "flux_err_lo": "{}", "flux_err_hi": "{}"}
_IN_FLUX_UNIT |= dict.fromkeys(["log_flux", "log_fa", "joint_log_fa", "steep_log_flux"], "dex({})")


def table_bytes(connection: Connection, query: str, file_format: str, layout: latex.Layout) -> bytes:
    """The result of `query`. Columns keep the units and meanings that their names have in the lake."""
    result = connection.execute(query)
    names, rows = [column[0] for column in result.description or ()], result.fetchall()
    if file_format == "csv":
        write_csv(text := io.StringIO(), names, rows)
        return text.getvalue().encode()

    cells = dict(zip(_distinct(names), zip(*rows, strict=True) if rows else [()] * len(names), strict=True))
    # A name can stand in several tables. Those that the query mentions come first.
    mentioned = [table for table in TABLES.values() if table.name in query.lower()]
    declared = {column.name: column for table in [*TABLES.values(), *mentioned[::-1]] for column in table.columns}
    units = {name: column.unit for name, column in declared.items()}
    if flux_unit := _flux_unit(connection, query, cells):
        units |= {name: form.format(flux_unit) for name, form in _IN_FLUX_UNIT.items()}
    if file_format == "latex":
        subject = mentioned[0].meaning if len(mentioned) == 1 else ""
        return latex.table(cells, units, subject, layout).encode()

    from astropy.table import Table
    from astropy.utils.exceptions import AstropyWarning

    meanings = {name: column.meaning for name, column in declared.items()}
    table = Table([_column(name, cells[name], meanings.get(name), units.get(name), file_format) for name in cells])
    if file_format == "ecsv":
        table.write(text := io.StringIO(), format="ascii.ecsv")
        return text.getvalue().encode()
    # astropy warns of erg, which VOUnit deprecates and the field uses, and of long FITS comments.
    with warnings.catch_warnings(action="ignore", category=AstropyWarning):
        table.write(sink := io.BytesIO(), format=file_format)
    return sink.getvalue()


def _distinct(names: list[str]) -> list[str]:
    return [name if name not in names[:k] else f"{name}_{k}" for k, name in enumerate(names)]


def _flux_unit(connection: Connection, query: str, cells: dict[str, Any]) -> str | None:
    """None if the rows' bursts differ in it."""
    known = connection.execute("SELECT DISTINCT grb, flux_unit FROM raw_light_curves").fetchall()
    bursts = set(map(str, cells.get("grb", ()))) or {grb for grb, _ in known if f"'{grb}'" in query}
    units = set(cells.get("flux_unit") or [unit for grb, unit in known if grb in bursts or not bursts])
    return units.pop() if len(units) == 1 else None


def _column(name: str, values: tuple[Any, ...], meaning: str | None, unit: str | None, file_format: str) -> Any:
    from astropy.table import Column, MaskedColumn

    sample = next((value for value in values if value is not None), 0.0)
    if isinstance(sample, bool | int | float | Decimal):
        data = np.array([value or 0 for value in values], type(sample) if isinstance(sample, int) else float)
    else:
        texts = [
            "" if v is None else json.dumps(v, default=str) if isinstance(v, list | dict) else str(v) for v in values
        ]
        data = np.array([_text(text, file_format) for text in texts], str)
    missing = [value is None for value in values]
    described = {
        "name": _text(name, file_format),
        "unit": _unit(unit, file_format),
        "description": f"{meaning} [{unit}]" if meaning and unit else meaning,
    }
    return MaskedColumn(data, mask=missing, **described) if any(missing) else Column(data, **described)


def _text(text: str, file_format: str) -> str:
    return text.encode("ascii", "backslashreplace").decode() if file_format == "fits" else text


def _unit(unit: str | None, file_format: str) -> Any:
    """FITS and VOTable cannot spell logarithmic units. There, they stay in the column's description."""
    import astropy.units as u

    with suppress(ValueError, TypeError, u.UnitsError):
        if unit and file_format == "ecsv":
            return u.Unit(unit)
        if unit and "dex" not in unit:
            u.Unit(unit).to_string("fits")
            return u.Unit(unit)
    return None
