"""`ensemble`: each member is fitted, with the full covariance, to its own draw of the data."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch

from grb_assets.arrays import Floats, Weights
from grb_assets.cosmology.anchors import Anchor
from grb_assets.cosmology.networks import stack
from grb_assets.threads import one_thread, worker_limit

KNOTS = 12
STEPS = 300
_MOST_THREADS = 4
"""Past this many, they queue for the interpreter."""
_RATE = 5e-3
_INPUT_SCALE = 3.0
_OUTPUT_SCALE = 0.1


@one_thread()
def train(anchor: Anchor, members: int, rng: np.random.Generator, device: str) -> Weights:
    """Adam on the chi-square of log(D_L / z) against log(1 + z)."""
    fit = anchor.on_knots(KNOTS)
    # A straight line takes the bulk of the signal, so that the network starts near its answer.
    x = np.log10(1 + fit.z)
    line = np.linalg.lstsq(fit.design @ np.c_[np.ones(KNOTS), x], fit.target)[0]
    fixed = {"line": line, "span": x[[0, -1]]}
    draws = fit.target - fit.design @ (line[0] + line[1] * x) + rng.standard_normal((members, KNOTS))

    inputs = _inputs(fit.z, fixed).to(device)
    design = torch.tensor(fit.design.T * _OUTPUT_SCALE, dtype=torch.float32, device=device)

    def train_group(parameters: stack.Parameters, targets: torch.Tensor) -> Weights:
        optimizer = stack.Adam(parameters, beta2=0.99)
        for step in range(STEPS):
            outputs = stack.forward(parameters, inputs.expand(len(targets), -1)[..., None])[..., 0]
            chi2 = (outputs @ design - targets).square().sum()
            optimizer.step(chi2, _RATE * min(1, (step + 1) / 10, 3 * (1 - step / STEPS)))
        return stack.to_weights(parameters)

    groups = torch.tensor(draws, dtype=torch.float32, device=device).split(stack.GROUP)
    starts = [stack.initial(len(targets), 1, rng, device) for targets in groups]
    # Groups share nothing, so their threads never wait for each other, and their number changes no result.
    with ThreadPoolExecutor(min(worker_limit(), _MOST_THREADS)) as pool:
        return stack.joined(list(pool.map(train_group, starts, groups))) | fixed


def realisations(weights: Weights, z: Floats) -> Floats:
    """log D_L in cm, shape (members, len(z))."""
    outputs = stack.evaluate(stack.from_weights(weights), _inputs(z, weights))[..., 0]
    line = weights["line"][0] + weights["line"][1] * np.log10(1 + z)
    return np.log10(z) + line + _OUTPUT_SCALE * outputs


def _inputs(z: Floats, weights: Weights) -> torch.Tensor:
    low, high = weights["span"]
    return torch.tensor(_INPUT_SCALE * (2 * (np.log10(1 + z) - low) / (high - low) - 1), dtype=torch.float32)
