"""Between plateau fits and the rows of `plateau_fits`."""

from typing import Any

import numpy as np

from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau.fit import PlateauFit
from grb_assets.curves.plateau.least_squares import Solution
from grb_assets.curves.plateau.models import MODELS, WILLINGALE_RISE
from grb_assets.curves.plateau.window import Selection
from grb_assets.pipeline.curve_rows import Columns, labels


def from_fit(curve: LightCurve, fit: PlateauFit) -> dict[str, Any]:
    """One row."""
    row = labels(curve) | {"model": fit.model, "flux_scale": curve.flux_scale}
    row |= {"status": "ok" if fit.solution else "no_fit", "reason": fit.reason or None}
    if selection := fit.selection:
        row |= {"t_start_s": 10**selection.start, "t_end_s": 10**selection.end, "window_source": selection.source}
        row |= {name: [10 ** flare[k] for flare in selection.flares] for k, name in enumerate(_FLARES)}
        row["has_flares"] = bool(selection.flares)
    if solution := fit.solution:
        for name in solution.model.parameters:
            row |= {name: solution[name], f"{name}_err": solution.error(name)}
        row |= {"covariance": solution.covariance.ravel().tolist(), "cov_ta_fa": float(solution.covariance[0, 1])}
        row |= {"chi2": solution.chi2, "dof": solution.dof, "n_points": solution.dof + len(solution.values)}
    return row


def to_fits(columns: Columns) -> list[PlateauFit]:
    """Undo `from_fit`, for the rows that hold a fit."""
    fits = []
    for index in np.flatnonzero(columns["status"] == "ok"):
        row = {name: column[index] for name, column in columns.items()}
        model = WILLINGALE_RISE if row["rise"] > 0 else MODELS[row["model"]]
        values = np.array([row[name] for name in model.parameters])
        covariance = np.reshape(row["covariance"], (len(values), -1))
        flares = tuple(zip(*(np.log10(row[name]).tolist() for name in _FLARES), strict=True))
        selection = Selection(np.log10(row["t_start_s"]), np.log10(row["t_end_s"]), flares, row["window_source"])
        fits.append(
            PlateauFit(row["model"], selection, Solution(model, values, covariance, row["chi2"], int(row["dof"])))
        )
    return fits


_FLARES = ("flare_start_s", "flare_end_s")
