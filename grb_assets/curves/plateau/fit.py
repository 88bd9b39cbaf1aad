"""A burst's plateau, by each model."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from grb_assets.curves.light_curve import Points
from grb_assets.curves.plateau.classify import Shape, classify
from grb_assets.curves.plateau.least_squares import Solution, solve
from grb_assets.curves.plateau.models import MODELS, WILLINGALE, WILLINGALE_RISE
from grb_assets.curves.plateau.steep import TwoComponents, fit_with_steep_decay
from grb_assets.curves.plateau.window import Selection, Window, select
from grb_assets.errors import NoResultError

MIN_POINTS = 5
PLATEAU_CHI2 = 8.0
"""What a plateau must gain over one power law, in chi-square over the reduced chi-square."""
MAX_REDUCED_CHI2 = 10.0
LONG_PLATEAU_CHI2 = 0.5
LONG_PLATEAU_DEX = 0.4
MAX_PLATEAU_SLOPE = 1.0
TAIL_FACTOR = 1.15
"""An error equal to a bias covers the truth only half of the time. This factor is set on injections."""


@dataclass(frozen=True)
class PlateauFit:
    """One model's fit, or the reason that there is none."""

    model: str
    selection: Selection | None
    solution: Solution | None
    reason: str = ""
    steep: TwoComponents | None = None
    shape: Shape | None = None


def fit_plateaus(
    points: Points, window: Window, *, rise: bool = False, models: Iterable[str] = MODELS
) -> list[PlateauFit]:
    """Each of `models`, in one window."""
    try:
        points.require(MIN_POINTS if window.source == "auto" else 4, "a plateau fit")
    except NoResultError as error:
        return [PlateauFit(name, None, None, str(error)) for name in models]
    return fit_selection(points, select(points, window), rise=rise, models=models)


def fit_selection(
    points: Points, selection: Selection, *, rise: bool = False, models: Iterable[str] = MODELS
) -> list[PlateauFit]:
    """Each of `models`, in a window that is already found. The curve's shape is judged by the Willingale fit."""
    fits = {name: _fit(points, selection, name, rise) for name in dict.fromkeys([WILLINGALE.name, *models])}
    judge = next((fit.solution for fit in fits.values() if fit.solution), None)
    shape = classify(points, selection, judge) if judge else None
    return [replace(fits[name], shape=shape) for name in models]


def _fit(points: Points, selection: Selection, name: str, rise: bool) -> PlateauFit:
    fitted = selection.apply(points)
    try:
        solution = solve(MODELS[name], fitted)
        if rise and name == WILLINGALE.name:
            solution = _with_rise(fitted, solution)
        if selection.source == "auto":
            _require_plateau(fitted, solution)
    except NoResultError as error:
        return PlateauFit(name, selection, None, str(error))

    before = replace(selection, start=-np.inf).apply(points)
    steep = (
        fit_with_steep_decay(before[before.log_time < fitted.log_time[0]], fitted, solution)
        if selection.source == "auto"
        else None
    )
    if steep:
        # The field fits the window alone, and its relations are calibrated on such fits, so those values are
        # quoted. The shift that the steep decay's tail causes is a real uncertainty, and joins the errors.
        shift = TAIL_FACTOR * steep.bias
        solution = replace(solution, covariance=solution.covariance + np.outer(shift, shift))
    return PlateauFit(name, selection, solution, steep=steep)


def _with_rise(points: Points, without: Solution) -> Solution:
    """The rise is kept only if it is one: a negative t_a would be a decay."""
    try:
        solution = solve(WILLINGALE_RISE, points)
    except NoResultError:
        return without
    return solution if solution["rise"] > 0 else without


def _require_plateau(points: Points, solution: Solution) -> None:
    """An automatic window must show a plateau. In a user's, any break that can be measured is reported."""
    if not points.log_time[0] < solution["log_ta"] < points.log_time[-1]:
        raise NoResultError("no plateau: the best break lies outside the data")
    if solution["alpha"] <= 0:
        raise NoResultError("no plateau: the curve does not decay after the break")
    if (reduced := solution.chi2 / solution.dof) > MAX_REDUCED_CHI2:
        raise NoResultError(f"no plateau: the model misses the points, with a reduced chi-square of {reduced:.0f}")
    is_broken_power_law = "alpha_1" in solution.model.parameters
    if is_broken_power_law and solution["alpha_1"] > min(solution["alpha"], MAX_PLATEAU_SLOPE):
        raise NoResultError("no plateau: the curve is not shallow before the break")
    straight = np.polyfit(points.log_time - points.log_time[0], points.log_flux, 1, w=1 / points.log_err, full=True)[1]
    gain = (np.sum(straight) - solution.chi2) / max(solution.chi2 / solution.dof, 1)
    # Noise fakes only short Willingale plateaus, since a long one is flat. A broken power law need not be.
    is_long = solution["log_ta"] - points.log_time[0] > LONG_PLATEAU_DEX and not is_broken_power_law
    if gain < (LONG_PLATEAU_CHI2 if is_long else PLATEAU_CHI2):
        raise NoResultError("no plateau: one power law fits as well")
