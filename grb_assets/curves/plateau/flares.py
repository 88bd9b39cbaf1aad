"""Flares: peaks that stand out from their surroundings as those of the XRT live catalogue do."""

from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import Floats, Ints, Mask
from grb_assets.curves.light_curve import Points
from grb_assets.curves.plateau.scorer import Features, Scorer, shipped

Interval = tuple[float, float]

_SCALES = ((0.07, 0.005, 0.06), (0.035, 0.015, 0.15))
"""Points merge into blocks until these have this error, within this least and greatest width in dex."""
_SYSTEMATIC_DEX = 0.01
_REACH_DEX = {"near": 0.15, "far": 0.6}
"""How far from a peak its feet are looked for."""
_NEIGHBOURS = 40
_THRESHOLD = -0.3
"""In log odds. The scorer is fitted on a soft maximum over peaks, which lies a little above the highest one."""


@dataclass(frozen=True)
class Peaks:
    """Every block, seen as the peak of a flare from `start` to `end`. Arrays are log times of shape (n,)."""

    log_time: Floats
    start: Floats
    end: Floats
    features: Features


@dataclass(frozen=True)
class _Neighbours:
    """The blocks around each peak.

    Axis 0 is the side, before or after; axis 1 the peak; axis 2 its neighbours, nearest first.
    """

    block: Ints
    exists: Mask
    span_dex: Floats
    drop_dex: Floats
    """How far the neighbour's log flux lies under the peak's."""
    drop_err: Floats

    def within(self, reach_dex: float) -> Mask:
        """The nearest neighbour, and all that lie within reach."""
        return self.exists & ((self.span_dex < reach_dex) | (np.arange(_NEIGHBOURS) == 0))


def find_flares(points: Points, scorer: Scorer | None = None) -> tuple[Interval, ...]:
    """Each flare's first and last log time. Flares that overlap are joined."""
    found = peaks(points)
    is_flare = (scorer or shipped("flares")).log_odds(found.features) > _THRESHOLD
    flares: list[Interval] = []
    for start, end in sorted(zip(found.start[is_flare].tolist(), found.end[is_flare].tolist(), strict=True)):
        if flares and start <= flares[-1][1]:
            earlier_start, earlier_end = flares.pop()
            start, end = earlier_start, max(earlier_end, end)
        flares.append((start, end))
    return tuple(flares)


def peaks(points: Points) -> Peaks:
    """Candidates at a fine and a coarse scale."""
    fine, coarse = _at_scale(points, 0), _at_scale(points, 1)
    return Peaks(
        log_time=np.concatenate([fine.log_time, coarse.log_time]),
        start=np.concatenate([fine.start, coarse.start]),
        end=np.concatenate([fine.end, coarse.end]),
        features={name: np.concatenate([fine.features[name], coarse.features[name]]) for name in fine.features},
    )


def _at_scale(points: Points, scale: int) -> Peaks:
    edges = _block_edges(points, *_SCALES[scale])
    weight = points.log_err**-2
    sums = np.add.reduceat([weight, weight * points.log_time, weight * points.log_flux], edges[:-1], axis=1)
    log_time, log_flux = sums[1:] / sums[0]
    variance = 1 / sums[0] + _SYSTEMATIC_DEX**2
    count = len(log_time)
    rows = np.arange(count)

    unclipped = rows[:, None] + np.array([-1, 1])[:, None, None] * np.arange(1, _NEIGHBOURS + 1)
    block = unclipped.clip(0, count - 1)
    around = _Neighbours(
        block=block,
        exists=block == unclipped,
        span_dex=abs(log_time[block] - log_time[:, None]) + 1e-3,
        drop_dex=log_flux[:, None] - log_flux[block],
        drop_err=np.sqrt(variance[block] + variance[:, None]),
    )
    features = {
        "log_time": log_time / 2 - 1.5,
        "dex_since_first": np.tanh(3 * (log_time - log_time[0])),
        "log_error": np.log10(variance) / 2 + 1,
        "is_coarse": np.full(count, float(scale)),
        "is_first": (rows == 0).astype(float),
        "log_blocks": np.full(count, np.log10(count) - 1.5),
        "dex_to_next": np.tanh(3 * around.span_dex[1, :, 0]),
        "dex_to_last": np.tanh(log_time[-1] - log_time),
        "dex_under_brightest": np.tanh(log_flux.max() - log_flux),
    }
    for reach, reach_dex in _REACH_DEX.items():
        features |= {f"{reach}_{name}": values for name, values in _prominence(around, variance, reach_dex).items()}

    foot_before, foot_after = _feet(around)
    first_point = edges[np.minimum(foot_before + 1, rows)]
    last_point = edges[np.maximum(foot_after, rows + 1)] - 1
    return Peaks(log_time, points.log_time[first_point], points.log_time[last_point], features)


def _prominence(around: _Neighbours, variance: Floats, reach_dex: float) -> Features:
    """How each peak stands out from the blocks within reach, on its rise and on its fall."""
    near = around.within(reach_dex)
    heights_sigma = np.sort(np.where(near, around.drop_dex / around.drop_err, -3), axis=2)
    slopes = np.where(near, (around.drop_dex - 1.5 * around.drop_err) / around.span_dex, -10)
    steepest = np.arange(2)[:, None], np.arange(len(variance)), slopes.argmax(axis=2)

    # The excess is the height over the chord between the steepest neighbour on each side.
    share = around.span_dex[steepest][::-1] / around.span_dex[steepest].sum(axis=0)
    has_both_sides = near.any(axis=2).all(axis=0)
    excess_dex = np.where(has_both_sides, np.sum(share * around.drop_dex[steepest], axis=0), 0)
    excess_err = np.sqrt(variance + np.sum(share**2 * variance[around.block[steepest]], axis=0))
    return {
        "rise_sigmas": np.arcsinh(heights_sigma[0, :, -1] / 3),
        "fall_sigmas": np.arcsinh(heights_sigma[1, :, -1] / 3),
        "second_rise_sigmas": np.arcsinh(heights_sigma[0, :, -2] / 3),
        "second_fall_sigmas": np.arcsinh(heights_sigma[1, :, -2] / 3),
        "rise_slope": np.arcsinh(slopes[steepest][0] / 3),
        "fall_slope": np.arcsinh(slopes[steepest][1] / 3),
        "excess_dex": np.arcsinh(excess_dex / 0.1),
        "excess_sigmas": np.arcsinh(excess_dex / excess_err / 3),
    }


def _feet(around: _Neighbours) -> Ints:
    """The blocks (2, n) between which each flare runs: the nearest that are as low as any, given a typical decay."""
    tilted = around.drop_dex + around.span_dex * [[[0.5]], [[-1.5]]]
    depth = np.where(around.within(_REACH_DEX["far"]), tilted, -np.inf)
    is_foot = depth > depth.max(axis=2, keepdims=True) - around.drop_err
    return np.take_along_axis(around.block, is_foot.argmax(axis=2)[..., None], axis=2)[..., 0]


def _block_edges(points: Points, error_dex: float, least_dex: float, most_dex: float) -> Ints:
    """The first point of each block, and then the number of points."""
    log_time, total_weight = points.log_time, np.r_[0, np.cumsum(points.log_err**-2)]
    precise_enough = np.searchsorted(total_weight, total_weight[:-1] + error_dex**-2)
    wide_enough = np.searchsorted(log_time, log_time + least_dex)
    too_wide = np.searchsorted(log_time, log_time + most_dex)
    block_end = np.minimum(np.maximum(precise_enough, wide_enough), too_wide).tolist()
    edges = [0]
    while edges[-1] < len(log_time):
        edges.append(block_end[edges[-1]])
    return np.array(edges)
