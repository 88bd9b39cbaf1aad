"""Does a sample hold any distance information? D_L^2 stands on both axes of the plane, so any sample looks tight.

If the bursts' redshifts can be dealt out anew and the plane fits as well, it holds none.
"""

from typing import NamedTuple

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.cosmology.sample import LOG_4PI, PlateauSample

SHUFFLES = 399
_MOST_CELLS = 300_000


class Shuffled(NamedTuple):
    """The outcome of the test."""

    gain: float
    """The log likelihood of the true redshifts, less the median of the shuffles'."""
    n_better: int
    p_value: float


def compare(sample: PlateauSample, log_dl_cm: Floats, rng: np.random.Generator) -> Shuffled:
    """Each shuffle redoes the rest-frame time, both K-corrections and the distance, and fits the plane again."""
    orders = np.array([np.arange(len(sample)), *(rng.permutation(len(sample)) for _ in range(SHUFFLES))])
    pieces = np.array_split(orders, 1 + orders.size // _MOST_CELLS)
    true, *others = np.concatenate([_best_log_likelihood(sample, log_dl_cm, piece) for piece in pieces])
    n_better = int(np.sum(np.array(others) >= true))
    return Shuffled(float(true - np.median(others)), n_better, (n_better + 1) / (SHUFFLES + 1))


def _best_log_likelihood(sample: PlateauSample, log_dl_cm: Floats, orders: np.ndarray) -> Floats:
    """For each row of `orders` (m, n), in which burst i gets the redshift of burst `orders[i]`."""
    own = np.log10(1 + sample.z)
    stretch, area = own[orders], LOG_4PI + 2 * log_dl_cm[orders]
    ratio = stretch / own  # A K-correction, and its error, go as log(1 + z).
    log_lx = area + sample.log_fx + sample.log_k_plateau * ratio
    terms = np.stack([sample.log_t_rest + own - stretch, area + sample.log_fpeak + sample.log_k_prompt * ratio], axis=2)
    design = np.concatenate([terms - terms.mean(axis=1, keepdims=True), np.ones((*orders.shape, 1))], axis=2)
    of_plateau = sample.log_fx_err**2 + (sample.log_k_plateau_err * ratio) ** 2
    of_peak = sample.log_fpeak_err**2 + (sample.log_k_prompt_err * ratio) ** 2

    weight, scatter = np.ones(orders.shape), np.full((len(orders), 1), 0.1)
    for _ in range(6):
        weighted = (design * weight[..., None]).swapaxes(1, 2)
        best = np.linalg.solve(weighted @ design + 1e-12 * np.eye(3), weighted @ log_lx[..., None])
        misses, a, b = (log_lx - (design @ best)[..., 0]) ** 2, best[:, 0], best[:, 1]
        errors = of_plateau + a**2 * sample.log_t_err**2 - 2 * a * sample.cov_t_fx + b**2 * of_peak
        # A step of Fisher's scoring for the intrinsic variance.
        trust = (scatter + errors) ** -2
        scatter = (np.sum(trust * (misses - errors), axis=1) / trust.sum(axis=1)).clip(min=1e-6)[:, None]
        weight = 1 / (scatter + errors)
    return -0.5 * np.sum(weight * misses - np.log(weight), axis=1)
