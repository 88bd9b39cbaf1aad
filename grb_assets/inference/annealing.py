"""Sequential Monte Carlo: particles go from the prior to the posterior in steps, which gives the evidence too."""

from collections.abc import Callable

import numpy as np

from grb_assets.arrays import Floats, Ints

LogDensity = Callable[[Floats], Floats]
"""Takes particles of shape (n, parameters), and gives shape (n,)."""

_KEPT_SHARE = 0.5
"""The effective share of the particles that a step leaves."""
_JUMP_SHARE = 0.1
"""Of the moves, those that are long enough to go from one mode to another."""


def spread_evenly(weight: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Indices in proportion to `weight`, in order, by systematic resampling."""
    total = np.cumsum(weight)
    return np.searchsorted(total, (np.arange(count) + rng.random()) * (total[-1] / count)).clip(max=len(weight) - 1)


def anneal(
    particles: Floats, log_prior: LogDensity, log_likelihood: LogDensity, rng: np.random.Generator, moves: int = 12
) -> tuple[Floats, float]:
    """From draws of `log_prior`, as many of the posterior, and the natural log of the evidence."""
    count, size = particles.shape
    of_prior, of_data = log_prior(particles), log_likelihood(particles)
    power = log_evidence = 0.0
    while power < 1:
        step = _longest_step(of_data, 1 - power)
        weight = np.exp(step * (of_data - of_data.max()))
        log_evidence += step * of_data.max() + np.log(weight.mean())
        power = 1 if step == 1 - power else power + step
        chosen = spread_evenly(weight, count, rng)
        particles, of_prior, of_data = particles[chosen], of_prior[chosen], of_data[chosen]
        for _ in range(moves):  # Differential evolution (ter Braak 2006), at several scales.
            scale = np.where(
                rng.random(count) < _JUMP_SHARE, 1, 2.4 / np.sqrt(2 * size) * 10 ** rng.uniform(-1, 0, count)
            )
            trial = particles + scale[:, None] * (rng.permutation(particles) - rng.permutation(particles))
            new_prior, new_data = log_prior(trial), log_likelihood(trial)
            is_taken = np.log(rng.random(count)) < new_prior - of_prior + power * (new_data - of_data)
            particles[is_taken], of_prior[is_taken], of_data[is_taken] = (
                trial[is_taken],
                new_prior[is_taken],
                new_data[is_taken],
            )
    return particles, float(log_evidence)


def _longest_step(log_likelihood: Floats, remaining: float) -> float:
    """In the likelihood's power."""
    step = remaining
    while True:
        weight = np.exp(step * (log_likelihood - log_likelihood.max()))
        if weight.sum() ** 2 >= _KEPT_SHARE * len(weight) * np.sum(weight**2):
            return step
        step *= 0.8
