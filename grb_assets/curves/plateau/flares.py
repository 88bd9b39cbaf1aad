"""Flares: peaks that stand out from their surroundings as those of the XRT live catalogue do."""

from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import Floats, Ints, Weights
from grb_assets.curves.light_curve import Points
from grb_assets.curves.plateau import scorer

Interval = tuple[float, float]

_SCALES = ((0.07, 0.005, 0.06), (0.035, 0.015, 0.15))
"""Points merge into blocks until these have this error, within this least and greatest width in dex."""
_SYSTEMATIC_DEX = 0.01
_REACH_DEX = (0.15, 0.6)
_NEIGHBOURS = 40
_THRESHOLD = -0.3
"""In log odds. The scorer is fitted on a soft maximum over peaks, which lies a little above the highest one."""


@dataclass(frozen=True)
class Peaks:
    """Every block, seen as the peak of a flare. Arrays have shape (n,), the features (n, k)."""

    log_time: Floats
    start: Floats
    end: Floats
    features: Floats


def find_flares(points: Points, weights: Weights | None = None) -> tuple[Interval, ...]:
    """Each flare's first and last log time."""
    found = peaks(points)
    flares: list[Interval] = []
    chosen = scorer.score(weights or scorer.shipped("flares"), found.features) > _THRESHOLD
    for start, end in sorted(zip(found.start[chosen].tolist(), found.end[chosen].tolist(), strict=True)):
        if flares and start <= flares[-1][1]:
            start, end = flares[-1][0], max(flares.pop()[1], end)
        flares.append((start, end))
    return tuple(flares)


def peaks(points: Points) -> Peaks:
    """Candidates at a fine and a coarse scale."""
    both = [_at_scale(points, k) for k in range(len(_SCALES))]
    return Peaks(*(np.concatenate(each) for each in zip(*both, strict=True)))


def _at_scale(points: Points, scale: int) -> tuple[Floats, Floats, Floats, Floats]:
    edges = _block_edges(points, *_SCALES[scale])
    weight = points.log_err**-2
    total, x, y = np.add.reduceat([weight, weight * points.log_time, weight * points.log_flux], edges[:-1], axis=1)
    x, y, variance = x / total, y / total, 1 / total + _SYSTEMATIC_DEX**2
    rows = np.arange(len(x))

    # Axis 0 is the side, before or after; axis 1 the peak; axis 2 its neighbours, nearest first.
    other = rows[:, None] + np.array([-1, 1])[:, None, None] * np.arange(1, _NEIGHBOURS + 1)
    exists = (other >= 0) & (other < len(x))
    other = other.clip(0, len(x) - 1)
    span, drop = abs(x[other] - x[:, None]) + 1e-3, y[:, None] - y[other]
    sigma = np.sqrt(variance[other] + variance[:, None])

    columns = [x / 2 - 1.5, np.tanh(3 * (x - x[0])), np.log10(variance) / 2 + 1, rows * 0 + scale, rows == 0]
    columns += [rows * 0 + np.log10(len(x)) - 1.5, np.tanh(3 * span[1, :, 0]), np.tanh(x[-1] - x), np.tanh(y.max() - y)]
    for reach in _REACH_DEX:
        near = exists & ((span < reach) | (np.arange(_NEIGHBOURS) == 0))
        heights = np.sort(np.where(near, drop / sigma, -3), axis=2)
        steepness = np.where(near, (drop - 1.5 * sigma) / span, -10)
        pick = np.arange(2)[:, None], rows, steepness.argmax(axis=2)
        feet, share = other[pick], span[pick][::-1] / span[pick].sum(axis=0)
        excess = np.sum(share * drop[pick], axis=0) * near.any(axis=2).all(axis=0)
        excess_sigma = np.sqrt(variance + np.sum(share**2 * variance[feet], axis=0))
        columns += [
            *np.arcsinh(heights[..., -1] / 3),
            *np.arcsinh(heights[..., -2] / 3),
            *np.arcsinh(steepness[pick] / 3),
        ]
        columns += [np.arcsinh(excess / 0.1), np.arcsinh(excess / excess_sigma / 3)]

    # A flare runs between the two blocks whose chord it stands furthest above, among the nearest that are as low.
    level = np.where(near, drop + span * [[[0.5]], [[-1.5]]], -np.inf)
    is_foot = level > level.max(axis=2, keepdims=True) - sigma
    feet = other[np.arange(2)[:, None], rows, is_foot.argmax(axis=2)]
    start, end = edges[np.minimum(feet[0] + 1, rows)], edges[np.maximum(feet[1], rows + 1)] - 1
    return x, points.log_time[start], points.log_time[end], np.column_stack(columns)


def _block_edges(points: Points, error: float, least_dex: float, most_dex: float) -> Ints:
    time, total = points.log_time, np.r_[0, np.cumsum(points.log_err**-2)]
    precise = np.maximum(np.searchsorted(total, total[:-1] + error**-2), np.searchsorted(time, time + least_dex))
    following, edges = np.minimum(precise, np.searchsorted(time, time + most_dex)).tolist(), [0]
    while edges[-1] < len(time):
        edges.append(following[edges[-1]])
    return np.array(edges)
