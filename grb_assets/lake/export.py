"""A table or query in the formats that astronomers and journals take."""

import io
import json
import re
import warnings
from contextlib import suppress
from typing import Any

import numpy as np

from grb_assets.lake.database import Connection
from grb_assets.lake.spreadsheet import write_csv
from grb_assets.lake.tables import TABLES

FORMATS = {"csv": "csv", "ecsv": "ecsv", "fits": "fits", "vot": "votable", "xml": "votable", "tex": "latex"}
"""By file suffix."""
_IN_FLUX_UNIT = {"flux": "{}", "flux_err_lo": "{}", "flux_err_hi": "{}"}
_IN_FLUX_UNIT |= dict.fromkeys(["log_flux", "log_fa", "joint_log_fa", "steep_log_flux"], "dex({})")
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "±": r"$\pm$",
    "\n": " ",
}
_LATEX |= {sign: "\\" + sign for sign in "&%$#_{}"}


def table_bytes(connection: Connection, query: str, file_format: str) -> bytes:
    """The result of `query`. Columns keep the units and meanings that their names have in the lake."""
    result = connection.execute(query)
    names, rows = [column[0] for column in result.description or ()], result.fetchall()
    if file_format == "csv":
        write_csv(text := io.StringIO(), names, rows)
        return text.getvalue().encode()

    from astropy.io.ascii import masked
    from astropy.table import Table
    from astropy.utils.exceptions import AstropyWarning

    cells = dict(zip(_distinct(names), zip(*rows, strict=True) if rows else [()] * len(names), strict=True))
    known = connection.execute("SELECT DISTINCT grb, flux_unit FROM raw_light_curves").fetchall()
    bursts = set(map(str, cells.get("grb", ()))) or {grb for grb, _ in known if f"'{grb}'" in query}
    units = set(cells.get("flux_unit") or [unit for grb, unit in known if grb in bursts or not bursts])
    flux_unit = units.pop() if len(units) == 1 else None
    table = Table([_column(name, values, query, flux_unit, file_format) for name, values in cells.items()])
    if file_format in ("fits", "votable"):
        # astropy warns of erg, which VOUnit deprecates and the field uses, and of long FITS comments.
        with warnings.catch_warnings(action="ignore", category=AstropyWarning):
            table.write(sink := io.BytesIO(), format=file_format)
        return sink.getvalue()
    options = (
        {"latexdict": {"header_end": r"\hline"}, "fill_values": [(masked, "--")]} if file_format == "latex" else {}
    )
    table.write(text := io.StringIO(), format=f"ascii.{file_format}", **options)
    return text.getvalue().encode()


def _distinct(names: list[str]) -> list[str]:
    return [name if name not in names[:k] else f"{name}_{k}" for k, name in enumerate(names)]


def _column(name: str, values: tuple[Any, ...], query: str, flux_unit: str | None, file_format: str) -> Any:
    from astropy.table import Column, MaskedColumn

    sample = next((value for value in values if value is not None), 0.0)
    if isinstance(sample, bool | int | float) or type(sample).__name__ == "Decimal":
        data = np.array([value or 0 for value in values], type(sample) if isinstance(sample, int) else float)
    else:
        texts = [
            "" if v is None else json.dumps(v, default=str) if isinstance(v, list | dict) else str(v) for v in values
        ]
        data = np.array([_text(text, file_format) for text in texts], str)
    missing = [value is None for value in values]

    # A name can stand in several tables. Those that the query mentions come first.
    tables = sorted(TABLES.values(), key=lambda table: table.name not in query)
    declared = next((column for table in tables for column in table.columns if column.name == name), None)
    unit = _IN_FLUX_UNIT[name].format(flux_unit) if flux_unit and name in _IN_FLUX_UNIT else declared and declared.unit
    described = {
        "unit": _unit(unit, file_format),
        "description": f"{declared.meaning} [{unit}]" if declared and unit else declared and declared.meaning,
    }
    shown = {
        "name": _text(name, file_format),
        "format": ".5g" if file_format == "latex" and data.dtype.kind == "f" else None,
    }
    return (
        MaskedColumn(data, mask=missing, **described, **shown) if any(missing) else Column(data, **described, **shown)
    )


def _text(text: str, file_format: str) -> str:
    if file_format == "latex":
        return re.sub("|".join(map(re.escape, _LATEX)), lambda match: _LATEX[match[0]], text)
    return text.encode("ascii", "backslashreplace").decode() if file_format == "fits" else text


def _unit(unit: str | None, file_format: str) -> Any:
    """FITS and VOTable cannot spell logarithmic units. There, they stay in the column's description."""
    import astropy.units as u

    with suppress(ValueError, TypeError, u.UnitsError):
        if unit and file_format in ("ecsv", "latex"):
            return u.Unit(unit)
        if unit and "dex" not in unit:
            u.Unit(unit).to_string("fits")
            return u.Unit(unit)
    return None
