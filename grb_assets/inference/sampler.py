"""emcee on vectorised posteriors, run until the chain has converged."""

from dataclasses import dataclass

import emcee
import numpy as np

from grb_assets.arrays import Floats
from grb_assets.errors import InputError
from grb_assets.inference.chain import Chain
from grb_assets.inference.posterior import Posterior

WALKERS = 96
_WARM_UP_STEPS = (40, 40, 40)
"""After each round, the proposal is fitted again to the draws so far."""
_TAIL_DEGREES = 6


def run_chain(posterior: Posterior, rng: np.random.Generator, max_steps: int = 20_000) -> Chain:
    """Warm up, then extend the chain until it has converged or reached `max_steps`.

    Most proposals are independent draws from a Student t fitted during the warm-up, which brings the
    autocorrelation time from about 50 steps to about 3. Differential evolution covers what the t misses.
    """
    seen = _StudentT(posterior.guess, posterior.guess_covariance).draw(100 * WALKERS, rng)
    density = posterior(seen)
    if np.isfinite(density).sum() < WALKERS:
        raise InputError("the sample's best fit lies far outside the priors; check the table's columns and units")
    walkers = seen[rng.permutation(np.flatnonzero(np.isfinite(density)))[:WALKERS]]
    for steps in _WARM_UP_STEPS:
        sampler = _sampler(posterior, walkers, 0.5, rng)
        sampler.run_mcmc(walkers, steps, skip_initial_state_check=True)
        seen = sampler.get_chain(flat=True, discard=steps // 2)
        density = sampler.get_log_prob(flat=True, discard=steps // 2)
        seen = np.unique(seen[density > np.median(density) - 15], axis=0)  # Stragglers would stay stuck.
        walkers = seen[rng.choice(len(seen), WALKERS, replace=len(seen) < WALKERS)]

    sampler, start, steps = _sampler(posterior, seen, 0.8, rng), walkers, min(250, max_steps)
    while True:
        start = sampler.run_mcmc(start, steps, skip_initial_state_check=True)
        with np.errstate(invalid="ignore"):  # A walker that has not moved gives NaN.
            times = np.nan_to_num(sampler.get_autocorr_time(tol=0), nan=np.inf).clip(min=1)
        chain = Chain(
            posterior.names, sampler.get_chain(), sampler.get_log_prob(), times, posterior.lower, posterior.upper
        )
        steps = min(sampler.iteration // 2, max_steps - sampler.iteration)
        if chain.converged or steps <= 0:
            return chain


@dataclass(frozen=True)
class _StudentT:
    mean: Floats
    covariance: Floats

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        normal = rng.standard_normal((count, len(self.mean))) @ np.linalg.cholesky(self.covariance).T
        return self.mean + normal / np.sqrt(rng.chisquare(_TAIL_DEGREES, (count, 1)) / _TAIL_DEGREES)

    def log_density(self, points: Floats) -> Floats:
        offset = (points - self.mean).T
        distance = np.sum(offset * np.linalg.solve(self.covariance, offset), axis=0)
        return -(_TAIL_DEGREES + len(self.mean)) / 2 * np.log1p(distance / _TAIL_DEGREES)


def _sampler(
    posterior: Posterior, seen: Floats, independent_share: float, rng: np.random.Generator
) -> emcee.EnsembleSampler:
    fitted = _StudentT(seen.mean(axis=0), np.atleast_2d(np.cov(seen.T)))

    def propose(walkers: Floats, _: object) -> tuple[Floats, Floats]:
        proposed = fitted.draw(len(walkers), rng)
        return proposed, fitted.log_density(walkers) - fitted.log_density(proposed)

    moves = [(emcee.moves.MHMove(propose), independent_share), (emcee.moves.DEMove(), 1 - independent_share)]
    sampler = emcee.EnsembleSampler(WALKERS, len(posterior.names), posterior, moves=moves, vectorize=True)
    sampler.random_state = np.random.RandomState(rng.integers(2**32)).get_state()
    return sampler
