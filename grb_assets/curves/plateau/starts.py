"""Where the plateau starts. Every possible start gets a Willingale fit at once, and a score for how it looks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import Floats, Weights
from grb_assets.curves.light_curve import Points
from grb_assets.curves.plateau import scorer
from grb_assets.curves.plateau.flares import Interval
from grb_assets.curves.plateau.models import WILLINGALE

MIN_POINTS = 4
_CELL_DEX = 0.04
_AGREEMENT_DEX = 0.2


@dataclass(frozen=True)
class Starts:
    """Candidate windows, each running to the last point. Arrays have shape (n,), the features (n, k)."""

    log_time: Floats
    log_ta: Floats
    features: Floats


def find_start(points: Points, flares: Sequence[Interval], weights: Weights | None = None) -> float:
    """The start whose Ta the most probable starts agree with. Of those that give the same Ta, the most probable."""
    found = candidates(points, flares)
    score = scorer.score(weights or scorer.shipped("window"), found.features)
    chance = np.exp(score - score.max())
    support = np.exp(-0.5 * ((found.log_ta[:, None] - found.log_ta) / _AGREEMENT_DEX) ** 2) @ chance
    return float(found.log_time[np.argmax(np.log(support + 1e-300) + 0.05 * score)])


def candidates(points: Points, flares: Sequence[Interval]) -> Starts:
    """One for each cell of `_CELL_DEX` that has enough points from it on. Needs `MIN_POINTS` in all."""
    _, first, count = np.unique((points.log_time / _CELL_DEX).astype(int), return_index=True, return_counts=True)
    weight, flux = points.log_err**-2, points.log_flux - points.log_flux[0]
    w, x, y = np.add.reduceat([weight, weight * points.log_time, weight * flux], first, axis=1)
    x, y, cells = x / w, y / w, np.arange(len(w))

    def onward(values: np.ndarray) -> Floats:
        return np.cumsum(values[..., ::-1], axis=-1)[..., ::-1]

    # Sums from each cell onward give the regression on the model's shape for every start and trial Ta.
    trials = np.arange(x[0] - 0.03, x[-1] + 0.3, 0.03)
    shape = WILLINGALE.shapes(x - trials[:, None])[0]
    total, mean_y, mean_shape = onward(w), onward(w * y) / onward(w), onward(w * shape) / onward(w)
    spread, pull = onward(w * shape**2) - total * mean_shape**2, onward(w * shape * y) - total * mean_shape * mean_y
    alpha = pull / (spread.clip(min=0) + 1e-6)
    surface = (onward(w * y * y) - total * mean_y**2 - alpha * pull).clip(min=0)
    best = surface.argmin(axis=0)
    chi2, log_ta, alpha = surface[best, cells], trials[best], alpha[best, cells]
    reduced = (chi2 + 1) / np.maximum(len(w) - cells - 2, 1)
    likelihood = np.exp(-(surface - chi2) / (2 * np.maximum(reduced, 1)))
    ta_err = np.sqrt(np.sum(likelihood * (trials[:, None] - log_ta) ** 2, axis=0) / likelihood.sum(axis=0))

    # From here on a row is a start, and a column a cell.
    residual = y - mean_y[:, None] - alpha[:, None] * (shape[best] - mean_shape[best, cells][:, None])
    offset, index = x - x[:, None], cells - cells[:, None]
    trust = 1 / (1 / w + 0.03**2)
    columns = [np.log(reduced), np.log1p((surface[0] - chi2) / reduced) / 2, np.log10(ta_err + 0.02) + 1]
    columns += [np.arcsinh(alpha - 1.2), np.tanh(log_ta - x), np.tanh(3 * (log_ta - x)), np.tanh(x[-1] - log_ta)]
    columns += [x - 3, np.tanh(x - x[0]), cells == 0, np.log10(len(w) - cells), np.log10(onward(count) / count.sum())]
    columns += [np.tanh(3 * np.diff(x, prepend=x[0])), np.tanh(3 * np.diff(x, append=x[-1])), log_ta - 3.5]
    level = y + x
    columns += [
        np.tanh(np.maximum.accumulate(level[::-1])[::-1] - level),
        np.tanh(level - np.minimum.accumulate(level)),
    ]
    columns += [np.tanh(level - np.minimum.accumulate(np.where(x < 5, level, 9)[::-1])[::-1])]
    after, before = index >= 0, index < 0
    for near in (
        index == 0,
        index == -1,
        index == 1,
        after & (offset < 0.3),
        before & ((offset > -0.3) | (index > -3)),
    ):
        mass = near @ trust + 1e-9
        mean = (near * residual) @ trust / mass
        columns += [np.arcsinh(mean / 0.1) / 2, np.arcsinh(mean * np.sqrt(mass) / 2)]
    for near in (
        after & ((offset < 0.3) | (index < 2)),
        after & (offset < 0.8),
        (index <= 0) & ((offset > -0.3) | (index > -2)),
    ):
        mass = near @ trust
        centred = near * (offset - ((near * offset) @ trust / mass)[:, None])
        columns.append(np.arcsinh((centred * level) @ trust / (centred**2 @ trust + 1)))
    columns.append(np.arcsinh(np.max(after * residual * np.sqrt(trust), axis=1) / 3))
    columns.append(np.arcsinh(np.max(-1 * before * residual * np.sqrt(trust), axis=1) / 3))

    in_flare = np.any([np.zeros(len(x), bool), *((x >= start) & (x <= end) for start, end in flares)], axis=0)
    columns += [in_flare, onward(in_flare * w) / total, np.maximum(np.log(reduced) - 1.5, 0)]

    usable = onward(count) >= MIN_POINTS
    return Starts(points.log_time[first][usable], log_ta[usable], np.column_stack(columns)[usable].clip(-5, 5))
