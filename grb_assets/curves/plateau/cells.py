"""A curve as the posterior sees it: detections merged into cells of log time, and upper limits."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from grb_assets.arrays import LN10, Floats, Ints, Mask
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau.window import Selection

CELL_DEX = 0.04
_WIDE_BIN_DEX = 0.1
"""Over a narrower bin, a power law's mean is its value at the centre to 0.003 dex."""
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(4)
_LIMIT_WIDTH_DEX = 0.145
"""The error of a flux that is just detected at 3 sigma."""
_LIMITS_ARE_WRONG = 1e-3
"""The chance that the model does not reach as far as the limits, as after a jet break."""
_MOST_LIMITS = 30

LogFlux = Callable[[Floats], Floats]
"""Some curves, shape (m, n), at log times of shape (n,)."""


@dataclass(frozen=True)
class WideBins:
    """The cells over which a model must be averaged. Each has a row of nodes."""

    cell: Ints
    log_time: Floats
    weight: Floats
    is_by_counts: Mask
    """Whether the weights are the nodes' shares of the photons, and not of the exposure."""


@dataclass(frozen=True)
class Cells:
    """In order of time. Arrays have shape (n,), and those of limits (n_limits,)."""

    log_time: Floats
    log_flux: Floats
    variance: Floats
    last_log_time: Floats
    """Of each cell's last detection."""
    wide: WideBins
    limit_log_time: Floats
    limit_log_flux: Floats

    def __len__(self) -> int:
        return len(self.log_time)

    @property
    def last_seen(self) -> float:
        """The log time of the last detection, or of a later limit that lies under it."""
        return float(np.max(self.limit_log_time[self.limit_log_flux < self.log_flux[-1]], initial=self.log_time[-1]))

    def averaging(self, log_flux: LogFlux) -> Floats:
        """What the mean over each wide bin adds to curves' values at its centre, in dex. Shape (m, n_wide)."""
        wide = self.wide
        at_nodes = log_flux(wide.log_time.ravel()).reshape(-1, *wide.log_time.shape)
        excess = (at_nodes - log_flux(self.log_time[wide.cell])[..., None]).clip(-5, 5)
        # Exposure is photons over flux, so a mean by shares of the photons is a harmonic one.
        power = np.where(wide.is_by_counts, -1, 1)
        return power * np.log10(np.sum(wide.weight * 10 ** (power[:, None] * excess), axis=-1))

    def limits_likelihood(self, log_flux: LogFlux) -> Floats:
        """For each curve, the chance that nothing is detected where the limits are. Shape (m,)."""
        margin = (self.limit_log_flux - log_flux(self.limit_log_time)) / _LIMIT_WIDTH_DEX
        is_missed = 0.5 + 0.5 * np.tanh(0.85 * margin)  # The normal distribution function, to 0.01.
        return _LIMITS_ARE_WRONG + (1 - _LIMITS_ARE_WRONG) * is_missed.prod(axis=-1)


def in_selection(curve: LightCurve, selection: Selection) -> Cells:
    """The rows from the earliest start that the window may have. There must be a detection among them."""
    edges = np.unique([selection.start, *selection.other_starts])
    is_inside = replace(selection, start=edges[0]).covers(np.log10(curve.time_s))
    fitted = is_inside[~curve.is_upper_limit]
    limits = is_inside & curve.is_upper_limit & (np.log10(curve.time_s) >= edges[-1])
    points = curve.detections()[fitted]
    number = np.floor(points.log_time / CELL_DEX) + np.searchsorted(edges - 1e-9, points.log_time)
    first = np.flatnonzero(np.diff(number, prepend=-np.inf))
    last, weight = np.append(first[1:], len(points)) - 1, points.log_err**-2
    total, *sums = np.add.reduceat([weight, weight * points.log_time, weight * points.log_flux], first, axis=1)

    alone = np.flatnonzero(first == last)
    rows = np.flatnonzero(~curve.is_upper_limit)[fitted][first[alone]]
    # The deepest limits, for a decay as 1 / t.
    deepest = np.flatnonzero(limits)[np.argsort((curve.flux * curve.time_s)[limits])[:_MOST_LIMITS]]
    return Cells(
        log_time=sums[0] / total,
        log_flux=sums[1] / total,
        variance=1 / total,
        last_log_time=points.log_time[last],
        wide=_wide_bins(alone, curve.time_s[rows], curve.time_err_lo[rows], curve.time_err_hi[rows]),
        limit_log_time=np.log10(curve.time_s[deepest]),
        limit_log_flux=np.log10(curve.flux[deepest]),
    )


def _wide_bins(cell: Ints, time_s: Floats, before_s: Floats, after_s: Floats) -> WideBins:
    """A bin whose time is its middle was exposed evenly. Swift's time is its photons' mean, and its exposure patchy."""
    start, end = np.log10(np.maximum(time_s - before_s, time_s / 30)), np.log10(time_s + after_s)
    is_wide = (end - start > _WIDE_BIN_DEX) & (before_s > 0) & (after_s > 0)
    cell, time_s, start, end = cell[is_wide], time_s[is_wide], start[is_wide], end[is_wide]
    is_by_counts = (abs(before_s - after_s) > 0.01 * after_s)[is_wide]
    log_time = (start + end)[:, None] / 2 + (end - start)[:, None] / 2 * _NODES
    ratio = 10**log_time / time_s[:, None]

    # Weights go as t^tilt. Newton's method finds the tilt at which the photons' mean time is the bin's.
    tilt = np.ones((len(cell), 1))
    for _ in range(5):
        weight = _NODE_WEIGHTS * ratio**tilt
        weight /= weight.sum(axis=1, keepdims=True)
        mean = np.sum(weight * ratio, axis=1, keepdims=True)
        slope = LN10 * np.sum(weight * (ratio - mean) * log_time, axis=1, keepdims=True)
        step = (np.log(mean) * mean / (slope + 1e-12)).clip(-10, 10)
        tilt = np.where(is_by_counts[:, None], tilt - step, 1)
    return WideBins(cell, log_time, weight, is_by_counts)
