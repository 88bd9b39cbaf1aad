"""`gp`: a Gaussian process in log(D_L / z) against log(1 + z), as a cross-check that shares no code with PyTorch."""

import numpy as np
from scipy.optimize import minimize

from grb_assets.arrays import Floats, Weights
from grb_assets.cosmology.anchors import Anchor

KNOTS = 24
_TREND_VARIANCE = 4.0


def train(anchor: Anchor, members: int, rng: np.random.Generator, device: str) -> Weights:
    """Fit a Matern-5/2 kernel on a linear trend by its marginal likelihood, then draw `members` curves."""
    fit = anchor.on_knots(KNOTS)
    knots = np.log10(1 + fit.z)
    level = np.linalg.lstsq(fit.design.sum(axis=1, keepdims=True), fit.target)[0][0]
    target = fit.target - level * fit.design.sum(axis=1)

    def data_covariance(log_scales: Floats) -> Floats:
        return fit.design @ _kernel(knots, knots, np.exp(log_scales)) @ fit.design.T + np.eye(len(target))

    def cost(log_scales: Floats) -> float:
        covariance = data_covariance(log_scales)
        return target @ np.linalg.solve(covariance, target) + np.linalg.slogdet(covariance)[1]

    best = minimize(cost, np.log([0.1, 0.5]), method="Nelder-Mead", bounds=np.log([(1e-3, 3), (0.05, 3)])).x
    # Matheron's rule: a prior draw, moved by the regression of its misfit to the data, is a posterior draw.
    grid = np.union1d(knots, np.linspace(0, 1.5, 151))
    values, vectors = np.linalg.eigh(_kernel(grid, grid, np.exp(best)))
    prior = rng.standard_normal((members, len(grid))) @ (vectors * np.sqrt(values.clip(min=0))).T
    misfit = target - prior[:, np.isin(grid, knots)] @ fit.design.T - rng.standard_normal((members, len(target)))
    moves = np.linalg.solve(data_covariance(best), misfit.T).T @ fit.design @ _kernel(knots, grid, np.exp(best))
    return {"grid": grid, "curves": level + prior + moves}


def realisations(weights: Weights, z: Floats) -> Floats:
    """log D_L in cm, shape (members, len(z))."""
    return np.log10(z) + np.array([np.interp(np.log10(1 + z), weights["grid"], curve) for curve in weights["curves"]])


def _kernel(first: Floats, second: Floats, scales: Floats) -> Floats:
    lag = np.sqrt(5) * np.abs(first[:, None] - second) / scales[1]
    return scales[0] ** 2 * (1 + lag + lag**2 / 3) * np.exp(-lag) + _TREND_VARIANCE * (1 + first[:, None] * second)
