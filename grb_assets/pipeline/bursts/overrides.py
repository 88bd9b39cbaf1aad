"""`overrides.csv` in the lake: the windows and flares that a user has set by eye."""

import math
import re
from functools import lru_cache

from grb_assets.curves.plateau.window import Window
from grb_assets.errors import InputError
from grb_assets.lake.manifest import Record
from grb_assets.lake.store import Lake
from grb_assets.pipeline.bursts import selection
from grb_assets.pipeline.engine.asset import Given, Source
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.settings import Settings
from grb_assets.sources.names import identity, lake_key, match
from grb_assets.sources.readers import load, units
from grb_assets.sources.user_tables import parse_table, squashed

COLUMNS = ("grb", "t_start_s", "t_end_s", "flares")


def read(lake: Lake) -> dict[str, Window]:
    """Windows by the identity of their burst."""
    path = lake.root / "overrides.csv"
    return _parsed(load(path), str(path)) if path.exists() else {}


def unmatched(env: Environment) -> list[str]:
    """A warning for each row that names no burst of the lake or of the catalogue."""
    if not (windows := read(env.lake)):
        return []
    return [f"overrides.csv has a row for an {error}" for error in match(windows, selection.listed(env))[1]]


def _of_burst(env: Environment, record: Record, settings: Settings) -> Given:
    window = read(env.lake).get(identity(record.name), Window())
    return Given(window, window.describe())


OVERRIDES = Source(
    "overrides",
    "overrides.csv in the lake: the windows and flares that you set by eye.",
    _of_burst,
    validate=unmatched,
)


@lru_cache(maxsize=1)
def _parsed(data: bytes, path: str) -> dict[str, Window]:
    windows = {}
    try:
        table = parse_table(data, ("grb",))
        if unknown := table.places.keys() - {"note", *map(squashed, COLUMNS)}:
            raise InputError(f"expected the columns {', '.join(COLUMNS)} and note, got {table.name(unknown.pop())}")
        for spelled in [*map(table.unit, table.places), table.time_unit_in_comments()]:
            if units.seconds_per_unit(spelled) != 1:
                raise InputError(f"expected times in seconds, as the columns' names say, got {spelled}")
        ends = ([None if math.isnan(v) else v for v in table.numbers(squashed(name)).tolist()] for name in COLUMNS[1:3])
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
