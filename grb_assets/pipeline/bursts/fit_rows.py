"""Between plateau fits and the rows of `plateau_fits`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau.fit import PlateauFit
from grb_assets.curves.plateau.fitters import fit_curve
from grb_assets.curves.plateau.least_squares import Solution
from grb_assets.curves.plateau.models import BROKEN_POWER_LAW, MODELS, WILLINGALE, WILLINGALE_RISE
from grb_assets.curves.plateau.two_components import TWO_COMPONENTS
from grb_assets.curves.plateau.window import Selection, Window
from grb_assets.lake.schema import Columns
from grb_assets.pipeline.bursts.curve_rows import labels
from grb_assets.pipeline.settings import FitSettings

_ENDS = ("start_s", "end_s")
_WITH_INTERVALS = ("log_ta", "log_fa", "alpha")


def fitted(window: Window, models: Sequence[str], settings: FitSettings, curve: LightCurve) -> list[dict[str, Any]]:
    """Fit each model, and give its row."""
    fits = fit_curve(curve, window, models, settings.fitter, rise=settings.rise)
    return [_from_fit(curve, fit) | {"fitter": settings.fitter, "verdict": window.verdict} for fit in fits]


def _from_fit(curve: LightCurve, fit: PlateauFit) -> dict[str, Any]:
    row = labels(curve) | {"model": fit.model, "flux_scale": curve.flux_scale}
    row |= {"status": fit.status, "reason": fit.reason or None, "kind": fit.kind}
    row |= {"p_plateau": fit.p_plateau, "log_evidence": fit.log_evidence}
    for name, (low, high) in (fit.intervals or {}).items():
        row |= {f"{name}_lo": low, f"{name}_hi": high} if name in _WITH_INTERVALS else {}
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
        model = _model_of(row)
        values = np.array([row[name] for name in model.parameters])
        solution = Solution(
            model, values, np.reshape(row["covariance"], (len(values), -1)), row["chi2"], int(row["dof"])
        )
    intervals = {"log_ta": (row["log_ta_lo"], None)} if row["status"] == "in_progress" else None
    return PlateauFit(
        row["model"], selection, solution, row["status"], row["reason"] or "", kind=row["kind"], intervals=intervals
    )


def _model_of(row: dict[str, Any]) -> Any:
    if row["model"] != WILLINGALE.name:
        return MODELS.get(row["model"], TWO_COMPONENTS)
    return BROKEN_POWER_LAW if row["kind"] == "internal" else WILLINGALE_RISE if row["rise"] > 0 else WILLINGALE
