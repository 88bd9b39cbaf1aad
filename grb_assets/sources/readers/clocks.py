"""Which column is the time, where several are named like one."""

import re
from dataclasses import replace

import numpy as np

from grb_assets.errors import InputError
from grb_assets.sources.readers import cells, columns
from grb_assets.sources.readers.columns import Column
from grb_assets.sources.readers.options import AS_OBSERVED, NAME_THE_COLUMNS
from grb_assets.sources.readers.table import Table

_HOUR = re.compile(r"\d\d?:\d\d[:.\d]*")
_WHOLE_DAY = re.compile(r"\d{4}\W\w+\W\d\d?")
_REST_FRAME = re.compile(r"(t|time)(rest|.*restframe).*")


def settled(table: Table, described: list[Column | None]) -> list[Column | None]:
    """`described`, with one time at most where the names tell which. A day in `table` gets the hour beside it."""
    described, names = [*described], [columns.squashed(name) for name in table.names]
    found = {k: each for k, each in enumerate(described) if each and each.base in ("time", "date")}
    with_unit = [columns.bare(table.names[k])[0] for k, each in found.items() if each.base == "time" and each.unit]
    for k in found:
        if _WHOLE_DAY.fullmatch(_first(table, k)) and _HOUR.fullmatch(_first(table, k + 1)):
            table.columns[k] = np.strings.strip(table.text(k) + " " + table.text(k + 1))
            described[k + 1] = Column("hour")
        is_count = names[k] == "epoch" and _first(table, k) in ("0", "1") and len(found) > 1
        is_twin = table.names[k] in with_unit and len(found) == 2  # redback has `time (days)`, and the MJD as `time`.
        if is_count or (is_twin and not found[k].unit):
            described[k] = Column("ignored")
    found = {k: each for k, each in found.items() if described[k] is each}
    has_time = any(each.base == "time" and (not each.part or each.may_be_bound) for each in found.values())
    rest = [k for k, name in enumerate(names) if _REST_FRAME.fullmatch(name)]
    if rest and all(k in rest or "err" in names[k] for k in found):
        raise InputError(f"{table.describe(rest[0])} is in the rest frame; {AS_OBSERVED}")
    for k, column in found.items():  # Papers head the time since the burst with a delta.
        if not has_time and column.part == "err" and names[k].startswith(("dt", "deltat")):
            if names[k].startswith("dt") and any(each.base == "date" for each in found.values()):
                raise InputError(f"{table.describe(k)} may be the time or the date's error; {NAME_THE_COLUMNS}")
            described[k] = replace(column, part="")
    return described


def _first(table: Table, index: int) -> str:
    """A column's first cell; empty if there is none."""
    return "".join(cells.texts(table.columns[index][:1])) if index < len(table.columns) else ""
