"""Where the plateau starts. Every possible start gets a Willingale fit at once, and a score for how it looks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import Floats, Ints
from grb_assets.curves.light_curve import Points
from grb_assets.curves.plateau.flares import Interval
from grb_assets.curves.plateau.models import WILLINGALE
from grb_assets.curves.plateau.scorer import Features, Scorer, shipped

MIN_POINTS = 4
N_PLAUSIBLE = 5
_CELL_DEX = 0.04
_AGREEMENT_DEX = 0.2


@dataclass(frozen=True)
class Starts:
    """Candidate windows, each running to the last point. Arrays have shape (n,)."""

    log_time: Floats
    log_ta: Floats
    features: Features


@dataclass(frozen=True)
class _Cells:
    """A curve in cells of `_CELL_DEX`, each a possible start. Arrays have shape (n,)."""

    log_time: Floats
    log_flux: Floats
    """Relative to the first point."""
    weight: Floats
    count: Ints
    first_point: Ints

    @property
    def level(self) -> Floats:
        """log(F t), which rises along a plateau and falls in a steep decay."""
        return self.log_flux + self.log_time


@dataclass(frozen=True)
class _Fits:
    """The best Willingale fit from each cell onward. Arrays have shape (n,)."""

    log_ta: Floats
    log_ta_err: Floats
    alpha: Floats
    reduced_chi2: Floats
    chi2_gain: Floats
    """Over one power law."""
    residuals: Floats
    """Shape (n, n): a row is a start, and a column a cell."""


def find_start(points: Points, flares: Sequence[Interval], scorer: Scorer | None = None) -> tuple[float, list[float]]:
    """The best start, and `N_PLAUSIBLE` equally probable ones, as log times.

    The best is the one whose Ta the most probable starts agree with, and of those the most probable.
    """
    found = candidates(points, flares)
    score = (scorer or shipped("window")).log_odds(found.features)
    chance = np.exp(score - score.max())
    support = np.exp(-0.5 * ((found.log_ta[:, None] - found.log_ta) / _AGREEMENT_DEX) ** 2) @ chance
    quantiles = np.searchsorted(np.cumsum(chance), (np.arange(N_PLAUSIBLE) + 0.5) / N_PLAUSIBLE * chance.sum())
    return float(found.log_time[np.argmax(np.log(support + 1e-300) + 0.05 * score)]), found.log_time[quantiles].tolist()


def candidates(points: Points, flares: Sequence[Interval]) -> Starts:
    """One for each cell of `_CELL_DEX` that has enough points from it on. Needs `MIN_POINTS` in all."""
    cells = _to_cells(points)
    fits = _fit_every_start(cells)
    in_flare = np.zeros(len(cells.log_time))
    for start, end in flares:
        in_flare[(cells.log_time >= start) & (cells.log_time <= end)] = 1
    features = _of_fit(cells, fits) | _of_place(cells) | _of_surroundings(cells, fits)
    features["in_flare"] = in_flare
    features["weight_in_flares"] = _onward(in_flare * cells.weight) / _onward(cells.weight)

    usable = _onward(cells.count) >= MIN_POINTS
    return Starts(
        log_time=points.log_time[cells.first_point][usable],
        log_ta=fits.log_ta[usable],
        features={name: values[usable].clip(-5, 5) for name, values in features.items()},
    )


def _to_cells(points: Points) -> _Cells:
    _, first, count = np.unique((points.log_time / _CELL_DEX).astype(int), return_index=True, return_counts=True)
    weight, log_flux = points.log_err**-2, points.log_flux - points.log_flux[0]
    sums = np.add.reduceat([weight, weight * points.log_time, weight * log_flux], first, axis=1)
    return _Cells(sums[1] / sums[0], sums[2] / sums[0], weight=sums[0], count=count, first_point=first)


def _onward(values: np.ndarray) -> Floats:
    """Sums from each cell to the last."""
    return np.cumsum(values[..., ::-1], axis=-1)[..., ::-1]


def _fit_every_start(cells: _Cells) -> _Fits:
    """Running sums give the regression on the model's shape for every trial Ta (rows) and start (columns)."""
    weight, log_flux, starts = cells.weight, cells.log_flux, np.arange(len(cells.weight))
    trials = np.arange(cells.log_time[0] - 0.03, cells.log_time[-1] + 0.3, 0.03)
    shape = WILLINGALE.shapes(cells.log_time - trials[:, None])[0]
    total = _onward(weight)
    mean_flux, mean_shape = _onward(weight * log_flux) / total, _onward(weight * shape) / total
    spread = _onward(weight * shape**2) - total * mean_shape**2
    pull = _onward(weight * shape * log_flux) - total * mean_shape * mean_flux
    alphas = pull / (spread.clip(min=0) + 1e-6)
    chi2s = (_onward(weight * log_flux * log_flux) - total * mean_flux**2 - alphas * pull).clip(min=0)

    best = chi2s.argmin(axis=0)
    chi2, log_ta, alpha = chi2s[best, starts], trials[best], alphas[best, starts]
    reduced_chi2 = (chi2 + 1) / np.maximum(len(starts) - starts - 2, 1)
    likelihood = np.exp(-(chi2s - chi2) / (2 * np.maximum(reduced_chi2, 1)))
    return _Fits(
        log_ta=log_ta,
        log_ta_err=np.sqrt(np.sum(likelihood * (trials[:, None] - log_ta) ** 2, axis=0) / likelihood.sum(axis=0)),
        alpha=alpha,
        reduced_chi2=reduced_chi2,
        chi2_gain=chi2s[0] - chi2,
        residuals=log_flux - mean_flux[:, None] - alpha[:, None] * (shape[best] - mean_shape[best, starts][:, None]),
    )


def _of_fit(cells: _Cells, fits: _Fits) -> Features:
    """How good and how typical each start's fit is."""
    return {
        "log_reduced_chi2": np.log(fits.reduced_chi2),
        "log_chi2_past_fair": np.maximum(np.log(fits.reduced_chi2) - 1.5, 0),
        "gain_over_power_law": np.log1p(fits.chi2_gain / fits.reduced_chi2) / 2,
        "log_ta": fits.log_ta - 3.5,
        "log_ta_err": np.log10(fits.log_ta_err + 0.02) + 1,
        "alpha": np.arcsinh(fits.alpha - 1.2),
        "plateau_dex": np.tanh(fits.log_ta - cells.log_time),
        "has_plateau": np.tanh(3 * (fits.log_ta - cells.log_time)),
        "decay_dex": np.tanh(cells.log_time[-1] - fits.log_ta),
    }


def _of_place(cells: _Cells) -> Features:
    """Where in the curve each start lies."""
    log_time, level, starts = cells.log_time, cells.level, np.arange(len(cells.log_time))
    level_in_first_day = np.where(log_time < 5, level, 9)
    return {
        "log_time": log_time - 3,
        "dex_since_first": np.tanh(log_time - log_time[0]),
        "is_first": (starts == 0).astype(float),
        "log_cells_kept": np.log10(len(starts) - starts),
        "log_share_kept": np.log10(_onward(cells.count) / cells.count.sum()),
        "gap_before": np.tanh(3 * np.diff(log_time, prepend=log_time[0])),
        "gap_after": np.tanh(3 * np.diff(log_time, append=log_time[-1])),
        "level_under_later_peak": np.tanh(np.maximum.accumulate(level[::-1])[::-1] - level),
        "level_over_earlier_dip": np.tanh(level - np.minimum.accumulate(level)),
        "level_over_later_dip": np.tanh(level - np.minimum.accumulate(level_in_first_day[::-1])[::-1]),
    }


def _of_surroundings(cells: _Cells, fits: _Fits) -> Features:
    """How the cells around each start lie about its fit. In each matrix a row is a start, and a column a cell."""
    starts = np.arange(len(cells.log_time))
    offset_dex, offset_cells = cells.log_time - cells.log_time[:, None], starts - starts[:, None]
    inside, before = offset_cells >= 0, offset_cells < 0
    trust = 1 / (1 / cells.weight + 0.03**2)
    features = {}
    for where, near in {
        "at_start": offset_cells == 0,
        "of_previous": offset_cells == -1,
        "of_next": offset_cells == 1,
        "just_inside": inside & (offset_dex < 0.3),
        "just_before": before & ((offset_dex > -0.3) | (offset_cells > -3)),
    }.items():
        weight = near @ trust + 1e-9
        miss_dex = np.where(near, fits.residuals, 0) @ trust / weight
        features[f"miss_dex_{where}"] = np.arcsinh(miss_dex / 0.1) / 2
        features[f"miss_sigmas_{where}"] = np.arcsinh(miss_dex * np.sqrt(weight) / 2)
    for where, near in {
        "just_inside": inside & ((offset_dex < 0.3) | (offset_cells < 2)),
        "well_inside": inside & (offset_dex < 0.8),
        "just_before": (offset_cells <= 0) & ((offset_dex > -0.3) | (offset_cells > -2)),
    }.items():
        middle_dex = np.where(near, offset_dex, 0) @ trust / (near @ trust)
        centred = np.where(near, offset_dex - middle_dex[:, None], 0)
        features[f"slope_{where}"] = np.arcsinh((centred * cells.level) @ trust / (centred**2 @ trust + 1))
    misses_sigma = fits.residuals * np.sqrt(trust)
    features["worst_excess_inside"] = np.arcsinh(np.where(inside, misses_sigma, 0).max(axis=1) / 3)
    features["worst_deficit_before"] = np.arcsinh(np.where(before, -misses_sigma, 0).max(axis=1) / 3)
    return features
