"""What every format's reader hands on: cells under names, with no meaning given to either."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.sources.readers import cells

IsHeader = Callable[[Sequence[str]], bool]
"""Tells the names of the wanted kind of table from a title or a comment."""


@dataclass
class Table:
    """Consecutive rows under one header."""

    names: list[str]
    """Column names, each with its unit in brackets where the file gives one. All empty if there is no header."""
    columns: list[np.ndarray]
    """Numbers or text, each of shape (n,)."""
    lines: Sequence[int]
    """Where each row stands in the file, for messages."""
    comments: list[str] = field(default_factory=list)
    """Titles, comments, axis labels and descriptions that stand above these rows."""
    continues: bool = False
    """Whether the rows go on with the section above them, unless a comment starts another."""
    decimal_mark: cells.DecimalMark = "."
    remarks: dict[int, str] = field(default_factory=dict)
    """Comments at the end of a row, by the row's index."""
    footer: list[str] = field(default_factory=list)
    """Text under the file's last row."""

    def numbers(self, index: int) -> Floats:
        """A column as floats, with NaN for missing cells."""
        return cells.numbers(self.columns[index], self.lines, self.describe(index), self.decimal_mark)

    def text(self, index: int) -> np.ndarray:
        """A column as text, with nothing for missing cells."""
        return cells.texts(self.columns[index])

    def describe(self, index: int) -> str:
        """A column as a message names it."""
        return f"the column {self.names[index]!r}" if self.names[index] else f"column {index + 1}"
