"""Luminosity distances in flat wCDM, for many cosmologies at once, which astropy does one at a time."""

import numpy as np
from numpy.typing import ArrayLike

from grb_assets.arrays import Floats

LOG_CM_PER_MPC = float(np.log10(3.0856775814913673e24))
SPEED_OF_LIGHT_KM_S = 299792.458
HUBBLE_CONSTANT = 70.0
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


def log_distance_cm(z: Floats, omega_m: ArrayLike = 0.3, w: ArrayLike = -1.0, h0: float = HUBBLE_CONSTANT) -> Floats:
    """log of the luminosity distance in cm, in a flat universe (Mukherjee et al. 2024, Eq. 5).

    `D_L = (1 + z) (c / H0) integral from 0 to z of dz' / E(z')`, with
    `E^2 = omega_m (1 + z)^3 + (1 - omega_m) (1 + z)^(3 (1 + w))` and `h0` in km/s/Mpc.
    `z` has shape (n,), the parameters any shape (...), and the result (..., n).
    """
    omega_m, w = np.asarray(omega_m, float)[..., None, None], np.asarray(w, float)[..., None, None]
    # The integral runs over u = ln(1 + z'), in which the integrand (1 + z') / E is smooth to any redshift.
    u_end = np.log1p(z)
    u = u_end[:, None] * (_NODES + 1) / 2
    integrand = (omega_m * np.exp(u) + (1 - omega_m) * np.exp((1 + 3 * w) * u)) ** -0.5
    distance_mpc = (1 + z) * u_end / 2 * (integrand @ _WEIGHTS) * SPEED_OF_LIGHT_KM_S / h0
    return np.log10(distance_mpc) + LOG_CM_PER_MPC


def distance_modulus(log_dl_cm: Floats) -> Floats:
    """`5 log(D_L / 10 pc)`, in magnitudes."""
    return 5 * (log_dl_cm - LOG_CM_PER_MPC) + 25
