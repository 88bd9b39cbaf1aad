"""What every reconstruction method takes and gives."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from grb_assets.arrays import LN10, Floats, Ints, Mask
from grb_assets.curves.light_curve import Points
from grb_assets.errors import InputError

STEP_DEX = 0.02
MIN_GAP_DEX = 0.1
"""Neighbouring detections further apart than this enclose a gap."""


@dataclass(frozen=True)
class SymlogBatches:
    """A method's input rows, as `ln(F / F_min) + 1`. Arrays have shape (n,)."""

    batch: Ints
    log_time: Floats
    symlog_flux: Floats
    is_observed: Mask
    log_flux_min: float
    extras: dict[str, Floats] = field(default_factory=dict)
    """Further columns that only this method reads."""

    @classmethod
    def of(cls, points: Points) -> "SymlogBatches":
        """The detections themselves, as one batch."""
        floor, count = float(points.log_flux.min()), len(points)
        return cls(np.zeros(count, int), points.log_time, symlog(points.log_flux, floor), np.ones(count, bool), floor)

    def to_log_flux(self, symlog_flux: Floats) -> Floats:
        """Undo `symlog`."""
        return (symlog_flux - 1) / LN10 + self.log_flux_min


def symlog(log_flux: Floats, log_flux_min: float) -> Floats:
    """`ln(F / F_min) + 1` (Sourav et al. 2023, section 2.1)."""
    return (log_flux - log_flux_min) * LN10 + 1


@dataclass(frozen=True)
class Reconstruction:
    """A curve from the first to the last detection. Arrays have shape (n,)."""

    time_s: Floats
    log_flux: Floats
    log_flux_err: Floats
    """1-sigma uncertainty of the underlying curve, without a new measurement's noise."""
    in_gap: Mask
    correlation_dex: Floats
    """The span of log time over which errors stay correlated, which `draws` uses."""

    @classmethod
    def on_grid(cls, points: Points, log_time: Floats, log_flux: Floats, log_flux_err: Floats) -> "Reconstruction":
        """Attach to a method's mean and band what follows from the cadence of `points`."""
        after = np.searchsorted(points.log_time, log_time).clip(1, len(points) - 1)
        spacing = points.log_time[after] - points.log_time[after - 1]
        in_gap = spacing > MIN_GAP_DEX
        in_gap[[0, -1]] = False
        return cls(10**log_time, log_flux, log_flux_err, in_gap, np.maximum(_CORRELATION * spacing, _MIN_CORRELATION))

    def at(self, log_time: ArrayLike | None = None, *, time_s: ArrayLike | None = None) -> tuple[Floats, Floats]:
        """The log flux and its error at `time_s` seconds, or at their log, `log_time`. NaN outside the curve.

        `time_s` may carry an astropy unit of time.
        """
        if (log_time is None) == (time_s is None):
            raise InputError("expected either time_s= in seconds, or log_time=")
        if getattr(time_s, "unit", None) is not None:
            from astropy.units import Quantity

            time_s = Quantity(time_s).to_value("s")
        with np.errstate(divide="ignore", invalid="ignore"):
            asked = np.asarray(log_time, float) if time_s is None else np.log10(np.asarray(time_s, float))
        if time_s is None and np.any(asked > _LATEST_LOG_TIME):
            raise InputError(f"expected the log of a time, got {np.nanmax(asked):g}; give seconds as at(time_s=...)")
        grid = np.log10(self.time_s)
        outside = np.where((asked >= grid[0] - 1e-9) & (asked <= grid[-1] + 1e-9), 0, np.nan)
        return np.interp(asked, grid, self.log_flux) + outside, np.interp(asked, grid, self.log_flux_err) + outside

    def correlation(self) -> Floats:
        """Between the epochs' errors, shape (n, n).

        It is Matern-3/2 in a time that is stretched by `correlation_dex`, so a gap moves as a whole and apart from the
        next.
        """
        rate = 1 / self.correlation_dex
        stretched = np.r_[0, np.cumsum(np.diff(np.log10(self.time_s)) * (rate[1:] + rate[:-1]) / 2)]
        lag = np.sqrt(3) * np.abs(stretched[:, None] - stretched)
        return (1 + lag) * np.exp(-lag)

    def draws(self, count: int, rng: np.random.Generator) -> Floats:
        """Joint draws of the log flux, shape (count, n). Each epoch is Gaussian with the curve's mean and band."""
        size = len(self.time_s)
        factor = np.linalg.cholesky(self.correlation() + 1e-9 * np.eye(size))
        return self.log_flux + self.log_flux_err * (rng.standard_normal((count, size)) @ factor.T)


_LATEST_LOG_TIME = 12
_CORRELATION = 0.5
_MIN_CORRELATION = 0.05


def time_grid(points: Points) -> Floats:
    """Log times from the first to the last detection, at most `STEP_DEX` apart."""
    first, last = points.log_time[[0, -1]]
    return np.linspace(first, last, int((last - first) / (0.999 * STEP_DEX)) + 2)
