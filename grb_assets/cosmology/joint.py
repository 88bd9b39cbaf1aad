"""Cosmology from an anchor, bursts or both. The plane is fitted with it, and no distance network enters."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.linalg import block_diag

from grb_assets.arrays import Floats
from grb_assets.cosmology import plane
from grb_assets.cosmology.analyses import Analysis
from grb_assets.cosmology.anchors import Anchor
from grb_assets.cosmology.background import log_distance_cm
from grb_assets.cosmology.sample import PlateauSample
from grb_assets.cosmology.selection import Selection
from grb_assets.inference.posterior import Posterior

MODELS = {"lcdm": ("omega_m",), "wcdm": ("omega_m", "w")}
KNOTS = 16
BOUNDS = {"omega_m": (0.0, 1.0), "w": (-3.0, 0.0)} | plane.BOUNDS


def posterior(
    model: str, bursts: PlateauSample | None, anchor: Anchor | None, selection: Selection | None = None
) -> Posterior:
    """Flat LCDM or wCDM with H0 fixed, since it is degenerate with C0. Each part of the anchor has a free scale."""
    names, count = MODELS[model], len(MODELS[model])
    guess, covariance = np.array([0.35, -1.0])[:count], np.diag([0.1, 0.3][:count]) ** 2
    of_anchor = _of_anchor(anchor) if anchor else lambda cosmologies: np.zeros(len(cosmologies))
    if bursts is None:
        lower, upper = np.array([BOUNDS[name] for name in names]).T
        return Posterior(names, of_anchor, lower, upper, guess, covariance)

    values, spread = plane.least_squares(bursts, log_distance_cm(bursts.z, *guess), Analysis().parameters)
    names, guess, covariance = names + Analysis().parameters, np.r_[guess, values], block_diag(covariance, spread)
    # log(D_L / z) is smooth, so the bursts' distances are interpolated from a few redshifts, however many they are.
    nodes = np.linspace(0.001, np.log1p(bursts.z.max(initial=1)), KNOTS)
    to_bursts = _spline(nodes, np.log1p(bursts.z))
    to_mean = to_bursts.mean(axis=1)
    mean_at_guess = _reduced(np.expm1(nodes), guess[None, :count]) @ to_mean

    def to_parameters(points: Floats) -> Floats:
        """C0 follows the bursts' mean distance so closely that the two make a thin, bent ridge. This straightens it."""
        farther = _reduced(np.expm1(nodes), points[:, :count]) @ to_mean - mean_at_guess
        shifted = points.copy()
        shifted[:, names.index("c0")] += 2 * (1 - points[:, names.index("b")]) * farther
        return shifted

    def log_density(points: Floats) -> Floats:
        log_dl_cm = _reduced(np.expm1(nodes), points[:, :count]) @ to_bursts + np.log10(bursts.z)
        planes = plane.Plane.of(names, to_parameters(points))
        return of_anchor(points[:, :count]) + planes.log_terms(bursts, log_dl_cm, selection).sum(axis=1)

    lower, upper = np.array([BOUNDS[name] for name in names]).T
    return Posterior(names, log_density, lower, upper, guess, covariance, to_parameters)


def _of_anchor(anchor: Anchor) -> Callable[[Floats], Floats]:
    """The log likelihood (m,) of cosmologies (m, k)."""
    supernovae = anchor.supernovae and anchor.supernovae.on_knots(KNOTS)
    expansion = anchor.expansion and replace(anchor.expansion, has_scale=False)
    knots_z = anchor.knots_z(KNOTS)

    def log_likelihood(cosmologies: Floats) -> Floats:
        chi2 = np.zeros(len(cosmologies))
        if supernovae:
            misses = _reduced(supernovae.z, cosmologies) @ supernovae.design.T - supernovae.target
            offset = supernovae.design.sum(axis=1)
            chi2 += np.sum(misses**2, axis=1) - (misses @ offset) ** 2 / (offset @ offset)
        if expansion:
            chi2 += np.sum(expansion.misses(knots_z, _reduced(knots_z, cosmologies)) ** 2, axis=1)
        return -chi2 / 2

    return log_likelihood


def _reduced(z: Floats, cosmologies: Floats) -> Floats:
    return log_distance_cm(z, *cosmologies.T) - np.log10(z)


def _spline(nodes: Floats, at: Floats) -> Floats:
    return CubicSpline(nodes, np.eye(len(nodes)))(at).T
