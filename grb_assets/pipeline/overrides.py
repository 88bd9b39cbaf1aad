"""`overrides.csv` in the lake: the windows and flares that a user has set by eye."""

import math
import re

from grb_assets.curves.plateau.window import Window
from grb_assets.errors import InputError
from grb_assets.lake.store import Lake
from grb_assets.sources.names import identity, lake_key
from grb_assets.sources.user_tables import read_table

COLUMNS = ("grb", "t_start_s", "t_end_s", "flares")


def read(lake: Lake) -> dict[str, Window]:
    """Windows by the identity of their burst."""
    path, windows = lake.root / "overrides.csv", {}
    if not path.exists():
        return {}
    try:
        table = read_table(path, ("grb",))
        if unknown := set(table.columns) - {"", "note", *(name.replace("_", "") for name in COLUMNS)}:
            raise InputError(f"expected the columns {', '.join(COLUMNS)} and note, got {unknown.pop()}")
        ends = ([None if math.isnan(v) else v for v in table.numbers(name).tolist()] for name in COLUMNS[1:3])
        for line, name, start, end, flares in zip(
            table.lines, table.text("grb"), *ends, table.text("flares"), strict=True
        ):
            if (key := identity(lake_key(name))) in windows:
                raise InputError(f"line {line}: {name} stands twice")
            try:
                windows[key] = Window(start, end, _flares(flares))
            except ValueError as error:
                raise InputError(f"line {line}: {error}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return windows


def _flares(cell: str) -> tuple[tuple[float, float], ...] | None:
    if cell.lower() in ("", "none"):
        return () if cell else None
    pairs = [pair.split(":") for pair in re.split(r"[\s;]+", cell)]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError(f"expected flares such as `200:450 900:1200` or `none`, got {cell!r}")
    return tuple((float(start), float(end)) for start, end in pairs)
