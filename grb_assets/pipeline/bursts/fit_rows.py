"""Between plateau fits and the rows of `plateau_fits`."""

from typing import Any

import numpy as np

from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau.fit import PlateauFit, fit_plateaus
from grb_assets.curves.plateau.least_squares import Solution
from grb_assets.curves.plateau.models import MODELS, WILLINGALE_RISE
from grb_assets.curves.plateau.window import Selection, Window
from grb_assets.lake.schema import Columns
from grb_assets.pipeline.bursts.curve_rows import labels

_ENDS = ("start_s", "end_s")


def fitted(window: Window, model: str, rise: bool, curve: LightCurve) -> dict[str, Any]:
    """Fit one model, and give its row."""
    return from_fit(curve, fit_plateaus(curve.detections(), window, rise=rise, models=[model])[0])


def from_fit(curve: LightCurve, fit: PlateauFit) -> dict[str, Any]:
    """One row."""
    row = labels(curve) | {"model": fit.model, "flux_scale": curve.flux_scale}
    row |= {"status": "ok" if fit.solution else "no_fit", "reason": fit.reason or None}
    if selection := fit.selection:
        row |= {"t_start_s": 10**selection.start, "t_end_s": 10**selection.end, "window_source": selection.source}
        for kind, intervals in (("flare", selection.flares), ("bump", selection.bumps)):
            row |= {f"{kind}_{end}": [10 ** each[k] for each in intervals] for k, end in enumerate(_ENDS)}
        row["has_flares"] = selection.has_flares if selection.source != "all" else None
    if solution := fit.solution:
        for name in solution.model.parameters:
            row |= {name: solution[name], f"{name}_err": solution.error(name)}
        row |= {"covariance": solution.covariance.ravel().tolist(), "cov_ta_fa": float(solution.covariance[0, 1])}
        row |= {"chi2": solution.chi2, "dof": solution.dof, "n_points": solution.dof + len(solution.values)}
    if steep := fit.steep:
        row |= {"steep_alpha": steep.alpha, "steep_log_flux": steep.log_flux}
        row |= dict(zip(("joint_log_ta", "joint_log_fa", "joint_alpha"), steep.plateau.tolist(), strict=False))
    return row | (vars(fit.shape) if fit.shape else {})


def to_fits(columns: Columns) -> list[PlateauFit]:
    """The windows and solutions of one band's rows."""
    return [_to_fit({name: column[k] for name, column in columns.items()}) for k in range(len(columns["model"]))]


def _to_fit(row: dict[str, Any]) -> PlateauFit:
    selection = solution = None
    if row["window_source"]:
        flares, bumps = (
            tuple(zip(*(np.log10(row[f"{kind}_{end}"]).tolist() for end in _ENDS), strict=True))
            for kind in ("flare", "bump")
        )
        selection = Selection(np.log10(row["t_start_s"]), np.log10(row["t_end_s"]), flares, row["window_source"], bumps)
    if row["status"] == "ok":
        model = WILLINGALE_RISE if row["rise"] > 0 else MODELS[row["model"]]
        values = np.array([row[name] for name in model.parameters])
        solution = Solution(
            model, values, np.reshape(row["covariance"], (len(values), -1)), row["chi2"], int(row["dof"])
        )
    return PlateauFit(row["model"], selection, solution, row["reason"] or "")
