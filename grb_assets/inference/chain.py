"""A Markov chain, and whether it can be trusted."""

from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import Floats

AUTOCORRELATION_TIMES = 50
EFFECTIVE_SAMPLES = 2000
MAX_R_HAT = 1.05
_MOST_MISSED = 0.05


@dataclass(frozen=True)
class Chain:
    """Draws after the warm-up."""

    names: tuple[str, ...]
    draws: Floats
    """Shape (steps, walkers, p)."""
    log_density: Floats
    autocorrelation: Floats
    """Each parameter's integrated autocorrelation time, in steps."""
    lower: Floats
    upper: Floats
    r_hat: Floats
    """Of each parameter, between the chain's halves and an independent start from the whole prior."""
    share_missed: float
    """Of that start's draws, the share that lies where the chain never went."""

    def __getitem__(self, name: str) -> Floats:
        return self.draws[..., self.names.index(name)].ravel()

    @property
    def effective_samples(self) -> Floats:
        """For each parameter."""
        return self.log_density.size / self.autocorrelation

    @property
    def converged(self) -> bool:
        """Whether it is long enough, and an independent start agrees with it."""
        return bool(self.is_long_enough and self.r_hat.max() < MAX_R_HAT and self.share_missed < _MOST_MISSED)

    @property
    def is_long_enough(self) -> bool:
        """Whether the chain is longer than 50 autocorrelation times, with 2,000 effective samples."""
        is_long = len(self.draws) > AUTOCORRELATION_TIMES * self.autocorrelation.max()
        return bool(is_long and self.effective_samples.min() >= EFFECTIVE_SAMPLES)

    def is_at_bound(self, name: str) -> bool:
        """Whether over 5% of the draws lie within a quarter of a standard deviation of one prior bound."""
        draws, index = self[name], self.names.index(name)
        return any(np.mean(abs(draws - end[index]) < draws.std() / 4) > 0.05 for end in (self.lower, self.upper))
