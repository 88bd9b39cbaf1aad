"""The posterior of a plateau model, without a sampler.

Given the break, a model is linear in its other parameters, which are integrated exactly. The break, the size of the
wiggles, the component of alpha's prior and the start of the window are summed over, so no mode is missed.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np

from grb_assets.arrays import Floats, Ints
from grb_assets.curves.light_curve import Points
from grb_assets.curves.plateau import least_squares
from grb_assets.curves.plateau.cells import Cells
from grb_assets.curves.plateau.models import Model
from grb_assets.curves.plateau.priors import LEVEL_SIGMA_DEX, Normal, Prior
from grb_assets.curves.plateau.wiggles import Whitening
from grb_assets.inference.annealing import spread_evenly

_STEP_DEX = 0.05
_BEYOND_DEX = np.array([0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.1, 1.5, 2, 3])
"""Edges of the trial breaks after the last detection."""
_MOST_IN_ONE_TRIAL = 0.25
_DRAWS_FOR_LIMITS = 4000


@dataclass(frozen=True)
class Windows:
    """Cells, and the starts that their window may have."""

    cells: Cells
    noise: Whitening
    first_cell: Ints
    """Of each start."""
    chance: Floats

    @property
    def start(self) -> Floats:
        """Log times."""
        return self.cells.log_time[self.first_cell]

    @cached_property
    def level(self) -> float:
        """Is taken off the log fluxes."""
        return float(self.cells.log_flux.mean())


@dataclass(frozen=True)
class Scan:
    """A model's likelihood at trial breaks, each of which stands for an interval of log Ta."""

    model: Model
    windows: Windows
    log_ta: Floats
    width_dex: Floats

    @classmethod
    def of(cls, model: Model, windows: Windows) -> "Scan":
        """Over all of the curve, and well past its end."""
        first, last = windows.cells.log_time[[0, -1]]
        edges = np.append(np.arange(last, first - 0.2 - _STEP_DEX, -_STEP_DEX)[::-1], last + _BEYOND_DEX)
        return cls(model, windows, (edges[1:] + edges[:-1]) / 2, np.diff(edges))

    @cached_property
    def products(self) -> dict[tuple[int, int], Floats]:
        """Of the columns: the level, any further shape, alpha's shape, and the data."""
        cells = self.windows.cells
        of_alpha, *further = self.model.shapes(cells.log_time - self.log_ta[:, None])
        if len(cells.wide.cell):
            of_alpha[:, cells.wide.cell] += self._averaging()
        columns = [np.ones((1, len(cells))), *further, of_alpha, (cells.log_flux - self.windows.level)[None]]
        return self.windows.noise.products(columns, self.windows.first_cell)

    def _averaging(self) -> Floats:
        """What wide bins add to alpha's shape, at each break's least-squares slopes."""
        cells = self.windows.cells
        rough = Points(cells.log_time, cells.log_flux, np.sqrt(cells.variance + 0.05**2), cells.variance)
        slopes = least_squares.profile(self.model, rough, self.log_ta)[1][:, 1:].clip(0, 6)
        slopes[:, 0] = slopes[:, 0].clip(min=0.5)
        values = np.column_stack([self.log_ta, 0 * self.log_ta, slopes])
        return cells.averaging(lambda log_time: self.model.curves(values, log_time)) / slopes[:, :1]

    def finer(self, chance: Floats) -> "Scan":
        """With the likely intervals cut in five, and without those that have no chance."""
        is_likely = np.convolve(chance > 0.01, np.ones(3), "same") > 0
        parts = np.where(is_likely, 5, chance > 1e-9)
        width = np.repeat(self.width_dex / np.maximum(parts, 1), parts)
        place = np.arange(parts.sum()) - np.repeat(np.cumsum(parts) - parts, parts)
        log_ta = np.repeat(self.log_ta - self.width_dex / 2, parts) + (place + 0.5) * width
        return Scan(self.model, self.windows, log_ta, width)


class Posterior:
    """A mixture of normal distributions. Its axes are alpha's components, the amplitudes, the breaks and the starts."""

    def __init__(self, scan: Scan, prior: Prior) -> None:
        self.scan, self.prior, windows = scan, prior, scan.windows
        products = dict(scan.products)
        data = max(products)[0]
        log_weight = windows.noise.log_weight(windows.first_cell)
        # Each step integrates one parameter out, and keeps its distribution given the later ones.
        self._steps: list[tuple[Floats, list[Floats]]] = []
        mixture = Normal(*np.array(prior.alpha).T[..., None, None, None])
        for k, law in enumerate([Normal(0, LEVEL_SIGMA_DEX), *[prior.other] * (data - 2), mixture]):
            precision = products[k, k] + law.sigma**-2
            row = [products[k, j] for j in range(k + 1, data)] + [products[k, data] + law.mean / law.sigma**2]
            products[data, data] = products[data, data] + (law.mean / law.sigma) ** 2
            for i, j in combinations_with_replacement(range(len(row)), 2):
                products[k + 1 + i, k + 1 + j] = products[k + 1 + i, k + 1 + j] - row[i] * row[j] / precision
            log_weight = log_weight + np.log(law.share / law.sigma) - 0.5 * np.log(precision)
            self._steps.append((precision, row))
        log_weight = log_weight - 0.5 * products[data, data]
        if len(scan.log_ta) > 1:
            of_break = prior.log_density(scan.log_ta[:, None], windows.start) - prior.log_total(windows.start)
            log_weight += of_break + np.log(scan.width_dex)[:, None]
        highest = log_weight.max(axis=(0, 1, 2))
        weight = np.exp((log_weight - highest).clip(min=-60))
        total = weight.sum(axis=(0, 1, 2))
        self._weight = weight * (windows.chance / total)
        self._log_evidence_of_detections = highest + np.log(total)

    def resolved(self) -> "Posterior":
        """The same on trial breaks that are fine enough for its intervals."""
        posterior = self
        for _ in range(4):
            chance = posterior._weight.sum(axis=(0, 1, 3))
            if chance.max() < _MOST_IN_ONE_TRIAL:
                break
            posterior = Posterior(posterior.scan.finer(chance), self.prior)
        return posterior

    @cached_property
    def log_evidence(self) -> Floats:
        """For each start, up to a constant that all models share."""
        if not len(self.scan.windows.cells.limit_log_time):
            return self._log_evidence_of_detections
        return self._log_evidence_of_detections + np.log(self._mean_of_limits)

    @cached_property
    def _tried_on_limits(self) -> tuple[Floats, Ints, Floats]:
        """Draws of log Ta, their starts, and their likelihoods."""
        values, start = self._draws_for_detections(_DRAWS_FOR_LIMITS, np.random.default_rng(0))
        return values[:, 0], start, self._of_limits(values)

    def _mean_by_start(self, values: Floats) -> Floats:
        start, n_starts = self._tried_on_limits[1], len(self.scan.windows.start)
        return np.bincount(start, values, n_starts) / np.bincount(start, minlength=n_starts)

    @cached_property
    def _mean_of_limits(self) -> Floats:
        return self._mean_by_start(self._tried_on_limits[2])

    def chance_after(self, log_time: float) -> Floats:
        """For each start, the chance that Ta is later."""
        if len(self.scan.windows.cells.limit_log_time):
            log_ta, _, likelihood = self._tried_on_limits
            return self._mean_by_start(likelihood * (log_ta > log_time)) / self._mean_of_limits
        share_later = ((self.scan.log_ta - log_time) / self.scan.width_dex + 0.5).clip(0, 1)
        return share_later @ self._weight.sum(axis=(0, 1)) / self.scan.windows.chance

    def _of_limits(self, values: Floats) -> Floats:
        return self.scan.windows.cells.limits_likelihood(lambda log_time: self.scan.model.curves(values, log_time))

    def draws(self, count: int, rng: np.random.Generator) -> Floats:
        """Shape (count, parameters). They are spread evenly over the mixture, and so in order of log Ta's interval."""
        if not len(self.scan.windows.cells.limit_log_time):
            return self._draws_for_detections(count, rng)[0]
        values, start = self._draws_for_detections(max(4 * count, _DRAWS_FOR_LIMITS), rng)
        return values[spread_evenly(self._of_limits(values) / self._mean_of_limits[start], count, rng)]

    def _draws_for_detections(self, count: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
        """Parameters, and the start that each belongs to."""
        by_break = np.moveaxis(self._weight, 2, 0)
        trial, *others = np.unravel_index(spread_evenly(by_break.ravel(), count, rng), by_break.shape)
        place = (*others[:2], trial, others[2])

        def at_draws(values: Floats) -> Floats:
            return np.broadcast_to(values, self._weight.shape)[place]

        # Pairs of opposite sign keep the mean of the draws close to the true one.
        noise = np.repeat(rng.standard_normal((len(self._steps), (count + 1) // 2)), 2, axis=1)[:, :count]
        noise[:, 1::2] *= -1
        linear: list[Floats] = []
        for (precision, row), deviate in zip(self._steps[::-1], noise, strict=True):
            pull = at_draws(row[-1]) - sum(at_draws(each) * value for each, value in zip(row, linear, strict=False))
            own_precision = at_draws(precision)
            linear.insert(0, pull / own_precision + deviate / np.sqrt(own_precision))
        level, *further, alpha = linear
        log_ta = self.scan.log_ta[trial] + self.scan.width_dex[trial] * rng.uniform(-0.5, 0.5, count)
        # Within an interval the curve stays where it is, so log Fa follows it.
        slope = alpha * self.scan.model.slopes(np.zeros(1))[0]
        log_fa = level + self.scan.windows.level + slope * (log_ta - self.scan.log_ta[trial])
        return np.column_stack([log_ta, log_fa, alpha, *further]), others[2]
