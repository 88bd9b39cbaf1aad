"""`lcdm`: the fiducial cosmology's distances, to compare with calibrations that assume it."""

import numpy as np

from grb_assets.arrays import Floats, Weights
from grb_assets.cosmology.anchors import Anchor
from grb_assets.cosmology.background import log_distance_cm


def train(anchor: Anchor, members: int, rng: np.random.Generator, device: str) -> Weights:
    """Nothing is fitted: H0 = 70 and Omega_m = 0.3."""
    return {"omega_m": np.array([0.3])}


def realisations(weights: Weights, z: Floats) -> Floats:
    """log D_L in cm, shape (1, len(z))."""
    return log_distance_cm(z, weights["omega_m"])
