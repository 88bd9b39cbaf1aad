"""What distances are reconstructed from: supernovae, measurements of the expansion, or both.

Each is compared with `f = log(D_L / z)`, in cm, at a few redshifts. A spline in log(1 + z) joins them, so no
cosmological model enters. A measurement of H(z) does take space to be flat, where `c / H = d D_M / dz`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from grb_assets.arrays import Floats, Strings
from grb_assets.cosmology.background import LOG_CM_PER_MPC, SPEED_OF_LIGHT_KM_S
from grb_assets.cosmology.supernovae import KnotFit, Supernovae

_KNOTS_OF_A_CURVE = 12
_SMOOTH_DEGREE = 2
"""Of the polynomial in log(1 + z) about which a measurement of the expansion is made linear."""


@dataclass(frozen=True)
class Expansion:
    """Measurements of D_M, D_H = c / H, their mean D_V, or H. Arrays have shape (n,), the covariance (n, n)."""

    z: Floats
    kind: Strings
    """DM, DH, DV or H."""
    value: Floats
    covariance: Floats
    has_scale: bool
    """Whether they are in Mpc and km/s/Mpc. If not, they share one unknown factor."""

    @cached_property
    def _whitening(self) -> Floats:
        return np.linalg.inv(np.linalg.cholesky(self.covariance))

    def predicted(self, knots_z: Floats, f: Floats) -> Floats:
        """For each row of `f` (m, knots), in Mpc or km/s/Mpc. Shape (m, n)."""
        from scipy.interpolate import CubicSpline

        z, x = self.z, np.log10(1 + self.z)
        spline = CubicSpline(np.log10(1 + knots_z), f, axis=1)
        transverse = 10 ** (spline(x) - LOG_CM_PER_MPC) * z / (1 + z)
        radial = transverse * (spline(x, 1) + 1 / z) / (1 + z)
        choices = {"DM": transverse, "DH": radial, "DV": np.cbrt(z * transverse**2 * radial)}
        return np.select([self.kind == kind for kind in choices], list(choices.values()), SPEED_OF_LIGHT_KM_S / radial)

    def misses(self, knots_z: Floats, f: Floats) -> Floats:
        """Independent and in sigma, shape (m, n). An unknown factor takes its best value."""
        predicted, measured = self.predicted(knots_z, f) @ self._whitening.T, self._whitening @ self.value
        if not self.has_scale:
            predicted *= (predicted @ measured / np.sum(predicted**2, axis=1))[:, None]
        return predicted - measured


@dataclass(frozen=True)
class Anchor:
    """One or both of its parts."""

    supernovae: Supernovae | None
    expansion: Expansion | None = None

    @property
    def z_range(self) -> tuple[float, float]:
        """Of the data."""
        z = np.concatenate([part.z for part in (self.supernovae, self.expansion) if part])
        return float(z.min()), float(z.max())

    def knots_z(self, count: int) -> Floats:
        """Evenly spaced in log(1 + z)."""
        nearest, furthest = self.z_range
        return np.geomspace(1 + nearest, 1 + furthest, count) - 1

    def chi2(self, log_dl_cm: Callable[[Floats], Floats]) -> float:
        """Of a curve, which is a function of redshift."""
        total = self.supernovae.chi2(log_dl_cm(self.supernovae.z)) if self.supernovae else 0.0
        if self.expansion:
            z = self.knots_z(_KNOTS_OF_A_CURVE)
            total += float(np.sum(self.expansion.misses(z, (log_dl_cm(z) - np.log10(z))[None]) ** 2))
        return total

    def on_knots(self, count: int) -> KnotFit:
        """The chi-square as a quadratic form. That is exact for supernovae, and holds near the data for the rest."""
        z = self.knots_z(count)
        direct = self.supernovae and self.supernovae.on_knots(count, self.z_range[1])
        if (expansion := self.expansion) is None:
            assert direct
            return direct
        from scipy.optimize import least_squares

        def misses(f: Floats) -> Floats:
            of_supernovae = [f @ direct.design.T - direct.target] if direct else []
            return np.hstack([*of_supernovae, expansion.misses(z, f)])

        powers = np.vander(np.log10(1 + z), _SMOOTH_DEGREE + 1, increasing=True)
        guess = np.r_[np.log10(SPEED_OF_LIGHT_KM_S / 70) + LOG_CM_PER_MPC, 0.5, [0] * (_SMOOTH_DEGREE - 1)]
        smooth = powers @ least_squares(lambda terms: misses((powers @ terms)[None])[0], guess).x
        step = 1e-5 * np.eye(count)
        basis, design = np.linalg.qr(((misses(smooth + step) - misses(smooth - step)) / 2e-5).T)
        at_smooth = misses(smooth[None])[0]
        floor = at_smooth @ at_smooth - np.sum((basis.T @ at_smooth) ** 2) + (direct.floor if direct else 0)
        return KnotFit(z, design, design @ smooth - basis.T @ at_smooth, float(floor))


def with_hubble_constant(supernovae: Supernovae, h0: float) -> Supernovae:
    """Distances of an arbitrary zero point, scaled so that a smooth curve through them starts as `c z / h0`."""
    powers = np.vander(np.log10(1 + supernovae.z), _SMOOTH_DEGREE + 2, increasing=True)
    reduced = supernovae.log_dl_cm - np.log10(supernovae.z)
    at_zero = np.linalg.lstsq(supernovae.whitened(powers), supernovae.whitened(reduced))[0][0]
    return replace(
        supernovae, log_dl_cm=supernovae.log_dl_cm - at_zero + np.log10(SPEED_OF_LIGHT_KM_S / h0) + LOG_CM_PER_MPC
    )
