"""`gp`: a Gaussian process with two Matern-3/2 scales on a linear trend, and the measurement errors."""

import numpy as np
from celerite2 import GaussianProcess, terms
from scipy.optimize import minimize

from grb_assets.arrays import Floats, Weights
from grb_assets.curves.light_curve import Points
from grb_assets.curves.methods import Options
from grb_assets.curves.reconstruction import SymlogBatches

# Amplitude and length, in dex, of the slow and the fast term. A weak prior keeps sparse curves sane.
_TYPICAL = np.log([0.3, 1.2, 0.05, 0.08])
_PRIOR_WIDTH = 1.0
_BOUNDS = np.log([(0.01, 5), (0.2, 10), (0.002, 2), (0.01, 0.5)])


def prepare(points: Points, options: Options) -> SymlogBatches:
    """The detections themselves."""
    return SymlogBatches.of(points)


def train(points: Points, batches: SymlogBatches, options: Options) -> Weights:
    """The trend, and the kernel of greatest posterior density."""
    # Every stretch of time has the same say in the trend, however densely it was observed.
    span = np.sqrt(np.gradient(points.log_time) + 1e-6)
    design = np.column_stack([np.ones(len(points)), points.log_time - points.log_time[0]])
    trend = np.linalg.lstsq(design * span[:, None], (points.log_flux - batches.log_flux_min) * span)[0]
    residuals = (points.log_flux - batches.log_flux_min - design @ trend).round(9)

    def cost(log_scales: Floats) -> float:
        penalty = np.sum((log_scales - _TYPICAL) ** 2) / (2 * _PRIOR_WIDTH**2)
        return float(min(penalty - _process(points, log_scales).log_likelihood(residuals), 1e12))

    best = minimize(cost, _TYPICAL, method="L-BFGS-B", bounds=_BOUNDS, options={"ftol": 1e-5, "eps": 1e-4})
    return {"trend": trend, "log_scales": best.x}


def predict(
    points: Points, batches: SymlogBatches, model: Weights, log_time: Floats, options: Options
) -> tuple[Floats, Floats]:
    """The process's conditional mean and standard deviation."""

    def trend(at: Floats) -> Floats:
        return batches.log_flux_min + model["trend"][0] + model["trend"][1] * (at - points.log_time[0])

    process, residuals = _process(points, model["log_scales"]), points.log_flux - trend(points.log_time)
    # celerite2's variance takes memory for every pair of a point and an epoch, so epochs go in few at a time.
    pieces = np.array_split(log_time, min(len(log_time), 1 + len(points) * len(log_time) // 500_000))
    mean, variance = np.concatenate([process.predict(residuals, t=piece, return_var=True) for piece in pieces], axis=1)
    return mean + trend(log_time), np.sqrt(variance.clip(min=1e-8))


def _process(points: Points, log_scales: Floats) -> GaussianProcess:
    slow, fast = (terms.Matern32Term(sigma=sigma, rho=rho) for sigma, rho in np.exp(log_scales).reshape(2, 2))
    process = GaussianProcess(slow + fast)
    process.compute(points.log_time, yerr=points.log_err.clip(min=1e-3), check_sorted=False, quiet=True)
    return process
