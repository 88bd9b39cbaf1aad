"""Eq. 3 of Mukherjee et al. (2024) in full: the prompt emission and the afterglow, each in Willingale's form.

Their sum is not linear in any parameter, so it is sampled. The points before the plateau's window are taken in first
and those of the window after them. The second step's evidence can then be set beside that of the other models.
"""

from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import LN10, Floats
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau import priors, wiggles
from grb_assets.curves.plateau.cells import Cells, in_selection
from grb_assets.curves.plateau.models import WILLINGALE_RISE
from grb_assets.curves.plateau.window import Selection
from grb_assets.inference.annealing import LogDensity, anneal

_LEAST_PARTICLES = 1000
_PULSES_END = 2.0
"""A log time. What the flare scorer finds before it is the prompt emission itself."""
_RISES = [3, 7]
"""The parameters that are sampled as logarithms."""


@dataclass(frozen=True)
class PromptAndAfterglow:
    """Each rise is t_i / T_i. It is used as a `Model` is, except by least squares."""

    name: str = "two-component"
    parameters: tuple[str, ...] = (
        *WILLINGALE_RISE.parameters,
        *("prompt_log_t", "prompt_log_flux", "prompt_alpha", "prompt_rise"),
    )

    def curves(self, values: Floats, log_time: Floats) -> Floats:
        """The log flux for each row of `values`, shape (len(values), len(log_time))."""
        afterglow, prompt = (LN10 * WILLINGALE_RISE.curves(each, log_time) for each in np.split(values, 2, axis=1))
        return np.logaddexp(afterglow, prompt) / LN10

    def log_flux(self, values: Floats, log_time: Floats) -> Floats:
        """For one set of `values`."""
        return self.curves(values[None], log_time)[0]


TWO_COMPONENTS = PromptAndAfterglow()


def sample(
    curve: LightCurve, selection: Selection, window: Cells, count: int, rng: np.random.Generator
) -> tuple[Floats, float]:
    """Draws of the parameters, and the log evidence of the `window` given all before it."""
    flares = tuple(flare for flare in selection.flares if flare[0] > _PULSES_END)
    early = Selection(-np.inf, selection.start - 1e-6, flares)
    before = in_selection(curve, early) if len(early.apply(curve.detections())) else None
    prior = _Prior(float(window.log_flux.mean()), float((before or window).log_flux.max()))
    particles, known = prior.draws(max(count, _LEAST_PARTICLES), rng), prior.log_density
    if before:
        of_before = _likelihood(before)
        particles = anneal(particles, known, of_before, rng)[0]

        def known(particles: Floats) -> Floats:
            return prior.log_density(particles) + of_before(particles)

    particles, log_evidence = anneal(particles, known, _likelihood(window), rng)
    return _values(rng.permutation(particles)[:count]), log_evidence


def _values(particles: Floats) -> Floats:
    values = particles.copy()
    values[:, _RISES] = 10 ** particles[:, _RISES].clip(-9, 3)
    return values


def _likelihood(cells: Cells) -> LogDensity:
    noise = wiggles.whitening(cells)

    def log_likelihood(particles: Floats) -> Floats:
        def curves(log_time: Floats) -> Floats:
            return TWO_COMPONENTS.curves(_values(particles), log_time).clip(-200, 200)

        misses = cells.log_flux - curves(cells.log_time)
        if len(cells.wide.cell):
            misses[:, cells.wide.cell] -= cells.averaging(curves)
        return noise.log_likelihood(misses) + np.log(cells.limits_likelihood(curves))

    return log_likelihood


@dataclass(frozen=True)
class _Prior:
    """Independent Student's t distributions, with the prompt emission ending before the plateau does."""

    level: float
    peak: float

    @property
    def law(self) -> priors.Normal:
        """Arrays, in the order of the parameters."""
        afterglow = [(3.75, 0.8), (self.level, priors.LEVEL_SIGMA_DEX), (1.25, 0.35), (-2.5, 1)]
        prompt = [(1.7, 0.6), (self.peak, 2), (3, 1.2), (-2, 1)]
        return priors.Normal(*np.transpose(afterglow + prompt))

    def log_density(self, particles: Floats) -> Floats:
        is_ordered = (particles[:, 4] < particles[:, 0]) & (particles[:, 6] > 0)
        return np.where(is_ordered, priors.student(particles, self.law).sum(axis=1), -np.inf)

    def draws(self, count: int, rng: np.random.Generator) -> Floats:
        particles = self.law.mean + self.law.sigma * rng.standard_t(priors.TAILS, (2 * count, 8))
        return particles[np.isfinite(self.log_density(particles))][:count]
