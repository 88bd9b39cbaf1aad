"""Cells of a text table: how a line splits, and which cells are numbers."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.errors import InputError

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eEdD][-+]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_SPREADSHEET_ERROR = re.compile(r"#(DIV/0!|N/A|VALUE!|REF!|NUM!|NAME\?)")
_MISSING = {"", "-", "--", "nan", "na", "n/a", "#n/a", "null", "none", "no", "..."}
_DELIMITERS = ("\t", ";", ",", "|", None)


def is_number(cell: str) -> bool:
    """Whether `cell` is a number, with a decimal point or comma."""
    return _NUMBER.fullmatch(cell) is not None


def is_comment(line: str) -> bool:
    """Whether `line` starts with ! or #, other than as a spreadsheet's error value."""
    start = line.lstrip(' \t"')
    return start[:1] in ("!", "#") and not _SPREADSHEET_ERROR.match(start)


def split(line: str, delimiter: str | None) -> list[str]:
    """A line's cells. None splits on white space."""
    if '"' not in line:
        return line.split() if delimiter is None else [cell.strip() for cell in line.split(delimiter)]
    line = " ".join(line.split()) if delimiter is None else line
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter or " ", skipinitialspace=True))]
    except csv.Error as error:
        raise InputError(f"cannot split a line into cells: {error}") from error


def delimiter_of(lines: Sequence[str]) -> str | None:
    """The delimiter that finds the most numbers in `lines`."""
    sample = [*lines[:40], *lines[-8:]]
    present = [d for d in _DELIMITERS if d is None or any(d in line for line in sample)]
    return max(present, key=lambda d: sum(is_number(cell) for line in sample for cell in split(line[:2000], d)))


def may_group_digits(rows: Iterable[Sequence[str]], delimiter: str | None) -> bool:
    """Whether a comma or a point in these rows could separate thousands: their numbers hold both."""
    rows = list(rows)

    def holds(sign: str) -> bool:
        return any(sign in cell and is_number(cell) for row in rows for cell in row)

    return holds(",") and (delimiter == "," or holds("."))


def numbers(cells: Sequence[Any], lines: Sequence[int], name: str, may_group: bool = False) -> Floats:
    """A column as floats, with NaN for missing cells."""
    try:
        return np.array(cells, dtype=float)
    except (ValueError, TypeError):
        texts = [str(cell).strip() for cell in cells]
    for sign in ",." if may_group and any("," in text for text in texts) else "":
        holding = [k for k, text in enumerate(texts) if sign in text]
        if holding and all(_GROUPED.fullmatch(texts[k]) for k in holding):
            k = holding[0]
            raise InputError(
                f"line {lines[k]}: {texts[k]!r} is ambiguous, since numbers here have both points and commas"
            )
    values = np.full(len(cells), np.nan)
    for k, text in enumerate(texts):
        if is_number(text):
            values[k] = float(text.lower().replace(",", ".").replace("d", "e"))
        elif text.lower() not in _MISSING and text.lower().lstrip("+-") not in ("inf", "infinity"):
            raise InputError(f"line {lines[k]}: expected a number in the column {name!r}, got {text[:40]!r}")
    return values
