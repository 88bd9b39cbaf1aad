"""`plateau_fits`: each model's fit to a burst's measured points."""

from typing import Any

from grb_assets.curves.plateau import scorer
from grb_assets.curves.plateau.fit import PlateauFit
from grb_assets.curves.plateau.fitters import model_names
from grb_assets.pipeline.bursts import curve_rows, fit_rows
from grb_assets.pipeline.bursts.overrides import OVERRIDES, in_band
from grb_assets.pipeline.bursts.raw_light_curves import RAW_LIGHT_CURVES, curves_by_band, fullest
from grb_assets.pipeline.bursts.selection import BURSTS
from grb_assets.pipeline.engine.asset import Asset
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.settings import FitSettings

_SHOWN = {"log_ta": "log Ta (s)", "log_fa": "log Fa", "alpha": "alpha"}


def _compute(inputs: Inputs, output: Output) -> None:
    settings = FitSettings(fitter=inputs.settings.fitter, rise=inputs.settings.rise)
    models = list(dict.fromkeys(["willingale", *model_names(inputs.settings.models, settings.fitter)]))
    curves, window = curves_by_band(inputs), inputs.source(OVERRIDES)
    rows = [
        row | {"grb": inputs.key}
        for band, curve in curves.items()
        for row in fit_rows.fitted(in_band(window, band, curves), models, settings, curve)
    ]
    output.table("plateau_fits", rows)


def fits_by_band(inputs: Inputs) -> dict[str, list[PlateauFit]]:
    """One burst's stored fits, Willingale's first."""
    return {band: fit_rows.to_fits(rows) for band, rows in curve_rows.by_value(inputs.table(PLATEAU_FITS)).items()}


def _shows(inputs: Inputs) -> dict[str, Any]:
    band = fullest(curves_by_band(inputs)).band
    fit = next(row for row in inputs.rows(PLATEAU_FITS) if (row["band"], row["model"]) == (band, "willingale"))
    chance = {} if fit["p_plateau"] is None else {"chance of a plateau": round(fit["p_plateau"], 2)}
    if fit["status"] == "in_progress":
        return {"in progress": f"log Ta (s) > {fit['log_ta_lo']:.2f}"} | chance
    if fit["status"] != "ok":
        return {"no fit": fit["reason"]} | chance
    return {label: f"{fit[name]:.2f} ± {fit[f'{name}_err']:.2f}" for name, label in _SHOWN.items()} | {
        "reduced chi-square": round(fit["chi2"] / max(fit["dof"], 1), 2),
        "window (s)": f"{fit['t_start_s']:.4g} to {fit['t_end_s']:.4g}, {fit['window_source']}",
        "class": fit["curve_class"],
        "kind": fit["kind"],
        **chance,
    }


def _draws(inputs: Inputs) -> dict[str, bytes]:
    from grb_assets.plots.light_curves import chart
    from grb_assets.plots.previews import preview

    curve = fullest(curves_by_band(inputs))
    return {"fit": preview(chart(curve, {}, fits_by_band(inputs)[curve.band]))}


PLATEAU_FITS = Asset(
    name="plateau_fits",
    group="plateaus",
    scope=BURSTS,
    reads=(RAW_LIGHT_CURVES, OVERRIDES, *scorer.FILES.values()),
    version="3",
    settings=("fitter", "models", "rise"),
    compute=_compute,
    shows=_shows,
    draws=_draws,
)
