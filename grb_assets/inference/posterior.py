"""A posterior density, in the form that the sampler takes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import Floats


@dataclass(frozen=True)
class Posterior:
    """A density to sample, inside the box from `lower` to `upper`."""

    names: tuple[str, ...]
    log_density: Callable[[Floats], Floats]
    """Takes (m, p) points inside the box, and gives (m,)."""
    lower: Floats
    upper: Floats
    guess: Floats
    guess_covariance: Floats
    to_parameters: Callable[[Floats], Floats] = np.asarray
    """From the points that are sampled to the named parameters, if the two differ by a shear."""

    def __call__(self, points: Floats) -> Floats:
        inside = np.all((points > self.lower) & (points < self.upper), axis=1)
        values = np.full(len(points), -np.inf)
        if inside.any():
            values[inside] = self.log_density(points[inside])
        return values
