"""A light curve as measured, and its detections in log-log space."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Self

import numpy as np

from grb_assets.arrays import LN10, Floats, Ints, Mask, Strings, generator
from grb_assets.errors import NoResultError

Quantity = Literal["flux", "count_rate", "flux_density", "relative_flux"]
XRT_BAND = "0.3-10keV"
CGS_FLUX = "erg / (s cm2)"
AB_ZERO_POINT_MJY = 3.631e6
_LOG_ERR_RANGE = (1e-4, 10.0)
"""Keeps the weights of absurd error bars within floating-point range of each other."""


@dataclass(frozen=True)
class Points:
    """Detections in order of time. All arrays have shape (n,); logarithms are base 10."""

    log_time: Floats
    log_flux: Floats
    log_err: Floats
    width_s: Floats
    """Full width of each time bin; 0 where it is unknown."""

    def __len__(self) -> int:
        return len(self.log_time)

    def __getitem__(self, rows: Mask | Ints | slice) -> Self:
        return type(self)(self.log_time[rows], self.log_flux[rows], self.log_err[rows], self.width_s[rows])

    def between(self, start: float, end: float) -> Mask:
        """Which points have a log time from `start` to `end`, both included."""
        return (self.log_time >= start) & (self.log_time <= end)

    def merged(self, other: Self) -> Self:
        """These points and `other`, in order of time."""
        both = type(self)(*(np.concatenate([getattr(self, f.name), getattr(other, f.name)]) for f in fields(self)))
        return both[np.argsort(both.log_time, kind="stable")]

    def at_distinct_times(self) -> Self:
        """Points that share a time, replaced by their weighted mean."""
        log_time, first, group = np.unique(self.log_time, return_index=True, return_inverse=True)
        weight = np.bincount(group, self.log_err**-2)
        log_flux = np.bincount(group, self.log_flux * self.log_err**-2) / weight
        return type(self)(log_time, log_flux, weight**-0.5, self.width_s[first])

    def generator(self, seed: int, purpose: str) -> np.random.Generator:
        """A stream of this curve's own. With one stream for all, a sample's noise would never average out."""
        return generator(seed, f"{purpose} {len(self)} {self.log_time[0]:.4f} {self.log_time[-1]:.4f}")

    def require(self, count: int, purpose: str) -> None:
        """Raise `NoResultError` unless there are detections at `count` or more distinct times."""
        found = len(self) and 1 + np.count_nonzero(np.diff(self.log_time))
        if found < count:
            raise NoResultError(f"{purpose} needs detections at {count} or more times, got {found}")


@dataclass(frozen=True)
class LightCurve:
    """One band of one burst, in order of time. Arrays have shape (n,); errors are positive and 1 sigma."""

    time_s: Floats
    time_err_lo: Floats
    time_err_hi: Floats
    flux: Floats
    flux_err_lo: Floats
    flux_err_hi: Floats
    is_upper_limit: Mask
    mode: Strings
    band: str = XRT_BAND
    quantity: Quantity = "flux"
    unit: str = CGS_FLUX
    flux_scale: str = "unknown"
    """How counts became flux: `xrt`, `burst-analyser`, `simulated` or `unknown`."""
    name: str | None = None
    dropped: dict[str, int] = field(default_factory=dict)
    """Rows of the source that are not here, counted by reason."""

    def chosen(self, rows: Mask) -> Self:
        """The curve with only some of its rows."""
        arrays: dict[str, Any] = {name: v[rows] for name, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **arrays)

    def detections(self) -> Points:
        """The points that are not upper limits, with symmetrised errors in dex."""
        log_err = ((self.flux_err_lo + self.flux_err_hi) / (2 * LN10 * self.flux)).clip(*_LOG_ERR_RANGE)
        points = Points(np.log10(self.time_s), np.log10(self.flux), log_err, self.time_err_lo + self.time_err_hi)
        return points[~self.is_upper_limit]
