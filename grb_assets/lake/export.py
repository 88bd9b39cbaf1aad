"""A table or query in the formats that astronomers and journals take."""

import io
import json
import re
import warnings
from contextlib import suppress
from decimal import Decimal
from typing import Any

import duckdb
import numpy as np

from grb_assets.lake import latex
from grb_assets.lake.database import Connection
from grb_assets.lake.schema import Table as LakeTable
from grb_assets.lake.spreadsheet import write_csv
from grb_assets.lake.tables import TABLES
from grb_assets.lake.views import VIEWS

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

    values = zip(*rows, strict=True) if rows else [()] * len(names)
    cells = dict(zip(_distinct(names, file_format), values, strict=True))
    # A name can stand in several tables. Those that the query mentions come first.
    mentioned = [table for table in TABLES.values() if table.name in query.lower()]
    declared = {column.name: column for table in [*TABLES.values(), *mentioned[::-1]] for column in table.columns}
    units = {name: column.unit for name, column in declared.items()}
    flux_units = _flux_units(connection, query, cells) if not _IN_FLUX_UNIT.keys().isdisjoint(names) else set()
    if len(flux_units) == 1 and all(flux_units):
        units |= {name: form.format(*flux_units) for name, form in _IN_FLUX_UNIT.items()}
    if file_format == "latex":
        units |= dict.fromkeys(_IN_FLUX_UNIT if len(flux_units) > 1 else (), "units differ")
        return latex.table(cells, units, _subject(mentioned, query), layout).encode()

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


def _distinct(names: list[str], file_format: str) -> list[str]:
    """A name that is repeated gets primes in LaTeX, and its place otherwise."""
    if file_format == "latex":
        return [name + "'" * names[:k].count(name) for k, name in enumerate(names)]
    return [name if name not in names[:k] else f"{name}_{k}" for k, name in enumerate(names)]


def _subject(mentioned: list[LakeTable], query: str) -> str:
    """What a caption opens with. A table's meaning may be untrue of a part of it."""
    if (view := query.lower().removeprefix("from ").strip()) in VIEWS:
        return VIEWS[view][0].partition(". ")[0]
    if len(mentioned) != 1:
        return "Selected results"
    if query.lower().split() == ["from", mentioned[0].name]:
        return mentioned[0].meaning.partition(". ")[0]
    return mentioned[0].name.replace("_", " ").capitalize()


def _flux_units(connection: Connection, query: str, cells: dict[str, Any]) -> set[str]:
    """Those of the query's rows, as far as they can be told. Failing that, all that the rows could have."""
    if "flux_unit" in cells:
        return set(cells["flux_unit"]) - {None}
    with_unit = re.sub(r"(?is)\bselect\b.*?(?=\bfrom\b)", r"\g<0>, flux_unit ", query, count=1).rstrip("; \n")
    with suppress(duckdb.Error):
        return {unit for (unit,) in connection.execute(f"SELECT DISTINCT flux_unit FROM ({with_unit}\n)").fetchall()}
    known = connection.execute("SELECT DISTINCT grb, band, flux_unit FROM raw_light_curves").fetchall()
    bursts, bands = (set(map(str, cells.get(name, ()))) for name in ("grb", "band"))
    return {unit for grb, band, unit in known if (not bursts or grb in bursts) and (not bands or band in bands)}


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
