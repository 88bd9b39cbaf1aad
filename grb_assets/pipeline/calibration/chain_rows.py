"""From a posterior to the rows of the chain and summary tables."""

from typing import Any

import numpy as np

from grb_assets.arrays import generator
from grb_assets.inference.chain import Chain
from grb_assets.inference.posterior import Posterior
from grb_assets.threads import one_thread


def sampled(posterior: Posterior, seed: int, name: str, max_steps: int) -> Chain:
    """A chain that depends on the seed and its name alone."""
    from grb_assets.inference.sampler import run_chain

    with one_thread():
        return run_chain(posterior, generator(seed, name), max_steps)


def draws(chain: Chain) -> dict[str, Any]:
    """The chain, thinned by its autocorrelation time."""
    steps = np.arange(0, len(chain.draws), int(min(chain.autocorrelation.max(), len(chain.draws))))
    step, walker = np.meshgrid(steps, np.arange(chain.draws.shape[1]), indexing="ij")
    values = {name: chain.draws[steps, :, k].ravel() for k, name in enumerate(chain.names)}
    return {"walker": walker.ravel(), "step": step.ravel(), "log_prob": chain.log_density[steps].ravel()} | values


def summary(chain: Chain) -> dict[str, Any]:
    """A row for each parameter, from the whole chain."""
    flat = chain.draws.reshape(-1, len(chain.names))
    low, median, high = np.percentile(flat, [16, 50, 84], axis=0)
    return {
        "parameter": np.array(chain.names),
        "median": median,
        "sd": flat.std(axis=0),
        "q16": low,
        "q84": high,
        "at_bound": np.array([chain.is_at_bound(name) for name in chain.names]),
        "n_steps": len(chain.draws),
        "autocorrelation": chain.autocorrelation,
        "effective_samples": chain.effective_samples,
        "r_hat": chain.r_hat,
        "converged": chain.converged,
    }
