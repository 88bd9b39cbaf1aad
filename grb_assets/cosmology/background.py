"""Luminosity distances in flat wCDM, for many cosmologies at once, which astropy does one at a time."""

import numpy as np
from numpy.typing import ArrayLike

from grb_assets.arrays import Floats

LOG_CM_PER_MPC = float(np.log10(3.0856775814913673e24))
SPEED_OF_LIGHT_KM_S = 299792.458
HUBBLE_CONSTANT = 70.0
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


def log_distance_cm(z: Floats, omega_m: ArrayLike = 0.3, w: ArrayLike = -1.0, h0: float = HUBBLE_CONSTANT) -> Floats:
    """log D_L (Eq. 5) of shape (..., len(z)), for parameters of shape (...)."""
    omega_m, w = (np.asarray(value, float)[..., None, None] for value in (omega_m, w))
    span = np.log1p(z)
    u = span[:, None] * (_NODES + 1) / 2  # Integrating over ln(1 + z) keeps the integrand smooth to any redshift.
    integrand = (omega_m * np.exp(u) + (1 - omega_m) * np.exp((1 + 3 * w) * u)) ** -0.5
    return np.log10((1 + z) * span / 2 * (integrand @ _WEIGHTS) * SPEED_OF_LIGHT_KM_S / h0) + LOG_CM_PER_MPC
