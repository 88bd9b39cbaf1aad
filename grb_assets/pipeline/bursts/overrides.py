"""`overrides.csv` in the lake: what a user has set by eye."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from grb_assets.curves.light_curve import XRT_BAND
from grb_assets.curves.plateau.window import Verdict, Window
from grb_assets.errors import InputError
from grb_assets.files import digest
from grb_assets.lake.manifest import Record
from grb_assets.lake.store import Lake
from grb_assets.pipeline.bursts import selection
from grb_assets.pipeline.engine.asset import Given, Source
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.settings import Settings
from grb_assets.sources.names import identity, lake_key, match
from grb_assets.sources.readers import cells, load, units
from grb_assets.sources.user_tables import UserTable, parse_table, squashed

COLUMNS = ("grb", "t_start_s", "t_end_s", "flares", "verdict", "z", "z_err", "note")
_NUMBERS = ("t_start_s", "t_end_s", "z", "z_err")


@dataclass(frozen=True)
class Overrides:
    """By the identity of their burst."""

    windows: dict[str, Window] = field(default_factory=dict)
    redshifts: dict[str, dict[str, Any]] = field(default_factory=dict)
    """As the columns of `swift_catalogue` that they replace."""
    rows: dict[str, dict[str, str]] = field(default_factory=dict)
    """Every cell as text, spelled so that it reads the same from a file with commas between its cells."""
    comments: list[str] = field(default_factory=list)


def read(lake: Lake) -> Overrides:
    """The lake's file, if it has one."""
    path = lake.root / "overrides.csv"
    return _parsed(load(path), str(path)) if path.exists() else Overrides()


def in_band(window: Window, band: str, bands: Collection[str]) -> Window:
    """A verdict is on the X-ray fit alone, if the burst's `bands` include it."""
    return replace(window, verdict=None) if band != XRT_BAND and XRT_BAND in bands else window


def unmatched(env: Environment) -> list[str]:
    """A warning for each row that names no burst of the lake or of the catalogue."""
    if not (windows := read(env.lake).windows):
        return []
    return [f"overrides.csv has a row for an {error}" for error in match(windows, selection.listed(env))[1]]


def _given(env: Environment, record: Record, settings: Settings) -> Given | None:
    """For a burst its window, and for a sample all redshifts."""
    overrides = read(env.lake)
    if not record.is_burst:
        return Given(overrides.redshifts, digest(overrides.redshifts)) if overrides.redshifts else None
    window = overrides.windows.get(identity(record.name), Window())
    return Given(window, window.describe())


OVERRIDES = Source(
    "overrides",
    "overrides.csv in the lake: the windows, flares, verdicts and redshifts that you set by eye.",
    _given,
    validate=unmatched,
)


@lru_cache(maxsize=1)
def _parsed(data: bytes, path: str) -> Overrides:
    try:
        table = parse_table(data, ("grb",))
        if unknown := table.places.keys() - set(map(squashed, COLUMNS)):
            raise InputError(f"expected columns among {', '.join(COLUMNS)}, got {table.name(unknown.pop())}")
        for spelled in [*map(table.unit, table.places), table.time_unit_in_comments()]:
            if units.seconds_per_unit(spelled) != 1:
                raise InputError(f"expected times in seconds, as the columns' names say, got {spelled}")
        return _overrides(table)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _overrides(table: UserTable) -> Overrides:
    found = Overrides(comments=[text for part in table.parts for text in (*part.comments, *part.footer) if text])
    texts = [table.text(name) for name in ("grb", "flares", "verdict")]
    remarks = [part.remarks.get(row) for part in table.parts for row in range(len(part.lines))]
    texts.append([" #".join(filter(None, pair)) for pair in zip(table.text("note"), remarks, strict=True)])
    numbers = [
        [None if math.isnan(value) else value for value in table.numbers(squashed(name)).tolist()] for name in _NUMBERS
    ]
    for line, name, flares, verdict, note, *values in zip(table.lines, *texts, *numbers, strict=True):
        start_s, end_s, z, z_err = values
        try:
            if (key := identity(lake_key(name))) in found.windows:
                raise InputError(f"{name} stands twice")
            window = Window(start_s, end_s, _flares(flares, line, table.parts[0].decimal_mark), _verdict(verdict))
            if z is not None or z_err is not None:
                found.redshifts[key] = _redshift(z, z_err)
        except InputError as error:
            raise InputError(f"line {line}: {str(error).removeprefix(f'line {line}: ')}") from error
        spans = " ".join(f"{start:.15g}:{end:.15g}" for start, end in window.flares_s or ())
        found.windows[key] = window
        found.rows[key] = {
            **{
                column: "" if value is None else f"{value:.15g}" for column, value in zip(_NUMBERS, values, strict=True)
            },
            **{"grb": name, "flares": spans or flares, "verdict": window.verdict or "", "note": note},
        }
    return found


def _verdict(cell: str) -> Verdict | None:
    verdicts: dict[str, Verdict | None] = {"": None, "accept": "accept", "reject": "reject"}
    if (word := cell.lower().removesuffix("ed")) not in verdicts:
        raise InputError(f"expected the verdict accept or reject, got {cell!r}")
    return verdicts[word]


def _redshift(z: float | None, z_err: float | None) -> dict[str, Any]:
    if z is None or not 1e-4 <= z <= 30 or not 0 <= (z_err or 0) < 30:
        raise InputError(f"expected a z from 0.0001 to 30, and a z_err that is not negative, got {z} and {z_err}")
    return {"z": z, "z_err": z_err, "z_source": "overrides", "z_quality": "unstated"}


def _flares(cell: str, line: int, mark: cells.DecimalMark) -> tuple[tuple[float, float], ...] | None:
    if cell.lower() in ("", "none"):
        return () if cell else None
    pairs = [pair.split(":") for pair in re.split(r"[\s;]+", cell)]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError(f"expected flares such as `200:450 900:1200` or `none`, got {cell!r}")
    ends = cells.numbers(np.ravel(pairs), [line] * 2 * len(pairs), "flares", mark).tolist()
    return tuple(zip(ends[::2], ends[1::2], strict=True))
