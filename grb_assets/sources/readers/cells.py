"""Cells of a table: how a line splits, and which cells are numbers."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.errors import InputError

TEXT = np.dtypes.StringDType()
DecimalMark = Literal[".", ",", "unknown"]

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eEdD][-+]?\d+)?", re.ASCII)
_TIMES_TEN = re.compile(r"(?<!\s)\s*[x*·\N{MULTIPLICATION SIGN}]\s*10\s*(?:\^|\*\*)\s*[{(]?([-+]?\d+)[})]?")
_ONE_GROUP = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
"""1.037 or 1,037, which is a thousand or one."""
_GROUPS = re.compile(
    r"[-+]?[1-9]\d{0,2}([.,' \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?"
)
_SPREADSHEET_ERROR = re.compile(r"#(DIV/0!|N/A|VALUE!|REF!|NUM!|NAME\?)")
MISSING = {"", "-", "--", "---", "—", "nan", "na", "n/a", "#n/a", "null", "none", "no", "...", "…", "⋯"}


def is_number(cell: str) -> bool:
    """Whether `cell` is a number, with a decimal point or comma, or with its digits in groups."""
    return bool(_NUMBER.fullmatch(cell) or _GROUPS.fullmatch(cell))


def is_comment(line: str) -> bool:
    """Whether `line` starts with !, # or %, other than as a spreadsheet's error value."""
    start = line.lstrip(' \t"')
    return start[:1] in ("!", "#", "%") and not _SPREADSHEET_ERROR.match(start)


def split(line: str, delimiter: str | None) -> list[str]:
    """A line's cells. None splits on white space."""
    if '"' not in line:
        return line.split() if delimiter is None else [cell.strip() for cell in line.split(delimiter)]
    line = " ".join(line.split()) if delimiter is None else line
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter or " ", skipinitialspace=True))]
    except csv.Error as error:
        raise InputError(f"cannot split a line into cells: {error}") from error


def decimal_mark(lines: Iterable[str], delimiter: str | None) -> DecimalMark:
    """The mark that rows use, by their numbers that can be read in one way only."""
    may_hold_commas = [line for line in lines if ('"' if delimiter == "," else ",") in line or delimiter == ";"]
    if not may_hold_commas:
        return "."
    marks = set()
    for line in [*may_hold_commas[:1000], *may_hold_commas[-1000:]]:
        for cell in split(line, delimiter):
            if _NUMBER.fullmatch(cell) and not _ONE_GROUP.fullmatch(cell):
                marks |= set(cell) & {".", ","}
            elif (grouped := _GROUPS.fullmatch(cell)) and grouped[3]:
                marks.add(grouped[3][0])
    return "." if marks == {"."} else "," if marks == {","} else "unknown"


def texts(column: np.ndarray) -> np.ndarray:
    """A column as stripped text. A missing number is empty, and a whole one has no point."""
    if column.dtype.kind == "f":
        whole = np.nan_to_num(column, nan=0, posinf=0.5, neginf=0.5)
        is_whole = np.all((whole == np.round(whole)) & (abs(whole) < 1e8))
        return np.where(np.isnan(column), "", (whole.astype(int) if is_whole else column).astype(TEXT))
    return np.strings.strip(column.astype(TEXT))


def numbers(column: np.ndarray, lines: Sequence[int], described: str, mark: DecimalMark = ".") -> Floats:
    """A column as floats, with NaN for missing cells."""
    if column.dtype.kind in "fiub":
        return column.astype(float)
    if mark == ".":
        try:
            return column.astype(float)
        except ValueError:
            pass  # A cell is missing, or is not spelled as Python spells it.
    cells = column.tolist()
    if mark == "unknown":
        mark = decimal_mark(cells, ";")
    values = np.empty(len(cells))
    for k, cell in enumerate(cells):
        try:
            values[k] = _number(cell.strip(), mark)
        except ValueError as error:
            raise InputError(f"line {lines[k]}: expected a number in {described}, got {cell[:40]!r}{error}") from None
    return values


def _number(cell: str, mark: DecimalMark) -> float:
    cell = _TIMES_TEN.sub(r"e\1", cell.lower())
    if _ONE_GROUP.fullmatch(cell):
        if mark == "unknown":
            raise ValueError(", which is ambiguous: its mark may be a decimal one or part thousands. Write it as 1.5e3")
        return float(cell.replace(",", ".") if mark in cell else re.sub("[.,]", "", cell))
    if _NUMBER.fullmatch(cell):
        return float(cell.replace(",", ".").replace("d", "e"))
    if grouped := _GROUPS.fullmatch(cell):
        return float(cell.replace(grouped[1], "").replace(",", "."))
    if cell.lstrip("+-") in ("inf", "infinity"):
        return float(cell)
    if cell in MISSING:
        return np.nan
    raise ValueError("")
