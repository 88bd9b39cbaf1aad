"""Which rows a table marks as no detections."""

import re
from typing import NamedTuple

import numpy as np

from grb_assets.arrays import Floats, Mask
from grb_assets.errors import InputError
from grb_assets.sources.readers import cells
from grb_assets.sources.readers.layout import Layout
from grb_assets.sources.readers.table import Table
from grb_assets.sources.readers.unnamed import LIMIT_WORDS, NO, YES

_HARMLESS_FLAGS = ("ok", "good", "det", "sed", "yes")
"""`sed` and `yes` are grbLC's, for a row that its colour fit left out and for an outlier."""


class Marks(NamedTuple):
    """Arrays of shape (n,)."""

    is_upper: Mask
    is_lower: Mask
    """The source is brighter than the row says."""
    depth: Floats
    """The limit of a row that has no value, from a column of limiting fluxes or magnitudes; NaN elsewhere."""


def find(layout: Layout, *, is_magnitude: bool) -> Marks:
    """From flags, signs and remarks. Magnitudes take either sign as an upper limit, since papers use both."""
    table, n_rows = layout.table, len(layout.table.lines)
    is_upper, is_lower, depth = np.zeros(n_rows, bool), np.zeros(n_rows, bool), np.full(n_rows, np.nan)
    for column in layout.repeated["limit"]:
        words = np.strings.lower(table.text(column.index))
        distinct = set(words.tolist()) - cells.MISSING - YES - NO - {"-1"}
        if all(map(cells.is_number, distinct)) and any(len(word) > 1 for word in distinct):  # One digit is a flag.
            depth = table.numbers(column.index)
            continue
        is_always_upper = is_magnitude or re.search("(?i)ul|up", table.names[column.index])
        lower = np.isin(words, ["-1", "lower", "ll", *([] if is_always_upper else [">"])])
        is_lower |= lower
        is_upper |= yes_or_no(table, column.index, passed_over=lower)
    if detected := layout.roles.get("detected"):
        is_upper |= ~yes_or_no(table, detected.index)
    for column in [*layout.repeated["remark"], *filter(None, [layout.roles.get("flag")])]:
        is_upper |= _says_limit(np.strings.lower(table.text(column.index)))
    for row, remark in table.remarks.items():
        is_upper[row] |= bool(LIMIT_WORDS.search(remark.lower()))
    return Marks(is_upper & ~is_lower, is_lower, depth)


def _says_limit(words: np.ndarray) -> Mask:
    return np.isin(words, [word for word in set(words.tolist()) if LIMIT_WORDS.search(word)])


def yes_or_no(table: Table, index: int, passed_over: Mask | bool = False) -> Mask:
    """A column of flags."""
    words = np.strings.lower(table.text(index))
    is_set = np.isin(words, list(YES)) | _says_limit(words)
    is_known = is_set | np.isin(words, list(NO | cells.MISSING)) | passed_over
    if not is_known.all():
        row = int(np.argmin(is_known))
        raise InputError(
            f"line {table.lines[row]}: expected yes or no in {table.describe(index)}, got {words[row]!r}; "
            "write 1 or 0, or name the column ignore with --columns if it does not matter"
        )
    return is_set


def outliers(layout: Layout, *, is_magnitude: bool) -> Mask:
    """The rows that grbLC flags. A column of flags that says anything else unknown stops the file."""
    if (column := layout.roles.get("flag")) is None:
        return np.zeros(len(layout.table.lines), bool)
    words = np.strings.lower(layout.table.text(column.index))
    harmless = _HARMLESS_FLAGS if is_magnitude else _HARMLESS_FLAGS[:3]
    distinct = set(words.tolist())
    unknown = {w for w in distinct - cells.MISSING - NO if not (w.startswith(harmless) or LIMIT_WORDS.search(w))}
    if unknown and len(distinct) > 1:
        raise InputError(
            f"{layout.table.describe(column.index)} marks rows with {min(unknown)!r}, which is not understood; with "
            "--columns, name it limit if that marks upper limits, detected if it marks detections, or else ignore"
        )
    return np.strings.startswith(words, "yes") & is_magnitude
