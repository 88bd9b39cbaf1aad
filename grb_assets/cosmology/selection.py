"""Which plateaus a sample keeps, and what that does to the likelihood.

A burst's likelihood is divided by the chance that a plateau of its Ta, at the flux that the plane predicts, is kept.
That conditions on Ta, the peak flux and z, so it needs no model of how they are distributed, nor of BAT's trigger. The
only distribution of Ta that enters is thus the fits' own prior, which is that of kept plateaus, and it enters once.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grb_assets.arrays import Floats, Mask
from grb_assets.cosmology.sample import PlateauSample

LOG_TA = np.round(np.arange(2, 6.01, 0.05), 2)
LOG_FA = np.round(np.arange(-16, -6.99, 0.05), 2)
"""The grid of `selection_function`, in the observer's frame."""
LOG_FLUENCE_RANGE = (-9.8, -5.3)
"""Of Fa Ta in erg/cm2. Swift's plateaus lie well inside it, and so do the injections."""

_KNOT_DEX = 0.5
_ROUGHNESS = 0.3
_LEAST_CHANCE = 1e-3
"""Some thousand injections cannot tell less from none. With no floor, a plane far under the limit fits any sample."""
_SIGMAS = np.geomspace(0.03, 6, 40)
_MARGIN_DEX = 4.0


@dataclass(frozen=True)
class FluxLimit:
    """A cut on the measured plateau flux, which is sharp or `width_dex` wide."""

    log_flux: float
    width_dex: float = 0.0

    def log_kept(self, sample: PlateauSample, mean: Floats, scatter: Floats, variance: Floats) -> Floats:
        """For predicted log fluxes (m, n), the variance of true ones about them, and that of measured ones."""
        from scipy.special import log_ndtr

        return log_ndtr((mean - self.log_flux) / np.sqrt(variance + self.width_dex**2)).clip(min=np.log(_LEAST_CHANCE))

    @property
    def chance(self) -> Floats:
        """On the grid."""
        return np.tile(1.0 * (self.log_flux <= LOG_FA), (len(LOG_TA), 1))


@dataclass(frozen=True)
class Measured:
    """The chance that a plateau of a true Ta and Fa is kept."""

    chance: Floats
    """Shape (LOG_TA, LOG_FA)."""

    @classmethod
    def from_injections(cls, log_ta: Floats, log_fa: Floats, is_kept: Mask) -> "Measured":
        """A logistic regression on a smooth surface, which is level beyond the injections."""
        design, roughness = _surface(log_ta, log_fa)
        terms = np.zeros(design.shape[1])
        for _ in range(25):  # Newton's method.
            chance = _logistic(design @ terms)
            curvature = design.T @ (design * (chance * (1 - chance))[:, None]) + roughness
            terms += np.linalg.solve(curvature, design.T @ (is_kept - chance) - roughness @ terms).clip(-2, 2)
        grid = np.meshgrid(LOG_TA, LOG_FA, indexing="ij")
        return cls(_logistic(_surface(*map(np.ravel, grid))[0] @ terms).reshape(grid[0].shape))

    @cached_property
    def _log_averaged(self) -> Floats:
        """The log chance for a normal distribution of log Fa. Shape (LOG_TA, _SIGMAS, its means)."""
        from scipy.ndimage import gaussian_filter1d

        step = LOG_FA[1] - LOG_FA[0]
        padded = np.pad(self.chance.clip(min=_LEAST_CHANCE), [(0, 0), (round(_MARGIN_DEX / step),) * 2], "edge")
        return np.log(np.stack([gaussian_filter1d(padded, sigma / step, mode="nearest") for sigma in _SIGMAS], axis=1))

    def log_kept(self, sample: PlateauSample, mean: Floats, scatter: Floats, variance: Floats) -> Floats:
        """As `FluxLimit.log_kept`."""
        from scipy.ndimage import map_coordinates

        step = LOG_FA[1] - LOG_FA[0]
        place = np.broadcast_arrays(
            (sample.log_t_rest + np.log10(1 + sample.z) - LOG_TA[0]) / (LOG_TA[1] - LOG_TA[0]),
            np.log(np.sqrt(scatter) / _SIGMAS[0] + 1e-9) / np.log(_SIGMAS[1] / _SIGMAS[0]),
            (mean - LOG_FA[0] + _MARGIN_DEX) / step,
        )
        return map_coordinates(self._log_averaged, place, order=1, mode="nearest")


Selection = FluxLimit | Measured


def _logistic(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def _surface(log_ta: Floats, log_fa: Floats) -> tuple[Floats, Floats]:
    """Products of cubic B-splines in log Ta and log Fa Ta (n, k), and a penalty (k, k) on their second differences."""
    from scipy.interpolate import BSpline

    bases, penalties = [], []
    for values, (low, high) in ((log_ta, LOG_TA[[0, -1]]), (log_ta + log_fa, LOG_FLUENCE_RANGE)):
        knots = low + _KNOT_DEX * np.arange(-3, round((high - low) / _KNOT_DEX) + 4)
        bases.append(BSpline.design_matrix(values.clip(low, high - 1e-9), knots, 3).toarray())
        differences = np.diff(np.eye(bases[-1].shape[1]), 2, axis=0)
        penalties.append(differences.T @ differences)
    first, second = (np.eye(len(each)) for each in penalties)
    penalty = _ROUGHNESS * (np.kron(penalties[0], second) + np.kron(first, penalties[1]))
    design = (bases[0][:, :, None] * bases[1][:, None]).reshape(len(log_ta), -1)
    return design, penalty + 1e-3 * np.eye(len(penalty))
