"""Weighted least squares in log flux, at the global minimum."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.curves.light_curve import Points
from grb_assets.curves.plateau.models import Model
from grb_assets.errors import NoResultError

if TYPE_CHECKING:
    from grb_assets.curves.plateau.two_components import PromptAndAfterglow

AnyModel = TypeVar("AnyModel", Model, "PromptAndAfterglow")
_GRID_DEX = 0.04
_MARGIN_DEX = 0.5
_MOST_CELLS = 2_000_000
"""Trial breaks times points in one array, which bounds the memory of a long curve."""


@dataclass(frozen=True)
class Solution(Generic[AnyModel]):
    """A model's best fit to some points."""

    model: AnyModel
    values: Floats
    covariance: Floats
    """From least squares, it is scaled by the reduced chi-square, as in the published fits."""
    chi2: float
    dof: int

    def __getitem__(self, parameter: str) -> float:
        return float(self.values[self.model.parameters.index(parameter)])

    def error(self, parameter: str) -> float:
        """A parameter's 1-sigma error."""
        index = self.model.parameters.index(parameter)
        return float(np.sqrt(self.covariance[index, index]))

    def log_flux(self, log_time: Floats) -> Floats:
        """The fitted curve."""
        return self.model.log_flux(self.values, log_time)


def profile(model: Model, points: Points, log_ta: Floats) -> tuple[Floats, Floats]:
    """For each trial break, the least chi-square (m,) and the other parameters (m, k), by linear algebra."""
    if len(log_ta) > 1 and len(log_ta) * len(points) > _MOST_CELLS:
        chi2s, rests = zip(*(profile(model, points, half) for half in np.array_split(log_ta, 2)), strict=True)
        return np.concatenate(chi2s), np.concatenate(rests)
    weight = points.log_err**-2
    mean = weight / weight.sum()
    shapes = np.stack(model.shapes(points.log_time - log_ta[:, None]), axis=1)
    centres, level = shapes @ mean, points.log_flux @ mean
    shapes -= centres[..., None]
    weighted = shapes * weight
    normal, pull = weighted @ shapes.swapaxes(1, 2), weighted @ (points.log_flux - level)
    normal += np.eye(normal.shape[1]) * (1e-12 * normal + 1e-30)
    slopes = np.linalg.solve(normal, pull[..., None])[..., 0]
    chi2 = weight @ (points.log_flux - level) ** 2 - np.sum(slopes * pull, axis=1)
    return chi2, np.column_stack([level - np.sum(slopes * centres, axis=1), slopes])


def solve(model: Model, points: Points) -> Solution:
    """Scan the break over the whole curve, then zoom in on the best one."""
    count = len(model.parameters)
    points.require(count + 1, f"a {model.name} fit")
    first, last = points.log_time[[0, -1]]
    trials = np.arange(first - _GRID_DEX, last + _MARGIN_DEX, _GRID_DEX)
    step = _GRID_DEX
    for _ in range(4):
        chi2, rest = profile(model, points, trials)
        best = np.argmin(chi2)
        values = np.r_[trials[best], rest[best]]
        trials, step = trials[best] + step * np.linspace(-1, 1, 13), step / 6

    chi2_min = float(np.sum(((points.log_flux - model.log_flux(values, points.log_time)) / points.log_err) ** 2))
    jacobian = model.jacobian(values, points.log_time) / points.log_err[:, None]
    norms = np.linalg.norm(jacobian, axis=0)
    if not norms.all() or np.linalg.cond(information := (jacobian / norms).T @ (jacobian / norms)) > 1e12:
        raise NoResultError("no plateau: the points show no break")
    dof = len(points) - count
    return Solution(model, values, np.linalg.inv(information) / np.outer(norms, norms) * chi2_min / dof, chi2_min, dof)
