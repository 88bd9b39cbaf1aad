"""Names for the columns of a table that has no header, where its shape leaves one reading."""

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.errors import InputError
from grb_assets.sources.readers import cells
from grb_assets.sources.readers.options import NAME_THE_COLUMNS
from grb_assets.sources.readers.table import Table

_SIX = ["time", "time_pos", "time_neg", "value", "value_pos", "value_neg"]
_OTHER_ORDERS = [(0, 2, 3, 1, 4, 5), (0, 4, 5, 1, 2, 3), (0, 2, 4, 1, 3, 5)]
"""Where the six would stand if the value came second."""


def names(table: Table) -> list[str]:
    """Three columns are time, value and error. Six are in Swift's order. A seventh is a name, an index or a flag."""
    width = len(table.columns)
    first, last = (table.text(k)[:1000].tolist() for k in (0, width - 1))
    is_counted = all(cell.isdigit() for cell in first)
    if width == 4 and first == [str(k) for k in range(len(first))] and len(first) > 1:
        return ["", "time", "value", "value_err"]
    if width == 2 and any("±" in cell for cell in last):
        return ["time", "value"]
    if width == 3:
        return ["time", "value", "value_err"]
    found: list[str] = _SIX if width == 6 else []
    if width == 7 and not cells.is_number(first[0]):
        found = ["grb", *_SIX]
    elif width == 7 and not cells.is_number(last[0]):
        found = [*_SIX, "limit" if last[0].lower() in ("true", "false") else "mode"]
    elif width == 7 and is_counted != (set(last) <= {"0", "1"}):
        found = ["", *_SIX] if is_counted else [*_SIX, "limit"]
    if not found:
        raise InputError(f"line {table.lines[0]}: cannot tell what {width} unnamed columns hold; {NAME_THE_COLUMNS}")
    if not _is_in_swifts_order([table.numbers(found.index(name)) for name in _SIX]):
        raise InputError(
            f"line {table.lines[0]}: the unnamed columns do not look like Swift's six (time, its two errors, value, "
            f"its two errors); {NAME_THE_COLUMNS}"
        )
    return found


def _is_in_swifts_order(six: list[Floats]) -> bool:
    time, later, earlier, value, up, down = six
    if np.any(earlier < 0) and not np.any(down > 0) and not np.any(later < 0):
        return True  # Swift's own signs.
    if (
        np.mean(abs(earlier) >= abs(time)) > 0.5
        or np.mean((np.minimum(up, down) < value) & (value < np.maximum(up, down))) > 0.8
    ):
        return False  # Bounds, and not errors.
    if np.mean(value < 0) > 0.8 > np.mean(later < 0):
        return False
    return all(_misfit(six) <= _misfit([six[k] for k in order]) for order in _OTHER_ORDERS)


def _misfit(six: list[Floats]) -> float:
    """In dex: the two errors of a thing are alike, and a value's are a steady share of it, from 1% to all."""
    with np.errstate(all="ignore"):
        _, later, earlier, value, up, down = (np.log10(abs(column)) for column in six)
        share = up - value
        terms = [later - earlier, up - down, share - share.clip(-2, 0), np.diff(share)]
    return sum(float(np.mean(abs(known))) for term in terms if (known := term[np.isfinite(term)]).size)
