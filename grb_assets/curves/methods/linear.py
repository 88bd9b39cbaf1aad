"""`linear`: straight lines between the detections, in log-log space."""

import numpy as np

from grb_assets.arrays import Floats, Weights
from grb_assets.curves.light_curve import Points
from grb_assets.curves.methods import Options
from grb_assets.curves.reconstruction import SymlogBatches

_PRIOR_DIFFUSION = 0.03
"""dex^2 of wander for each dex of time, which counts as three points against a burst's own estimate."""


def prepare(points: Points, options: Options) -> SymlogBatches:
    """The detections themselves."""
    return SymlogBatches.of(points)


def train(points: Points, batches: SymlogBatches, options: Options) -> Weights:
    """How fast the curve wanders, from how far each point misses the line between its neighbours."""
    nodes = points.at_distinct_times()
    x, y, variance = nodes.log_time, nodes.log_flux, nodes.log_err**2
    share = (x[1:-1] - x[:-2]) / (x[2:] - x[:-2])
    noise = variance[1:-1] + (1 - share) ** 2 * variance[:-2] + share**2 * variance[2:]
    excess = (y[1:-1] - (1 - share) * y[:-2] - share * y[2:]) ** 2 - noise
    reach = share * (1 - share) * (x[2:] - x[:-2])
    weight, prior = reach / (noise + _PRIOR_DIFFUSION * reach) ** 2, 3 / _PRIOR_DIFFUSION**2
    diffusion = (weight @ excess + prior * _PRIOR_DIFFUSION) / (weight @ reach + prior)
    return {"diffusion": np.array([max(diffusion, _PRIOR_DIFFUSION / 10)])}


def predict(
    points: Points, batches: SymlogBatches, model: Weights, log_time: Floats, options: Options
) -> tuple[Floats, Floats]:
    """The band joins the two ends' errors to a Brownian bridge between them."""
    nodes = points.at_distinct_times()
    after = np.searchsorted(nodes.log_time, log_time).clip(1, len(nodes) - 1)
    span = nodes.log_time[after] - nodes.log_time[after - 1]
    share = ((log_time - nodes.log_time[after - 1]) / span).clip(0, 1)
    ends = ((1 - share) * nodes.log_err[after - 1]) ** 2 + (share * nodes.log_err[after]) ** 2
    band = np.sqrt(ends + model["diffusion"][0] * span * share * (1 - share))
    return np.interp(log_time, nodes.log_time, nodes.log_flux), band
