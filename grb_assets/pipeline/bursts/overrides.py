"""`overrides.csv` in the lake: the windows and flares that a user has set by eye."""

import math
import re
from functools import lru_cache

from grb_assets.curves.plateau.window import Window
from grb_assets.errors import InputError
from grb_assets.lake.manifest import Record
from grb_assets.lake.store import Lake
from grb_assets.pipeline.engine.asset import Given, Source
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.settings import Settings
from grb_assets.sources.names import identity, lake_key
from grb_assets.sources.readers import load
from grb_assets.sources.user_tables import parse_table

COLUMNS = ("grb", "t_start_s", "t_end_s", "flares")


def read(lake: Lake) -> dict[str, Window]:
    """Windows by the identity of their burst."""
    path = lake.root / "overrides.csv"
    return _parsed(load(path), str(path)) if path.exists() else {}


def _of_burst(env: Environment, record: Record, settings: Settings) -> Given:
    window = read(env.lake).get(identity(record.name), Window())
    return Given(window, window.describe())


OVERRIDES = Source(
    "overrides",
    "overrides.csv in the lake: the windows and flares that you set by eye.",
    _of_burst,
    validate=lambda env: read(env.lake),
)


@lru_cache(maxsize=1)
def _parsed(data: bytes, path: str) -> dict[str, Window]:
    windows = {}
    try:
        table = parse_table(data, ("grb",))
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
