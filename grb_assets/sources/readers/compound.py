"""Cells that hold more than a number: `<0.1`, `18.2 ± 0.05`, `1.2^{+0.3}_{-0.2}` and `12%`."""

import re
from dataclasses import replace

import numpy as np

from grb_assets.sources.readers import cells, units
from grb_assets.sources.readers.columns import VALUES, Column
from grb_assets.sources.readers.table import Table

_SIGNS = "<>≤≥≲≳"
_NUMBER = r"[\d.,]+(?:[eE][-+]?\d+)?"
_CELL = re.compile(
    rf"(?P<sign>[{_SIGNS}]?)=?\(?(?P<value>[-+]?{_NUMBER})"
    rf"(?:(?:±|\+/?-|\\pm)(?P<both>{_NUMBER})|\^?\+(?P<hi>{_NUMBER})[_/]?-(?P<lo>{_NUMBER})"
    rf"|_-(?P<lo_first>{_NUMBER})\^\+(?P<hi_last>{_NUMBER}))?"
    r"\)?(?:[x*]10\^\(?(?P<power>[-+]?\d+)\)?|(?<=\))[eE](?P<exponent>[-+]?\d+))?"
)


def unpack(table: Table, described: list[Column | None]) -> tuple[Table, list[Column | None]]:
    """The table with one number a cell. Limits' signs and errors get columns of their own, after the others."""
    table, described = replace(table, names=[*table.names], columns=[*table.columns]), [*described]
    for index, column in enumerate(described[:]):
        if column is None or column.base not in ("", "time", *VALUES) or not _holds_signs(table.columns[index]):
            continue
        text = table.text(index)
        if column.part:
            if np.all(np.strings.endswith(text, "%") | np.isin(text, list(cells.MISSING))):
                table.columns[index] = np.strings.strip(text, "% ")
                described[index] = replace(column, unit="%")
            continue
        value, sign, hi, lo = (np.array(each, cells.TEXT) for each in zip(*map(_parts, text.tolist()), strict=True))
        table.columns[index] = value
        extra = {"limit": (Column("limit"), sign)} if column.base != "time" else {}
        extra |= {side: (replace(column, part=side, may_be_bound=False), v) for side, v in (("hi", hi), ("lo", lo))}
        for what, (meaning, values) in extra.items():
            if np.any(values != ""):
                described.append(replace(meaning, index=len(table.columns)))
                table.names.append(f"{table.names[index]} ({what}, in its cells)")
                table.columns.append(values)
    return table, described


def _holds_signs(column: np.ndarray) -> bool:
    if column.dtype.kind != "T":
        return False
    text = "\n".join(column.tolist())
    return any(sign in text for sign in f"{_SIGNS}±^%⁻") or bool(re.search(r"\+(?<![eE\n]\+).*-", text))


def _parts(cell: str) -> tuple[str, str, str, str]:
    """The value, its sign, and its upper and lower errors. A cell that is none of these stays, to be refused."""
    match = _CELL.fullmatch(units.plain(cell).replace(" ", ""))
    if match is None:
        return cell, "", "", ""
    power = match["power"] or match["exponent"]
    numbers = [match["value"], match["both"] or match["hi"] or match["hi_last"]]
    numbers.append(match["both"] or match["lo"] or match["lo_first"])
    value, hi, lo = (f"{number}e{power}" if number and power else number or "" for number in numbers)
    return value, {"": "", "<": "<", "≤": "<", "≲": "<"}.get(match["sign"], ">"), hi, lo
