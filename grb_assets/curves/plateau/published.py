"""The fitter `least-squares`: the convention of the published fits, whose errors take no account of wiggles."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from grb_assets.curves.light_curve import Points
from grb_assets.curves.plateau import steep
from grb_assets.curves.plateau.classify import classify
from grb_assets.curves.plateau.fit import DEFAULT_MODELS, MIN_POINTS, REJECTED, PlateauFit
from grb_assets.curves.plateau.least_squares import Solution, solve
from grb_assets.curves.plateau.models import MODELS, WILLINGALE, WILLINGALE_RISE
from grb_assets.curves.plateau.window import Selection, Verdict, Window, select
from grb_assets.errors import NoResultError

PLATEAU_CHI2 = 8.0
"""What a plateau must gain over one power law, in chi-square over the reduced chi-square."""
MAX_REDUCED_CHI2 = 10.0
LONG_PLATEAU_CHI2 = 0.5
LONG_PLATEAU_DEX = 0.4
MAX_PLATEAU_SLOPE = 1.0


def fit_plateaus(
    points: Points, window: Window, *, rise: bool = False, models: Iterable[str] = DEFAULT_MODELS
) -> list[PlateauFit]:
    """Each of `models`, in one window."""
    try:
        points.require(MIN_POINTS if window.source == "auto" else MIN_POINTS - 1, "a plateau fit")
    except NoResultError as error:
        return [PlateauFit(name, None, reason=str(error)) for name in models]
    return fit_selection(points, select(points, window), rise=rise, models=models, verdict=window.verdict)


def fit_selection(
    points: Points,
    selection: Selection,
    *,
    rise: bool = False,
    models: Iterable[str] = DEFAULT_MODELS,
    verdict: Verdict | None = None,
) -> list[PlateauFit]:
    """Each of `models`, in a window that is already found. The curve's shape is judged by the Willingale fit."""
    if verdict == "reject":
        return [PlateauFit(name, selection, reason=REJECTED) for name in models]
    is_tested = selection.source != "all" and not verdict
    fits = {name: _fit(points, selection, name, rise, is_tested) for name in dict.fromkeys([WILLINGALE.name, *models])}
    judge = next((fit.solution for fit in fits.values() if fit.solution), None)
    shape = classify(points, selection, judge) if judge else None
    return [replace(fits[name], shape=shape if fits[name].solution else None) for name in models]


def _fit(points: Points, selection: Selection, name: str, rise: bool, is_tested: bool) -> PlateauFit:
    fitted = selection.apply(points)
    try:
        solution = solve(MODELS[name], fitted)
        if rise and name == WILLINGALE.name:
            solution = _with_rise(fitted, solution)
        if is_tested:
            _require_plateau(fitted, solution)
    except NoResultError as error:
        return PlateauFit(name, selection, reason=str(error))

    before = steep.before_window(points, selection, solution) if selection.source == "auto" else None
    if before:
        # The field fits the window alone, and its relations are calibrated on such fits, so those values are
        # quoted. The shift that the steep decay's tail causes is a real uncertainty, and joins the errors.
        shift = steep.TAIL_FACTOR * before.bias
        solution = replace(solution, covariance=solution.covariance + np.outer(shift, shift))
    return PlateauFit(name, selection, solution, "ok", steep=before, kind="normal")


def _with_rise(points: Points, without: Solution) -> Solution:
    """The rise is kept only if it is one: a negative t_a would be a decay."""
    try:
        solution = solve(WILLINGALE_RISE, points)
    except NoResultError:
        return without
    return solution if solution["rise"] > 0 else without


def _require_plateau(points: Points, solution: Solution) -> None:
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
