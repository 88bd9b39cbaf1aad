"""Which points of a curve belong to the plateau and the decay after it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal

import numpy as np

from grb_assets.arrays import Floats, Mask
from grb_assets.curves.light_curve import Points
from grb_assets.curves.plateau import starts
from grb_assets.curves.plateau.flares import Interval, find_flares
from grb_assets.curves.plateau.least_squares import profile
from grb_assets.curves.plateau.models import WILLINGALE
from grb_assets.curves.plateau.scorer import Scorer
from grb_assets.errors import InputError

Verdict = Literal["accept", "reject"]
MAX_FLARE_DEX = 0.5
FAIR_CHI2 = 5.0
"""A reduced chi-square. Published plateau fits seldom exceed it."""


@dataclass(frozen=True)
class Window:
    """What a user says of a fit's window, in seconds. Whatever is None is found automatically."""

    start_s: float | None = None
    end_s: float | None = None
    flares_s: tuple[Interval, ...] | None = None
    verdict: Verdict | None = None
    """On the fit in that window. It stands over the test for a plateau."""

    def __post_init__(self) -> None:
        for start, end in ((self.start_s or 0, math.inf if self.end_s is None else self.end_s), *(self.flares_s or ())):
            if not 0 <= start < end:
                raise InputError(f"expected an interval in seconds whose start is before its end, got {start}:{end}")

    @classmethod
    def parse(cls, text: str) -> "Window":
        """From `auto`, `all` or `START:END`, where either end can be left out."""
        if text.lower() in ("auto", "all"):
            return cls() if text.lower() == "auto" else EVERYTHING
        try:
            start, end = text.split(":")
            ends = float(start or 0), float(end or math.inf)
        except ValueError as error:
            raise InputError(f"expected the window auto, all or START:END in seconds, got {text!r}") from error
        return cls(*ends, ())

    @property
    def source(self) -> str:
        """`auto`, `all` or `user`."""
        place = replace(self, verdict=None)
        return "auto" if place == Window() else "all" if place == EVERYTHING else "user"

    def describe(self) -> str:
        """For the manifest."""
        place = f"{self.start_s}:{self.end_s} less {self.flares_s}" if self.source == "user" else self.source
        return f"{place}, {self.verdict}" if self.verdict else place


EVERYTHING = Window(0, math.inf, ())


@dataclass(frozen=True)
class Selection:
    """A window as found, in log time."""

    start: float
    end: float
    flares: tuple[Interval, ...] = ()
    source: str = "auto"
    bumps: tuple[Interval, ...] = ()
    """Flares that are too broad to cut, and so are fitted."""
    other_starts: tuple[float, ...] = ()
    """Where else an automatic window may start. Together they are as likely as `start`."""

    @property
    def has_flares(self) -> bool:
        """Whether the curve has any, cut or not."""
        return bool(self.flares or self.bumps)

    def covers(self, log_time: Floats) -> Mask:
        """Which times lie in the window and outside the flares."""
        # The margin absorbs the rounding of log times that were stored as seconds.
        inside = (log_time >= self.start - 1e-9) & (log_time <= self.end + 1e-9)
        for start, end in self.flares:
            inside &= (log_time < start - 1e-9) | (log_time > end + 1e-9)
        return inside

    def apply(self, points: Points) -> Points:
        """The points to fit."""
        return points[self.covers(points.log_time)]


def flares_of(points: Points, window: Window, scorer: Scorer | None = None) -> tuple[Interval, ...]:
    """The user's, or else those that are found, in log time."""
    if window.flares_s is None:
        return find_flares(points, scorer)
    return tuple((math.log10(max(begin, 1e-9)), math.log10(stop)) for begin, stop in window.flares_s)


def select(points: Points, window: Window, scorers: dict[str, Scorer] | None = None) -> Selection:
    """Find whatever the user has left open. `scorers` stand in for the shipped ones, to test on unseen bursts."""
    scorers = scorers or {}
    first, end = float(points.log_time[0]), min(float(points.log_time[-1]), math.log10(window.end_s or math.inf))
    flares = flares_of(points, window, scorers.get("flares"))

    def starting(after: float, cut: tuple[Interval, ...]) -> Selection:
        open_to = Selection(after, end, cut).apply(points)
        others: Sequence[float] = ()
        if window.start_s is not None:
            after = max(first, math.log10(max(window.start_s, 1e-9)))
        elif len(open_to) >= starts.MIN_POINTS:
            after, others = starts.find_start(open_to, flares, scorers.get("window"))
        return Selection(after, end, flares, window.source, other_starts=tuple(others))

    found = starting(first, flares if window.flares_s else ())
    overlapping = [flare for flare in flares if flare[1] >= found.start and flare[0] <= end]
    if window.flares_s is not None or not overlapping:
        return found
    # The gentlest cure that gives a fair fit: leave broad bumps in, cut every flare, or start after some.
    later, tried = (starting(stop, flares) for _, stop in overlapping), {}
    for choice in chain([_sparing_bumps(points, found, overlapping), found], later):
        tried[choice] = _reduced_chi2(choice.apply(points))
        if tried[choice] <= FAIR_CHI2:
            break
    return min(tried, key=lambda choice: tried[choice])


def _sparing_bumps(points: Points, selection: Selection, overlapping: list[Interval]) -> Selection:
    """Leave in the fit what is too broad to cut: without it, the plateau itself would be gone."""
    inside = points.between(selection.start, selection.end)
    bumps = tuple(
        (begin, stop)
        for begin, stop in overlapping
        if stop - max(begin, selection.start) > MAX_FLARE_DEX
        or 2 * np.sum(inside & points.between(begin, stop)) > inside.sum()
    )
    return replace(selection, flares=tuple(flare for flare in selection.flares if flare not in bumps), bumps=bumps)


def _reduced_chi2(points: Points) -> float:
    """Infinite if too few points are left to judge by."""
    if len(points) <= starts.MIN_POINTS:
        return math.inf
    trials = np.arange(points.log_time[0], points.log_time[-1] + 0.05, 0.05)
    return float(profile(WILLINGALE, points, trials)[0].min()) / (len(points) - 3)
