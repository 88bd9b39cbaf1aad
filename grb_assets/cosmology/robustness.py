"""How far a calibration's answer rests on its assumptions, from the highest likelihood under others."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from grb_assets.arrays import Floats, Mask
from grb_assets.cosmology import plane
from grb_assets.cosmology.plane import Plane
from grb_assets.cosmology.sample import PlateauSample
from grb_assets.cosmology.selection import Selection
from grb_assets.inference.maximum import maximise

PARAMETERS = ("a", "b", "c0", "sigma_int")
_WIDE_SHARE, _WIDE_FACTOR = 0.1, 3.0
"""A heavy-tailed scatter is this many times wider for this share of the bursts."""


class Best(NamedTuple):
    """A fit of the highest likelihood."""

    values: dict[str, float]
    errors: dict[str, float]
    """Roughly: those of unweighted least squares."""
    log_likelihood: float


class Comparison(NamedTuple):
    """A test of the likelihood ratio."""

    chi2: float
    p_value: float


@dataclass(frozen=True)
class Study:
    """Some bursts at known distances."""

    sample: PlateauSample
    log_dl_cm: Floats
    selection: Selection | None

    def __getitem__(self, rows: Mask) -> "Study":
        return Study(self.sample[rows], self.log_dl_cm[rows], self.selection)

    def _maximum(self, names: tuple[str, ...], terms: Callable[[Plane], Floats]) -> Best:
        guess, covariance = plane.least_squares(self.sample, self.log_dl_cm, names)
        values, highest = maximise(lambda points: terms(Plane.of(names, points)).sum(axis=1), guess, covariance)
        values[-1] = abs(values[-1])
        named = (dict(zip(names, each.tolist(), strict=True)) for each in (values, np.sqrt(np.diag(covariance))))
        return Best(next(named), next(named), highest)

    def _terms(self, planes: Plane) -> Floats:
        return planes.log_terms(self.sample, self.log_dl_cm, self.selection)

    @cached_property
    def best(self) -> Best:
        """The plane of the default analysis."""
        return self._maximum(PARAMETERS, self._terms)

    def _comparison(self, log_likelihood: float, n_more: int) -> Comparison:
        """With the correction for few bursts that holds in a linear regression."""
        from scipy.special import chdtrc

        count = len(self.sample)
        chi2 = 2 * max(log_likelihood - self.best.log_likelihood, 0) * (count - len(PARAMETERS) - n_more / 2) / count
        return Comparison(chi2, float(chdtrc(n_more, chi2)))

    def evolving(self) -> tuple[Best, Comparison]:
        """With `+ k log(1 + z)`."""
        found = self._maximum(("a", "b", "c0", "k", "sigma_int"), self._terms)
        return found, self._comparison(found.log_likelihood, 1)

    def split(self) -> tuple[Best, Best, Comparison]:
        """A plane for the nearer half of the bursts, and one for the further."""
        is_near = np.argsort(np.argsort(self.sample.z)) < len(self.sample) / 2
        near, far = self[is_near].best, self[~is_near].best
        return near, far, self._comparison(near.log_likelihood + far.log_likelihood, len(PARAMETERS))

    def heavy_tailed(self) -> Best:
        """With a scatter that is a mixture of two normal distributions."""

        def terms(narrow: Plane) -> Floats:
            densities, chances = [], []
            for share, factor in ((1 - _WIDE_SHARE, 1), (_WIDE_SHARE, _WIDE_FACTOR)):
                planes = replace(narrow, sigma_int=factor * narrow.sigma_int)
                densities.append(np.log(share) + planes.log_terms(self.sample, self.log_dl_cm, None))
                residuals = planes.residuals(self.sample, self.log_dl_cm)
                chances.append(np.log(share) + planes.log_kept(self.sample, residuals, self.selection))
            return np.logaddexp(*densities) - np.logaddexp(*chances)

        return self._maximum(PARAMETERS, terms)

    def influence(self) -> Floats:
        """How far leaving out each burst moves a or b, whichever is further, in sigma. It is a linear estimate."""
        best = Plane.of(PARAMETERS, np.array([list(self.best.values.values())]))
        weight = best.variance(self.sample)[0] ** -0.5
        terms = np.column_stack([self.sample.log_t_rest, self.sample.log_luminosities(self.log_dl_cm)[1]])
        design = np.column_stack([terms - terms.mean(axis=0), np.ones(len(terms))]) * weight[:, None]
        covariance = np.linalg.inv(design.T @ design)
        leverage = np.sum(design @ covariance * design, axis=1)
        pulls = best.residuals(self.sample, self.log_dl_cm)[0] * weight / (1 - leverage)
        return abs(design @ covariance[:, :2] * pulls[:, None] / np.sqrt(np.diag(covariance)[:2])).max(axis=1)

    def shift(self, other: Best) -> float:
        """How far a or b of `other` lies from the default's, whichever is further, in sigma."""
        return max(abs(other.values[name] - self.best.values[name]) / self.best.errors[name] for name in "ab")
