"""`uncertainty_tables`: the first paper's metric for each method and fit, beside its placebo."""

from typing import Any

from grb_assets.curves.plateau.published import fit_selection
from grb_assets.curves.uncertainty import error_fractions
from grb_assets.pipeline.bursts.plateau_fits import PLATEAU_FITS, fits_by_band
from grb_assets.pipeline.bursts.raw_light_curves import RAW_LIGHT_CURVES, curves_by_band
from grb_assets.pipeline.bursts.reconstruction import BY_METHOD, RECONSTRUCTED_CURVES, reconstructions_by_band
from grb_assets.pipeline.engine.asset import Asset
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output


def _compute(inputs: Inputs, output: Output) -> None:
    """The paper's metric is one of least squares, whichever fitter found the window."""
    curves, stored, rows = curves_by_band(inputs), fits_by_band(inputs), []
    verdict = inputs.table(PLATEAU_FITS)["verdict"][0]
    for band, filled in reconstructions_by_band(inputs).items():
        points = curves[band].detections()
        if (window := stored[band][0].selection) is None or stored[band][0].status == "in_progress":
            continue
        for fit in fit_selection(points, window, rise=inputs.settings.rise, verdict=verdict):
            if fit.solution:
                keys = {"grb": inputs.key, "band": band, "method": inputs.variant, "model": fit.model}
                changes = error_fractions(points, fit, filled, points.generator(inputs.settings.seed, "placebo"))
                rows += [keys | vars(change) for change in changes]
    output.table("uncertainty_tables", rows)


def _shows(inputs: Inputs) -> dict[str, Any]:
    shown = {}
    for row in inputs.rows(UNCERTAINTY_TABLES):
        change, placebo = row["percent_change"], row["placebo_percent_change"]
        if row["model"] == "willingale" and None not in (change, placebo):
            shown[f"error of {row['parameter']}"] = f"{change:+.0f}%, and {placebo:+.0f}% by placebo"
    return shown


UNCERTAINTY_TABLES = Asset(
    name="uncertainty_tables",
    group="plateaus",
    reads=(RAW_LIGHT_CURVES, RECONSTRUCTED_CURVES, PLATEAU_FITS),
    settings=("seed", "rise"),
    compute=_compute,
    shows=_shows,
    **BY_METHOD,
)
