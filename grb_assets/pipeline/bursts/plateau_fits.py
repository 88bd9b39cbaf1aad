"""`plateau_fits`: each model's fit to a burst's measured points."""

from typing import Any

from grb_assets.curves.plateau import scorer
from grb_assets.curves.plateau.fit import PlateauFit, fit_plateaus
from grb_assets.pipeline.bursts import curve_rows, fit_rows
from grb_assets.pipeline.bursts.overrides import OVERRIDES
from grb_assets.pipeline.bursts.raw_light_curves import RAW_LIGHT_CURVES, curves_by_band, fullest
from grb_assets.pipeline.bursts.selection import BURSTS
from grb_assets.pipeline.engine.asset import Asset
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output

_SHOWN = {"log_ta": "log Ta (s)", "log_fa": "log Fa", "alpha": "alpha"}


def _compute(inputs: Inputs, output: Output) -> None:
    rows = []
    for curve in curves_by_band(inputs).values():
        fits = fit_plateaus(curve.detections(), inputs.source(OVERRIDES), rise=inputs.settings.rise)
        rows += [fit_rows.from_fit(curve, fit) | {"grb": inputs.key} for fit in fits]
    output.table("plateau_fits", rows)


def fits_by_band(inputs: Inputs) -> dict[str, list[PlateauFit]]:
    """One burst's stored fits, Willingale's first."""
    return {band: fit_rows.to_fits(rows) for band, rows in curve_rows.by_value(inputs.table(PLATEAU_FITS)).items()}


def _shows(inputs: Inputs) -> dict[str, Any]:
    band = fullest(curves_by_band(inputs)).band
    fit = next(row for row in inputs.rows(PLATEAU_FITS) if (row["band"], row["model"]) == (band, "willingale"))
    if fit["status"] != "ok":
        return {"no fit": fit["reason"]}
    return {label: f"{fit[name]:.2f} ± {fit[f'{name}_err']:.2f}" for name, label in _SHOWN.items()} | {
        "reduced chi-square": round(fit["chi2"] / fit["dof"], 2),
        "window (s)": f"{fit['t_start_s']:.4g} to {fit['t_end_s']:.4g}, {fit['window_source']}",
        "class": fit["curve_class"],
    }


def _draws(inputs: Inputs) -> dict[str, bytes]:
    from grb_assets.plots.previews import preview

    curve = fullest(curves_by_band(inputs))
    return {"fit": preview(curve, {}, fits_by_band(inputs)[curve.band])}


PLATEAU_FITS = Asset(
    name="plateau_fits",
    group="plateaus",
    scope=BURSTS,
    reads=(RAW_LIGHT_CURVES, OVERRIDES, *scorer.FILES.values()),
    settings=("rise",),
    compute=_compute,
    shows=_shows,
    draws=_draws,
)
