"""The paper's error-fraction metric, and the placebo that shows how much of it is only added rows."""

from dataclasses import dataclass, replace

import numpy as np

from grb_assets.curves.light_curve import Points
from grb_assets.curves.plateau.fit import PlateauFit
from grb_assets.curves.plateau.least_squares import Solution, solve
from grb_assets.curves.reconstruction import Reconstruction
from grb_assets.errors import NoResultError

PARAMETERS = ("log_ta", "log_fa", "alpha")
ROW_STEP = 3
"""Every third reconstructed epoch inside a gap is added: one each 0.06 dex."""


@dataclass(frozen=True)
class ErrorFraction:
    """`EF = |error / value|` and its change in percent (Sourav et al. 2023, Eq. 1); NaN where a refit fails."""

    parameter: str
    ef_before: float
    ef_after: float
    percent_change: float
    placebo_percent_change: float
    n_added: int


def gap_rows(fitted: Points, fit: PlateauFit, filled: Reconstruction) -> Points:
    """Reconstructed epochs in the gaps of a fit's window, dressed as measurements with the typical error."""
    assert fit.selection
    errors = np.full(len(filled.time_s), np.median(fitted.log_err))
    rows = Points(np.log10(filled.time_s), filled.log_flux, errors, np.zeros(len(errors)))
    return fit.selection.apply(rows[filled.in_gap][::ROW_STEP])


def error_fractions(
    points: Points, fit: PlateauFit, filled: Reconstruction, rng: np.random.Generator
) -> list[ErrorFraction]:
    """Refit with reconstructed rows, and with placebo rows drawn from the first fit itself.

    The placebo has the same epochs, error bars and scatter about the fit, and no information.
    """
    assert fit.selection and fit.solution
    fitted = fit.selection.apply(points)
    before = solve(fit.solution.model, fitted)  # The quoted errors also hold the steep decay's share; these do not.
    added = gap_rows(fitted, fit, filled)
    on_fit = before.log_flux(added.log_time)
    scatter = np.linalg.norm(added.log_flux - on_fit) / np.sqrt(max(len(added), 1))
    placebo = replace(added, log_flux=on_fit + scatter * rng.standard_normal(len(added)))
    after, control = (_refit(before, fitted.merged(rows)) for rows in (added, placebo))

    results = []
    for name in PARAMETERS:
        ef_before, ef_after = _error_fraction(before, name), _error_fraction(after, name)
        results.append(
            ErrorFraction(
                parameter=name,
                ef_before=ef_before,
                ef_after=ef_after,
                percent_change=_percent_change(ef_before, ef_after),
                placebo_percent_change=_percent_change(ef_before, _error_fraction(control, name)),
                n_added=len(added),
            )
        )
    return results


def _error_fraction(solution: Solution | None, parameter: str) -> float:
    return abs(solution.error(parameter) / solution[parameter]) if solution else np.nan


def _percent_change(before: float, after: float) -> float:
    return 100 * (after / before - 1) if before else np.nan


def _refit(before: Solution, points: Points) -> Solution | None:
    try:
        return solve(before.model, points)
    except NoResultError:
        return None
