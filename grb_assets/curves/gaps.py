"""Hiding stretches of a curve, and scoring what a method puts in their place."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import Floats, Mask
from grb_assets.curves.light_curve import Points

WIDTH_DEX = (0.3, 0.8)
MIN_HIDDEN = 3
MIN_BESIDE = 3
_erf = np.vectorize(math.erf)


def hide_stretch(
    points: Points, rng: np.random.Generator, widths: tuple[float, float] = WIDTH_DEX, least: int = MIN_HIDDEN
) -> Mask | None:
    """A random stretch of `least` or more points, with `MIN_BESIDE` left on each side; None if none is found."""
    time = points.log_time
    if len(time) < least + 2 * MIN_BESIDE:
        return None
    width = rng.uniform(*widths, size=12)
    start = time[MIN_BESIDE - 1] + rng.random(12) * (time[-MIN_BESIDE] - time[MIN_BESIDE - 1] - width)
    first, stop = np.searchsorted(time, start), np.searchsorted(time, start + width)
    fits = np.flatnonzero((stop - first >= least) & (first >= MIN_BESIDE) & (stop <= len(time) - MIN_BESIDE))
    if not len(fits):
        return None
    hidden = np.zeros(len(time), bool)
    hidden[first[fits[0]] : stop[fits[0]]] = True
    return hidden


def crps(miss: Floats, sigma: Floats) -> Floats:
    """The continuous ranked probability score of a Gaussian forecast."""
    z = miss / sigma
    return sigma * (z * _erf(z / 2**0.5) + (2 / np.pi) ** 0.5 * np.exp(-z * z / 2) - np.pi**-0.5)


def score_gap(hidden: Points, log_flux: Floats, band: Floats) -> Floats:
    """One gap's excess, squared miss, CRPS and cover at 68% and 95%, for a prediction at the hidden times."""
    miss, sigma = hidden.log_flux - log_flux, np.hypot(band, hidden.log_err)
    each = miss**2 - hidden.log_err**2, miss**2, crps(miss, sigma), abs(miss) < sigma, abs(miss) < 1.96 * sigma
    return np.mean(each, axis=1)


@dataclass(frozen=True)
class Score:
    """Over many gaps, each of the same weight."""

    n_gaps: int
    median_excess: float
    mse: float
    crps: float
    cover_68: float
    cover_95: float

    @classmethod
    def of(cls, gaps: Sequence[Floats]) -> "Score":
        """From the results of `score_gap`."""
        table = np.array(gaps)
        return cls(len(table), float(np.median(table[:, 0])), *table[:, 1:].mean(axis=0).tolist())
