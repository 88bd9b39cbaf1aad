"""CSV in which text stays text when a spreadsheet opens it."""

import csv
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(file: TextIO, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write a header and rows. Text that would be run as a formula gets an apostrophe before it."""
    writer = csv.writer(file, lineterminator="\n")
    for block in ([names], rows):
        writer.writerows(
            [f"'{c}" if isinstance(c, str) and c.startswith(_FORMULA_STARTS) else c for c in r] for r in block
        )
