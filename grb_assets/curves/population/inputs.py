"""What the network sees: a curve binned to cells of 0.05 dex, and features that do not depend on the flux unit."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpbsv

from grb_assets.arrays import Floats, Ints
from grb_assets.curves.light_curve import Points
from grb_assets.curves.reconstruction import SymlogBatches, symlog

CELL_DEX = 0.05
MARGIN = 2
"""Empty cells before the first detection and after the last."""
FEATURES = 27
_STIFFNESS = ((15.0, 150.0), (2e3, 100.0), (2e5, 100.0))
"""Penalties on second and first differences, for smoothers that follow flares, breaks and the trend."""
SMOOTHERS = len(_STIFFNESS)
_CELL_NOISE = 0.02


def cell_of(log_time: Floats) -> Ints:
    """The row of `to_cells` that holds each of a curve's times."""
    cell = np.floor(log_time / CELL_DEX).astype(int)
    return cell - cell[0]


def to_cells(points: Points) -> SymlogBatches:
    """One row a cell, with the weighted mean of its detections, or an interpolation if it has none."""
    cell, first = cell_of(points.log_time), np.floor(points.log_time[0] / CELL_DEX)
    weights, count = points.log_err**-2, np.bincount(cell)
    weight, observed = np.bincount(cell, weights), count > 0

    def mean(values: Floats) -> Floats:
        return np.bincount(cell, weights * values) / np.where(observed, weight, 1)

    log_flux = mean(points.log_flux)
    log_time = np.where(observed, mean(points.log_time), (first + np.arange(len(count)) + 0.5) * CELL_DEX)
    extras = {
        "weight": weight,
        "count": count.astype(float),
        "scatter": mean((points.log_flux - log_flux[cell]) ** 2) * weight / np.maximum(count - 1, 1),
        "width": mean(points.width_s / 10**points.log_time),
    }
    floor = float(points.log_flux.min())
    filled = symlog(np.interp(log_time, log_time[observed], log_flux[observed]), floor)
    return SymlogBatches(np.zeros(len(count), int), log_time, filled, observed, floor, extras)


@dataclass(frozen=True)
class Inputs:
    """A sequence of n cells."""

    log_time: Floats
    """Cell centres."""
    features: Floats
    """Shape (n, FEATURES)."""
    smoothed: Floats
    """log(F / F_min) by each smoother, shape (n, SMOOTHERS). The network mixes and corrects these."""


def to_inputs(cells: SymlogBatches, after: int = MARGIN) -> Inputs:
    """Features of `cells`, with `after` empty cells at the end."""
    size = MARGIN + len(cells.batch) + after
    rows = np.flatnonzero(cells.is_observed)
    x, at = cells.log_time[rows], MARGIN + rows
    y = cells.to_log_flux(cells.symlog_flux[rows]) - cells.log_flux_min
    weight, count, scatter, width = (cells.extras[name][rows] for name in ("weight", "count", "scatter", "width"))
    # The middle of a cell's possible times, since rounding could put its mean just outside it.
    first = np.round(np.mean(cells.log_time / CELL_DEX - 0.5 - np.arange(len(cells.batch))))
    centres = (first - MARGIN + np.arange(size) + 0.5) * CELL_DEX

    trust = 1 / (1 / weight + _CELL_NOISE**2)
    smoothed = _smooth((x - centres[0]) / CELL_DEX, y, trust, size)
    residuals = np.array([y - np.interp(x, centres, curve) for curve in smoothed])
    has_width = width > 0
    log_width = np.log10(np.where(has_width, width, 1))

    features = np.zeros((FEATURES, size), np.float32)
    features[0, at] = 1
    features[1, at] = np.log10(weight) / 2 - 1
    features[2, at] = np.log10(count)
    features[3, at] = np.log1p(scatter) / 2
    features[4, at] = (x - centres[at]) / CELL_DEX
    features[5, at] = has_width
    features[6, at] = has_width * (log_width / 2 + 0.5)
    features[7, at] = has_width * (np.log10(weight / count) - log_width - x) / 2  # the count rate
    features[8:11, at] = np.arcsinh(residuals / 0.1)
    features[11, at] = np.arcsinh(residuals[1] * np.sqrt(trust))
    slopes = np.diff(smoothed, axis=1) / CELL_DEX
    features[12:15, 1:] = np.arcsinh(slopes + 1)
    features[15:17] = np.arcsinh((smoothed[1:] - smoothed[0]) / 0.1)
    features[17] = (centres - 4) / 1.5
    level = smoothed[0] + centres
    features[18] = level - level[at].mean()
    features[19] = (smoothed[0] - y.max()) / 2 + 1
    following = np.searchsorted(x, centres).clip(1, len(x) - 1)
    left, right = centres - x[following - 1], x[following] - centres
    features[20:22] = np.sqrt(np.abs([left, right])) * 2
    features[22] = left / (left + right + 1e-3)
    features[23] = np.arcsinh((y[following] - y[following - 1]) / np.maximum(left + right, CELL_DEX) + 1)
    features[24:26] = np.tanh([centres - x[0], x[-1] - centres])
    features[26] = 1
    features[12:, : MARGIN - 1] = features[12:, at[-1] + 2 :] = 0
    return Inputs(centres, features.T.clip(-6, 6), smoothed.T)


def _smooth(position: Floats, y: Floats, weight: Floats, size: int) -> Floats:
    """Penalised least squares on the cell centres, about a decay as 1 / t. Shape (SMOOTHERS, size)."""
    node = position.astype(int)
    upper = position - node
    lower, y = 1 - upper, y + CELL_DEX * position
    data = np.zeros((3, size))
    data[0] = np.bincount(node, weight * lower**2, size) + np.bincount(node + 1, weight * upper**2, size)
    data[1] = np.bincount(node, weight * lower * upper, size)
    pull = np.bincount(node, weight * lower * y, size) + np.bincount(node + 1, weight * upper * y, size)

    second, first = np.repeat([[[6.0], [-4.0], [1.0]], [[2.0], [-1.0], [0.0]]], size, axis=2)
    second[0, [0, 1, -2, -1]], second[1, [0, -2]], first[0, [0, -1]] = (1, 5, 5, 1), -2, 1
    solved = [dpbsv(data + bend * second + stretch * first, pull, lower=1)[1] for bend, stretch in _STIFFNESS]
    return np.array(solved) - CELL_DEX * np.arange(size)
