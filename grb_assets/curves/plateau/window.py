"""Which points of a curve belong to the plateau and the decay after it."""

import math
from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import Mask
from grb_assets.curves.light_curve import Points
from grb_assets.errors import InputError

Interval = tuple[float, float]


@dataclass(frozen=True)
class Window:
    """What a user says of a fit's window, in seconds. Whatever is None is found automatically."""

    start_s: float | None = None
    end_s: float | None = None
    flares_s: tuple[Interval, ...] | None = None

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
            return cls(float(start or 0), float(end or math.inf), ())
        except ValueError as error:
            raise InputError(f"expected the window auto, all or START:END in seconds, got {text!r}") from error

    @property
    def source(self) -> str:
        """`auto`, `all` or `user`."""
        return "auto" if self == Window() else "all" if self == EVERYTHING else "user"

    def describe(self) -> str:
        """For the manifest."""
        return f"{self.start_s}:{self.end_s} less {self.flares_s}" if self.source == "user" else self.source


EVERYTHING = Window(0, math.inf, ())


@dataclass(frozen=True)
class Selection:
    """A window as found, in log time."""

    start: float
    end: float
    flares: tuple[Interval, ...] = ()
    source: str = "auto"

    def covers(self, points: Points) -> Mask:
        """Which points lie in the window and outside the flares."""
        # The margin absorbs the rounding of log times that were stored as seconds.
        inside = points.between(self.start - 1e-9, self.end + 1e-9)
        for start, end in self.flares:
            inside &= ~points.between(start - 1e-9, end + 1e-9)
        return inside

    def apply(self, points: Points) -> Points:
        """The points to fit."""
        return points[self.covers(points)]


def select(points: Points, window: Window) -> Selection:
    """Start after the early steep decay, unless the user has said otherwise."""
    start = points.log_time[0]
    early = points[points.log_time < 3.5]
    if window.start_s is not None:
        start = max(start, np.log10(max(window.start_s, 1e-9)))
    elif len(early):
        start = early.log_time[np.argmin(early.log_flux + early.log_time)]
    end = min(points.log_time[-1], np.log10(window.end_s or math.inf))
    flares = tuple((math.log10(max(a, 1e-9)), math.log10(b)) for a, b in window.flares_s or ())
    return Selection(float(start), float(end), flares, window.source)
