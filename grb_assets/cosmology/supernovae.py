"""Supernova distances, and their chi-square as a small quadratic form.

SciPy is imported where it is used, since commands that only read the lake load this module.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grb_assets.arrays import Floats, Strings
from grb_assets.cosmology.background import LOG_CM_PER_MPC


@dataclass(frozen=True)
class Supernovae:
    """Light curves, of which one supernova can have several. Arrays have shape (n,), the covariance (n, n)."""

    name: Strings
    z: Floats
    log_dl_cm: Floats
    covariance: Floats

    @classmethod
    def from_magnitudes(
        cls, name: Strings, z_hd: Floats, z_hel: Floats, magnitude: Floats, covariance: Floats, m_b: float
    ) -> "Supernovae":
        """D_L at the Hubble-diagram redshift, from corrected magnitudes and the absolute magnitude `m_b`."""
        log_dl_cm = (magnitude - m_b - 25) / 5 + LOG_CM_PER_MPC + np.log10((1 + z_hd) / (1 + z_hel))
        return cls(name, z_hd, log_dl_cm, (covariance + covariance.T) / 50)

    @cached_property
    def factor(self) -> Floats:
        """The lower Cholesky factor of the covariance."""
        from scipy.linalg import cholesky

        return cholesky(self.covariance, lower=True)

    def whitened(self, values: Floats) -> Floats:
        """`values` (n, ...) in the basis where the errors are independent and 1."""
        from scipy.linalg import solve_triangular

        return solve_triangular(self.factor, values, lower=True, check_finite=False)

    def chi2(self, log_dl_cm: Floats) -> float:
        """Eq. 2 of Mukherjee et al. (2024), with the full covariance."""
        return float(np.sum(self.whitened(log_dl_cm - self.log_dl_cm) ** 2))

    def on_knots(self, count: int, z_max: float = 0) -> "KnotFit":
        """The chi-square of any smooth log(D_L / z), as a function of its values at `count` redshifts.

        They span the supernovae, or reach to `z_max` if that is further.
        """
        from scipy.interpolate import CubicSpline

        x = np.log10(1 + self.z)
        knots = np.linspace(x.min(), max(x.max(), np.log10(1 + z_max)), count)
        basis, design = np.linalg.qr(self.whitened(CubicSpline(knots, np.eye(count))(x)))
        data = self.whitened(self.log_dl_cm - np.log10(self.z))
        target = basis.T @ data
        return KnotFit(10**knots - 1, design, target, float(np.sum((data - basis @ target) ** 2)))


@dataclass(frozen=True)
class KnotFit:
    """`chi2 = |design @ f - target|^2 + floor`, with `f = log(D_L / z)` at the redshifts `z`.

    A draw from the data's covariance adds a standard normal vector to `target`.
    """

    z: Floats
    design: Floats
    target: Floats
    floor: float
