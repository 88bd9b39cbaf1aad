"""The highest point of a smooth, vectorised density."""

from collections.abc import Callable

import numpy as np

from grb_assets.arrays import Floats

_STEP_SIGMAS = 0.05


def maximise(log_density: Callable[[Floats], Floats], guess: Floats, covariance: Floats) -> tuple[Floats, float]:
    """The best parameters, and the log density there. `covariance` need only be roughly that of the answer."""
    from scipy.optimize import minimize

    factor, size = np.linalg.cholesky(covariance), len(guess)
    offsets = _STEP_SIGMAS * np.vstack([np.zeros(size), np.eye(size), -np.eye(size)])

    def cost(place: Floats) -> tuple[float, Floats]:
        values = -log_density(guess + (place + offsets) @ factor.T)
        return values[0], (values[1 : size + 1] - values[size + 1 :]) / (2 * _STEP_SIGMAS)

    best = minimize(cost, np.zeros(size), jac=True, method="BFGS", options={"gtol": 0.01})
    return guess + factor @ best.x, -float(best.fun)
