"""The Dainotti relation `log L_X = C0 + a log T* + b log L_peak + k log(1 + z)`, and its two likelihoods."""

from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import Floats, Ints
from grb_assets.cosmology.distances import Distances
from grb_assets.cosmology.sample import PlateauSample
from grb_assets.cosmology.selection import Selection
from grb_assets.errors import InputError

BOUNDS = {"a": (-10.0, 0.0), "b": (0.0, 2.0), "c0": (-150.0, 150.0), "k": (-10.0, 10.0), "sigma_int": (0.0, 5.0)}
"""Flat priors. Those of a and b are the paper's."""
OUTLIER_SIGMAS = 2
"""By chance, one burst in 22 is further from the plane."""
_FEWEST_NAMED = 3


@dataclass(frozen=True)
class Plane:
    """m planes at once: each parameter has shape (m, 1), and is 0 where it is not fitted."""

    a: Floats
    b: Floats
    c0: Floats
    k: Floats
    sigma_int: Floats

    @classmethod
    def of(cls, names: tuple[str, ...], points: Floats) -> "Plane":
        """From the columns `names` of `points` (m, p)."""
        zero = np.zeros((len(points), 1))
        return cls(*(points[:, [names.index(name)]] if name in names else zero for name in BOUNDS))

    def residuals(self, sample: PlateauSample, log_dl_cm: Floats) -> Floats:
        """Measured less predicted log L_X, shape (m, n). It grows by `2 (1 - b)` with log D_L."""
        log_lx, log_lpeak = sample.log_luminosities(log_dl_cm)
        return log_lx - self.c0 - self.a * sample.log_t_rest - self.b * log_lpeak - self.k * np.log10(1 + sample.z)

    def variance(self, sample: PlateauSample, *, burst_errors: bool = True) -> Floats:
        """The variance of `residuals` at known distances.

        Burst quantities enter linearly and have Gaussian errors, so adding those here marginalises them exactly.
        """
        extra = sample.residual_variance(self.a, self.b) if burst_errors else np.zeros(len(sample))
        return self.sigma_int**2 + extra

    def residual_sigmas(self, sample: PlateauSample, distances: Distances) -> Floats:
        """`residuals` over the intrinsic scatter and the errors of each burst and its distance, shape (m, n)."""
        variance = self.variance(sample) + (2 * (1 - self.b) * distances.log_dl_err) ** 2
        return self.residuals(sample, distances.log_dl_cm) / np.sqrt(variance)

    def log_kept(self, sample: PlateauSample, residuals: Floats, selection: Selection | None) -> Floats:
        """The log chance (m, n) that each burst's plateau is kept, were its flux drawn from the plane."""
        if selection is None:
            return np.zeros(residuals.shape)
        of_peak = sample.log_fpeak_err**2 + sample.log_k_prompt_err**2
        scatter = self.sigma_int**2 + sample.log_k_plateau_err**2 + self.b**2 * of_peak
        return selection.log_kept(sample, sample.log_fx - residuals, scatter, self.variance(sample))

    def log_terms(self, sample: PlateauSample, log_dl_cm: Floats, selection: Selection | None) -> Floats:
        """Each burst's log likelihood (m, n) at known distances."""
        residuals, variance = self.residuals(sample, log_dl_cm), self.variance(sample)
        density = -0.5 * (residuals**2 / variance + np.log(2 * np.pi * variance))
        return density - self.log_kept(sample, residuals, selection) if selection else density


def furthest(sigmas: Floats) -> Ints:
    """The rows of the outliers, the furthest first. If there are fewer than three, the next bursts are added."""
    return np.argsort(-abs(sigmas))[: max(np.count_nonzero(abs(sigmas) > OUTLIER_SIGMAS), _FEWEST_NAMED)]


def log_normal(residuals: Floats, variance: Floats) -> Floats:
    """The log density (m,) of independent residuals (m, n)."""
    return -0.5 * np.sum(residuals**2 / variance + np.log(2 * np.pi * variance), axis=1)


class LuminosityLikelihood:
    """Gaussian in log L_X (D'Agostini 2005), with the whole covariance of the distances."""

    sigma_unit = "log L_X"

    def __init__(
        self, sample: PlateauSample, distances: Distances, *, burst_errors: bool, selection: Selection | None = None
    ) -> None:
        self.sample, self.distances, self.burst_errors, self.selection = sample, distances, burst_errors, selection
        # Smooth curves have a covariance of low rank r, so Woodbury's identity needs only r x r systems.
        values, vectors = np.linalg.eigh(distances.covariance)
        self.modes = (vectors * np.sqrt(values.clip(min=0)))[:, values > 1e-9]
        self.products = (self.modes[:, :, None] * self.modes[:, None]).reshape(len(sample), -1)

    def __call__(self, plane: Plane) -> Floats:
        residuals = plane.residuals(self.sample, self.distances.log_dl_cm)
        variance = plane.variance(self.sample, burst_errors=self.burst_errors)
        rank, weight = self.modes.shape[1], 2 * (1 - plane.b)
        inner = np.eye(rank) + ((weight**2 / variance) @ self.products).reshape(len(variance), rank, rank)
        pull = (weight * residuals / variance) @ self.modes
        gain = np.sum(pull * np.linalg.solve(inner, pull[..., None])[..., 0], axis=1)
        density = log_normal(residuals, variance) + (gain - np.linalg.slogdet(inner)[1]) / 2
        return (
            density - plane.log_kept(self.sample, residuals, self.selection).sum(axis=1) if self.selection else density
        )


class DistanceLikelihood:
    """Eqs. 7 to 9 of Mukherjee et al. (2024): Gaussian in log D_L, with no Jacobian and diagonal errors."""

    sigma_unit = "log D_L"

    def __init__(self, sample: PlateauSample, distances: Distances, *, burst_errors: bool) -> None:
        self.sample, self.distances, self.burst_errors = sample, distances, burst_errors

    def __call__(self, plane: Plane) -> Floats:
        weight = 2 * (1 - plane.b)
        variance = self.distances.log_dl_err**2 + plane.sigma_int**2
        if self.burst_errors:
            variance = variance + self.sample.residual_variance(plane.a, plane.b) / weight**2
        return log_normal(plane.residuals(self.sample, self.distances.log_dl_cm) / weight, variance)


def least_squares(sample: PlateauSample, log_dl_cm: Floats, names: tuple[str, ...]) -> tuple[Floats, Floats]:
    """An unweighted fit and its covariance, to start a chain from. `names` ends with `sigma_int`."""
    log_lx, log_lpeak = sample.log_luminosities(log_dl_cm)
    terms = {"a": sample.log_t_rest, "b": log_lpeak, "c0": np.ones(len(sample)), "k": np.log10(1 + sample.z)}
    design = np.column_stack([terms[name] for name in names[:-1]])
    values, _, rank, _ = np.linalg.lstsq(design, log_lx)
    if rank < design.shape[1]:
        raise InputError("the sample's bursts are too alike to define a plane")
    scatter = max(np.linalg.norm(log_lx - design @ values) / np.sqrt(len(sample) - rank), 0.01)
    covariance = np.zeros((len(names), len(names)))
    covariance[:-1, :-1] = scatter**2 * np.linalg.inv(design.T @ design)
    covariance[-1, -1] = scatter**2 / len(sample)
    return np.r_[values, scatter], covariance
