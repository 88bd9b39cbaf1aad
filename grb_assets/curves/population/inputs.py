"""What the network sees: a curve binned to cells of 0.05 dex, and features that do not depend on the flux unit."""

from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import Floats, Ints
from grb_assets.curves.light_curve import Points
from grb_assets.curves.reconstruction import SymlogBatches, symlog

CELL_DEX = 0.05
MARGIN = 2
"""Empty cells before the first detection and after the last."""
_STIFFNESS = {"loose": (15.0, 150.0), "medium": (2e3, 100.0), "stiff": (2e5, 100.0)}
"""Penalties on second and first differences, for smoothers that follow flares, breaks and the trend."""
SMOOTHERS = len(_STIFFNESS)
_OF_DETECTIONS = (
    "is_observed", "log_weight", "log_count", "scatter", "place_in_cell", "has_width", "log_width", "log_count_rate",
    "loose_residual", "medium_residual", "stiff_residual", "medium_residual_sigmas",
)  # fmt: skip
"""Features that are 0 in a cell with no detection."""
_OF_CURVE = (
    "loose_slope", "medium_slope", "stiff_slope", "medium_less_loose", "stiff_less_loose", "log_time", "level",
    "dex_under_brightest", "dex_since_data", "dex_until_data", "place_in_gap", "slope_across_gap", "dex_since_first",
    "dex_to_last", "is_in_curve",
)  # fmt: skip
"""Features of every cell, up to one past each end of the curve."""
FEATURES = (*_OF_DETECTIONS, *_OF_CURVE)
"""The network's inputs, in order. Weights files name theirs, and are refused if they differ."""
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
    """Shape (n, len(FEATURES))."""
    smoothed: Floats
    """log(F / F_min) by each smoother, shape (n, SMOOTHERS). The network mixes and corrects these."""


def to_inputs(cells: SymlogBatches, after: int = MARGIN) -> Inputs:
    """Features of `cells`, with `after` empty cells at the end."""
    size = MARGIN + len(cells.batch) + after
    rows = np.flatnonzero(cells.is_observed)
    observed = MARGIN + rows
    log_time = cells.log_time[rows]
    log_flux = cells.to_log_flux(cells.symlog_flux[rows]) - cells.log_flux_min
    weight, count, scatter, width = (cells.extras[name][rows] for name in ("weight", "count", "scatter", "width"))
    # The middle of a cell's possible times, since rounding could put its mean just outside it.
    first = np.round(np.mean(cells.log_time / CELL_DEX - 0.5 - np.arange(len(cells.batch))))
    centres = (first - MARGIN + np.arange(size) + 0.5) * CELL_DEX

    trust = 1 / (1 / weight + _CELL_NOISE**2)
    smoothed = _smooth((log_time - centres[0]) / CELL_DEX, log_flux, trust, size)
    curves = dict(zip(_STIFFNESS, smoothed, strict=True))
    residuals = {name: log_flux - np.interp(log_time, centres, curve) for name, curve in curves.items()}
    has_width = width > 0
    log_width = np.log10(np.where(has_width, width, 1))
    of_detections = {
        "is_observed": 1,
        "log_weight": np.log10(weight) / 2 - 1,
        "log_count": np.log10(count),
        "scatter": np.log1p(scatter) / 2,
        "place_in_cell": (log_time - centres[observed]) / CELL_DEX,
        "has_width": has_width,
        "log_width": np.where(has_width, log_width / 2 + 0.5, 0),
        "log_count_rate": np.where(has_width, (np.log10(weight / count) - log_width - log_time) / 2, 0),
        **{f"{name}_residual": np.arcsinh(residual / 0.1) for name, residual in residuals.items()},
        "medium_residual_sigmas": np.arcsinh(residuals["medium"] * np.sqrt(trust)),
    }

    slopes = np.diff(smoothed, axis=1, prepend=smoothed[:, :1]) / CELL_DEX
    level = curves["loose"] + centres  # log(F t)
    following = np.searchsorted(log_time, centres).clip(1, len(log_time) - 1)
    since_dex, until_dex = centres - log_time[following - 1], log_time[following] - centres
    change_across_gap = log_flux[following] - log_flux[following - 1]
    of_curve = {
        **{f"{name}_slope": np.arcsinh(slope + 1) for name, slope in zip(curves, slopes, strict=True)},
        "medium_less_loose": np.arcsinh((curves["medium"] - curves["loose"]) / 0.1),
        "stiff_less_loose": np.arcsinh((curves["stiff"] - curves["loose"]) / 0.1),
        "log_time": (centres - 4) / 1.5,
        "level": level - level[observed].mean(),
        "dex_under_brightest": (curves["loose"] - log_flux.max()) / 2 + 1,
        "dex_since_data": np.sqrt(np.abs(since_dex)) * 2,
        "dex_until_data": np.sqrt(np.abs(until_dex)) * 2,
        "place_in_gap": since_dex / (since_dex + until_dex + 1e-3),
        "slope_across_gap": np.arcsinh(change_across_gap / np.maximum(since_dex + until_dex, CELL_DEX) + 1),
        "dex_since_first": np.tanh(centres - log_time[0]),
        "dex_to_last": np.tanh(log_time[-1] - centres),
        "is_in_curve": np.ones(size),
    }

    features = np.zeros((len(FEATURES), size), np.float32)
    in_curve = slice(MARGIN - 1, observed[-1] + 2)
    for row, name in enumerate(FEATURES):
        if name in of_detections:
            features[row, observed] = of_detections[name]
        else:
            features[row, in_curve] = of_curve[name][in_curve]
    return Inputs(centres, features.T.clip(-6, 6), smoothed.T)


def _smooth(position: Floats, y: Floats, weight: Floats, size: int) -> Floats:
    """Penalised least squares on the cell centres, about a decay as 1 / t. Shape (SMOOTHERS, size)."""
    from scipy.linalg.lapack import dpbsv

    node = position.astype(int)
    upper = position - node
    lower, y = 1 - upper, y + CELL_DEX * position
    data = np.zeros((3, size))
    data[0] = np.bincount(node, weight * lower**2, size) + np.bincount(node + 1, weight * upper**2, size)
    data[1] = np.bincount(node, weight * lower * upper, size)
    pull = np.bincount(node, weight * lower * y, size) + np.bincount(node + 1, weight * upper * y, size)

    bending, stretching = np.repeat([[[6.0], [-4.0], [1.0]], [[2.0], [-1.0], [0.0]]], size, axis=2)
    # Both penalties are banded matrices, stored by diagonals, with fewer terms at the ends.
    bending[0, [0, 1, -2, -1]] = 1, 5, 5, 1
    bending[1, [0, -2]] = -2
    stretching[0, [0, -1]] = 1
    solved = [
        dpbsv(data + bend * bending + stretch * stretching, pull, lower=1)[1] for bend, stretch in _STIFFNESS.values()
    ]
    return np.array(solved) - CELL_DEX * np.arange(size)
