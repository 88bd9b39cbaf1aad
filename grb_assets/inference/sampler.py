"""emcee on vectorised posteriors, run until the chain has converged."""

from dataclasses import dataclass, replace

import emcee
import numpy as np

from grb_assets.arrays import Floats
from grb_assets.errors import InputError
from grb_assets.inference import agreement
from grb_assets.inference.annealing import anneal
from grb_assets.inference.chain import Chain
from grb_assets.inference.posterior import Posterior

WALKERS = 96
_WARM_UP_STEPS = (40, 40, 40)
"""After each round, the proposal is fitted again to the draws so far."""
_TAIL_DEGREES = 6
_FIRST_STEPS = 250
_PARTICLES, _PARTICLES_AGAIN, _MOVES = 200, 1500, 8


def run_chain(posterior: Posterior, rng: np.random.Generator, max_steps: int = 20_000) -> Chain:
    """A chain from the guess, checked against an independent start from the whole prior.

    If the two disagree, the chain has missed a mode, and is run again from where the other went.
    """
    chain = _extended(posterior, *_warmed_up(posterior, rng), rng, max_steps)
    if not chain.is_long_enough and max_steps < _FIRST_STEPS:
        return _named(posterior, chain)
    if not (chain := _checked(chain, _from_prior(posterior, _PARTICLES, rng), rng)).converged:
        found = _from_prior(posterior, _PARTICLES_AGAIN, rng)
        chain = _extended(posterior, rng.permutation(found)[:WALKERS], found, rng, max_steps, has_modes=True)
        chain = _checked(chain, _from_prior(posterior, _PARTICLES_AGAIN, rng), rng)
    return _named(posterior, chain)


def _warmed_up(posterior: Posterior, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Walkers, and the draws that they were taken from."""
    seen = _StudentT(posterior.guess, posterior.guess_covariance).draw(100 * WALKERS, rng)
    density = np.concatenate([posterior(part) for part in np.split(seen, 20)])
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
    return walkers, seen


def _extended(
    posterior: Posterior,
    walkers: Floats,
    seen: Floats,
    rng: np.random.Generator,
    max_steps: int,
    *,
    has_modes: bool = False,
) -> Chain:
    """Until it is long enough, or has reached `max_steps`.

    Most proposals are independent draws from a Student t that is fitted to `seen`, which brings the autocorrelation
    time from about 50 steps to about 3. Differential evolution covers what the t misses, and leaps between modes.
    """
    sampler = _sampler(posterior, seen, 0.2 if has_modes else 0.8, rng, has_modes=has_modes)
    start, steps, unchecked = walkers, min(_FIRST_STEPS, max_steps), np.full(len(posterior.names), np.nan)
    while True:
        start = sampler.run_mcmc(start, steps, skip_initial_state_check=True)
        with np.errstate(invalid="ignore"):  # A walker that has not moved gives NaN.
            times = np.nan_to_num(sampler.get_autocorr_time(tol=0), nan=np.inf).clip(min=1)
        draws, density = sampler.get_chain(), sampler.get_log_prob()
        chain = Chain(posterior.names, draws, density, times, posterior.lower, posterior.upper, unchecked, 0)
        steps = min(sampler.iteration // 2, max_steps - sampler.iteration)
        if chain.is_long_enough or steps <= 0:
            return chain


def _from_prior(posterior: Posterior, count: int, rng: np.random.Generator) -> Floats:
    """Draws that owe nothing to the guess."""
    start = rng.uniform(posterior.lower, posterior.upper, (count, len(posterior.names)))
    return anneal(start, lambda points: np.zeros(len(points)), posterior, rng, moves=_MOVES)[0]


def _checked(chain: Chain, independent: Floats, rng: np.random.Generator) -> Chain:
    halves = (half.reshape(-1, len(chain.names)) for half in np.array_split(chain.draws, 2))
    groups = [
        *(rng.choice(half, len(independent), replace=len(half) < len(independent)) for half in halves),
        independent,
    ]
    missed = agreement.share_beyond(chain.draws.reshape(-1, len(chain.names)), independent)
    return replace(chain, r_hat=agreement.r_hat(np.array(groups)), share_missed=missed)


def _named(posterior: Posterior, chain: Chain) -> Chain:
    return replace(chain, draws=np.array([posterior.to_parameters(step) for step in chain.draws]))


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
    posterior: Posterior, seen: Floats, independent_share: float, rng: np.random.Generator, *, has_modes: bool = False
) -> emcee.EnsembleSampler:
    fitted = _StudentT(seen.mean(axis=0), np.atleast_2d(np.cov(seen.T)))

    def propose(walkers: Floats, _: object) -> tuple[Floats, Floats]:
        proposed = fitted.draw(len(walkers), rng)
        return proposed, fitted.log_density(walkers) - fitted.log_density(proposed)

    moves = [(emcee.moves.MHMove(propose), independent_share), (emcee.moves.DEMove(), 1 - independent_share)]
    moves += [(emcee.moves.DEMove(gamma0=1), 0.5)] if has_modes else []
    sampler = emcee.EnsembleSampler(WALKERS, len(posterior.names), posterior, moves=moves, vectorize=True)
    sampler.random_state = np.random.RandomState(rng.integers(2**32)).get_state()
    return sampler
