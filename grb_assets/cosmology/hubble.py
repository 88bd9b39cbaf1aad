"""Burst distances from a calibrated plane."""

from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.cosmology.background import distance_modulus
from grb_assets.cosmology.plane import Plane
from grb_assets.cosmology.sample import PlateauSample

_MOST_CELLS = 5_000_000
"""Draws times bursts."""


@dataclass(frozen=True)
class BurstDistances:
    """Percentiles of shape (n,). There is no standard deviation: it diverges if the posterior reaches b = 1."""

    log_dl_cm: Floats
    log_dl_err_lo: Floats
    log_dl_err_hi: Floats
    distance_modulus: Floats


def is_too_near_one(b: float, b_err: float) -> bool:
    """A distance goes as 1 / (1 - b). Within 2 sigma of 1 it has no bound, and within 0.15 it scatters tenfold."""
    return abs(1 - b) < max(2 * b_err, 0.15)


def distances(sample: PlateauSample, names: tuple[str, ...], draws: Floats, rng: np.random.Generator) -> BurstDistances:
    """Solve the relation for each burst's distance (Mukherjee et al. 2024, Eq. 9).

    Each draw (m, p) of the plane's parameters `names` gets a draw of the intrinsic scatter and the burst's own errors.
    """
    plane = Plane.of(names, draws := draws[:: 1 + len(draws) * len(sample) // _MOST_CELLS])
    noise = np.sqrt(plane.variance(sample)) * rng.standard_normal((len(draws), len(sample)))
    log_dl_cm = (noise - plane.residuals(sample, np.zeros(len(sample)))) / (2 * (1 - plane.b))
    low, median, high = np.percentile(log_dl_cm, [15.87, 50, 84.13], axis=0)
    return BurstDistances(median, median - low, high - median, distance_modulus(median))
