"""Lines of text as stretches of rows, each with the lines that lead up to it. QDP and delimited text share this."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from grb_assets.errors import InputError
from grb_assets.sources.readers import cells
from grb_assets.sources.readers.table import IsHeader

_DELIMITERS = ("\t", ";", ",", "|", None)
_ROWS_AT_ONCE = 20_000
"""Cells are Python strings only for this many rows at a time."""


@dataclass
class Stretch:
    """Rows, still as lines."""

    lead: list[str] = field(default_factory=list)
    rows: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    remarks: dict[int, str] = field(default_factory=dict)

    def add(self, line: str, number: int, remark_start: re.Pattern[str]) -> None:
        """Take a row, and set aside the comment at its end."""
        if ("#" in line or "!" in line) and (remark := remark_in(line, remark_start)):
            line, self.remarks[len(self.rows)] = line[: remark.start()], line[remark.end() :].strip()
        self.rows.append(line)
        self.lines.append(number)

    def width(self, delimiter: str | None) -> int:
        """Cells in the first row, without the empty ones that a spreadsheet adds at its end."""
        return len(trimmed(cells.split(self.rows[0], delimiter)))

    def columns(self, width: int, delimiter: str | None, *, least: int | None = None) -> list[np.ndarray]:
        """The cells as text. A row may end early only if it has the `least` cells that are never left empty."""
        parts = []
        for start in range(0, len(self.rows), _ROWS_AT_ONCE):
            rows = [cells.split(row, delimiter) for row in self.rows[start : start + _ROWS_AT_ONCE]]
            for k, row in enumerate(rows):
                if len(row) != width:
                    lacks_error = len(row) == width - 1 and row[-1].startswith(("<", ">"))  # A limit has none.
                    if any(row[width:]) or (len(row) < (least or width) and not lacks_error):
                        found = len(trimmed(row))
                        raise InputError(f"line {self.lines[start + k]}: expected {width} columns, got {found}")
                    rows[k] = (row + [""] * width)[:width]
            parts.append(np.array(rows, cells.TEXT).reshape(len(rows), width))
        return [np.concatenate([part[:, k] for part in parts]) for k in range(width)]


def remark_in(line: str, remark_start: re.Pattern[str]) -> re.Match[str] | None:
    """Where the comment at a row's end starts. A sign inside a quoted cell starts none."""
    return next((each for each in remark_start.finditer(line) if line.count('"', 0, each.start()) % 2 == 0), None)


def trimmed(row: list[str]) -> list[str]:
    """`row` without empty cells at its end."""
    return row[: max((k + 1 for k, cell in enumerate(row) if cell), default=0)]


def uncommented(line: str) -> str:
    """A line without its comment sign, and without the quotes and empty cells of a spreadsheet."""
    if cells.is_comment(line):
        line = line.lstrip(' \t"').lstrip("!#% \t")
    line = line.rstrip(" \t,;")
    return line.rstrip('"') if line.count('"') == 1 else line


def delimiter_of(lines: Sequence[str], is_header: IsHeader) -> str | None:
    """Among the delimiters that make a header of some line, or else among all, the one that finds the most numbers."""
    sample = [line[:4000] for line in [*lines[:40], *lines[40:][-8:]] if line.strip() and not cells.is_comment(line)]
    present = [each for each in _DELIMITERS if each is None or any(each in line for line in sample)]
    heading = [
        each
        for each in present
        if each
        and sum(each in line for line in sample) > (len(sample) > 1)
        and any(each in line and is_header(cells.split(line, each)) for line in sample if not line[0].isdigit())
    ]
    is_mixed = heading == ["\t"] and len({line.rstrip().count("\t") for line in sample[-3:]}) > 1  # With spaces.
    candidates = [*heading, None] if is_mixed else heading or present
    if len(candidates) == 1:
        return candidates[0]
    rows = sample[-12:]
    return max(candidates, key=lambda each: sum(cells.is_number(c) for row in rows for c in cells.split(row, each)))
