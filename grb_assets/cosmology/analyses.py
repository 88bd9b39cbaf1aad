"""The named analyses of a plateau sample: which likelihood, bursts and priors each one uses."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.cosmology import plane
from grb_assets.cosmology.distances import Distances
from grb_assets.cosmology.sample import PlateauSample
from grb_assets.cosmology.selection import Selection
from grb_assets.errors import NoResultError
from grb_assets.inference.chain import Chain
from grb_assets.inference.posterior import Posterior

MIN_BURSTS = 8
LIKELIHOODS: dict[str, type[plane.LuminosityLikelihood] | type[plane.DistanceLikelihood]] = {
    "luminosity": plane.LuminosityLikelihood,
    "distance": plane.DistanceLikelihood,
}


@dataclass(frozen=True)
class Analysis:
    """The defaults are the default analysis."""

    name: str = "default"
    dimensions: int = 3
    likelihood: str = "luminosity"
    burst_errors: bool = True
    """Whether the bursts' five quantities are nuisance parameters, rather than fixed."""
    in_range_only: bool = True
    """Whether bursts outside the anchor's redshifts are left out."""
    evolution: bool = False
    with_selection: bool = True
    """Whether the sample's selection is allowed for, if it is known."""
    prior: Literal["wide", "flat", "gaussian"] = "wide"
    prior_width: int = 0
    """Half-width of a flat prior or sd of a Gaussian one, in sd of the plane's fit."""

    @property
    def parameters(self) -> tuple[str, ...]:
        """Names, in the chain's order."""
        is_fitted = {"a": True, "b": self.dimensions == 3, "c0": True, "k": self.evolution, "sigma_int": True}
        return tuple(name for name in is_fitted if is_fitted[name])

    def calibrators(self, distances: Distances) -> np.ndarray:
        """Which bursts the analysis uses."""
        return ~(distances.is_extrapolated & self.in_range_only)


MAIN = (
    Analysis(),
    Analysis("default_2d", 2, with_selection=False),
    Analysis("paper", 3, "distance", burst_errors=False, in_range_only=False, with_selection=False),
    Analysis("paper_2d", 2, "distance", burst_errors=False, in_range_only=False, with_selection=False),
)
UNCORRECTED = Analysis("uncorrected", with_selection=False)
"""Stands beside the default where that allows for selection."""
EVOLUTION = Analysis("evolution", evolution=True)


def grid() -> list[Analysis]:
    """The paper's study, on every burst, in both likelihoods."""
    priors: list[tuple[Literal["wide", "flat", "gaussian"], int]] = [("wide", 0)]
    priors += [("flat", width) for width in range(1, 6)] + [("gaussian", width) for width in range(1, 6)]
    return [
        Analysis(
            f"grid_{dimensions}d_{likelihood}_{'nuisance' if errors else 'fixed'}_{prior}{width or ''}",
            dimensions=dimensions,
            likelihood=likelihood,
            burst_errors=errors,
            in_range_only=False,
            with_selection=False,
            prior=prior,
            prior_width=width,
        )
        for dimensions, likelihood, errors, (prior, width) in product((2, 3), LIKELIHOODS, (False, True), priors)
    ]


def require_bursts(count: int, where: str = "") -> None:
    """Refuse a sample that is too small to define a plane and its scatter."""
    if count < MIN_BURSTS:
        raise NoResultError(f"a calibration needs {MIN_BURSTS} or more bursts{where}, got {count}")


def posterior(
    analysis: Analysis,
    sample: PlateauSample,
    distances: Distances,
    centre: Chain | None = None,
    selection: Selection | None = None,
) -> Posterior:
    """The density to sample. Flat and Gaussian priors sit on `centre`, a fit of the plane in log L_X."""
    used, names = analysis.calibrators(distances), analysis.parameters
    sample, distances = sample[used], distances[used]
    require_bursts(len(sample), " inside the anchor's redshifts" if analysis.in_range_only else "")
    selecting = {"selection": selection} if analysis.with_selection and selection else {}
    likelihood = LIKELIHOODS[analysis.likelihood](sample, distances, burst_errors=analysis.burst_errors, **selecting)
    lower, upper = np.array([plane.BOUNDS[name] for name in names]).T
    guess, covariance = plane.least_squares(sample, distances.log_dl_cm, names)
    precision = np.zeros(len(names))

    if analysis.prior != "wide":
        assert centre is not None
        draws = np.column_stack([centre[name] for name in names])
        if analysis.likelihood == "distance":
            draws[:, -1] /= 2 * abs(1 - float(np.median(centre["b"]) if "b" in names else 0))
        guess, covariance = draws.mean(axis=0), np.cov(draws.T)
        reach = analysis.prior_width * draws.std(axis=0)
        if analysis.prior == "flat":
            lower, upper = np.maximum(lower, guess - reach), np.minimum(upper, guess + reach)
        else:
            precision = reach**-2

    def log_density(points: Floats) -> Floats:
        return likelihood(plane.Plane.of(names, points)) - (points - guess) ** 2 @ precision / 2

    return Posterior(names, log_density, lower, upper, guess, covariance)
