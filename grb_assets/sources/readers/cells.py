"""Cells of a text table: how a line splits, and which cells are numbers."""

import csv
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.errors import InputError

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eEdD][-+]?\d+)?", re.ASCII)
_MISSING = {"", "-", "--", "nan", "na", "n/a", "#n/a", "null", "none", "no", "..."}
_DELIMITERS = ("\t", ";", ",", "|", None)


def is_number(cell: str) -> bool:
    """Whether `cell` is a number, with a decimal point or comma."""
    return _NUMBER.fullmatch(cell) is not None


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


def numbers(cells: Sequence[Any], lines: Sequence[int], name: str, decimal_comma: bool = False) -> Floats:
    """A column as floats, with NaN for missing cells."""
    if not decimal_comma:
        try:
            return np.array(cells, dtype=float)
        except (ValueError, TypeError):
            pass  # The loop below reads the other spellings, or names the cell.
    values = np.full(len(cells), np.nan)
    for k, cell in enumerate(str(cell).strip().lower() for cell in cells):
        if cell in _MISSING or cell.lstrip("+-") in ("inf", "infinity"):
            continue
        if not is_number(cell):
            raise InputError(f"line {lines[k]}: expected a number in the column {name!r}, got {cell[:40]!r}")
        if ("." if decimal_comma else ",") in cell:
            raise InputError(f"line {lines[k]}: {cell!r} is ambiguous, since numbers here have both points and commas")
        values[k] = float(cell.replace(",", ".").replace("d", "e"))
    return values
