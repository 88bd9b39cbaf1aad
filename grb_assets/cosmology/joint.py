"""Cosmology from supernovae, bursts or both. The plane is fitted with it, and no distance network enters."""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.linalg import block_diag

from grb_assets.arrays import Floats
from grb_assets.cosmology import plane
from grb_assets.cosmology.analyses import Analysis
from grb_assets.cosmology.background import log_distance_cm
from grb_assets.cosmology.sample import PlateauSample
from grb_assets.cosmology.supernovae import KnotFit
from grb_assets.inference.posterior import Posterior

MODELS = {"lcdm": ("omega_m",), "wcdm": ("omega_m", "w")}
KNOTS = 16
_BOUNDS = {"omega_m": (0.0, 1.0), "w": (-3.0, 0.0)} | plane.BOUNDS


def posterior(model: str, bursts: PlateauSample | None, supernovae: KnotFit | None) -> Posterior:
    """Flat LCDM or wCDM with H0 fixed, since it is degenerate with C0. M_B is marginalised under a flat prior."""
    names, count = MODELS[model], len(MODELS[model])
    guess, covariance = np.array([0.35, -1.0])[:count], np.diag([0.1, 0.3][:count]) ** 2
    if bursts is not None:
        values, spread = plane.least_squares(bursts, log_distance_cm(bursts.z), Analysis().parameters)
        names, guess, covariance = names + Analysis().parameters, np.r_[guess, values], block_diag(covariance, spread)
    # log(D_L / z) is smooth, so the bursts' distances are interpolated from a few redshifts, however many they are.
    nodes = np.linspace(0.001, np.log1p(bursts.z.max(initial=1) if bursts is not None else 1), KNOTS)
    to_bursts = _spline(nodes, np.log1p(bursts.z)) if bursts is not None else np.zeros((KNOTS, 0))

    def log_density(points: Floats) -> Floats:
        total = np.zeros(len(points))
        if supernovae is not None:
            misses = _reduced(supernovae.z, points[:, :count]) @ supernovae.design.T - supernovae.target
            offset = supernovae.design.sum(axis=1)
            total -= (np.sum(misses**2, axis=1) - (misses @ offset) ** 2 / (offset @ offset)) / 2
        if bursts is not None:
            log_dl_cm = _reduced(np.expm1(nodes), points[:, :count]) @ to_bursts + np.log10(bursts.z)
            fitted = plane.Plane.of(names, points)
            total += plane.log_normal(fitted.residuals(bursts, log_dl_cm), fitted.variance(bursts))
        return total

    lower, upper = np.array([_BOUNDS[name] for name in names]).T
    return Posterior(names, log_density, lower, upper, guess, covariance)


def _reduced(z: Floats, cosmologies: Floats) -> Floats:
    return log_distance_cm(z, *cosmologies.T) - np.log10(z)


def _spline(nodes: Floats, at: Floats) -> Floats:
    return CubicSpline(nodes, np.eye(len(nodes)))(at).T
