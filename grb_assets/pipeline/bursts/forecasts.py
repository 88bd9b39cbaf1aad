"""`forecasts`: each curve's future. Those that were made from other spans of data stay, to show how they fared."""

from typing import Any

from grb_assets.curves.forecasting import outlook
from grb_assets.curves.forecasting.forecast import Forecast, forecast
from grb_assets.curves.light_curve import LightCurve
from grb_assets.errors import NoResultError
from grb_assets.files import digest
from grb_assets.pipeline.bursts import curve_rows
from grb_assets.pipeline.bursts.raw_light_curves import RAW_LIGHT_CURVES, curves_by_band, fullest
from grb_assets.pipeline.bursts.selection import BURSTS
from grb_assets.pipeline.engine.asset import Asset
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.population.population_forecaster import POPULATION_FORECASTER

_YOUNG_S = 86_400


def _compute(inputs: Inputs, output: Output) -> None:
    earlier, rows, latest = output.earlier_rows("forecasts"), [], []
    for band, curve in curves_by_band(inputs).items():
        history = [
            row | {"is_latest": False} for row in earlier if (row["band"], row["flux_unit"]) == (band, curve.unit)
        ]
        try:
            found = forecast(curve, weights=inputs.weights(POPULATION_FORECASTER))
        except NoResultError:
            rows += history
            continue
        rows += [row for row in history if row["made_from_s"] != found.made_from_s]
        rows.append(curve_rows.from_forecast(curve, found) | {"grb": inputs.key})
        latest.append([band, found.made_from_s, found.log_flux.tolist(), found.log_flux_err.tolist()])
    output.table("forecasts", rows)
    output.set_version(digest(latest))


def is_live(made: list[Forecast]) -> bool:
    """Whether a band's forecasts are worth a figure: its data end within a day, or it has been followed as it grew."""
    return len(made) > 1 or made[0].made_from_s < _YOUNG_S


def in_words(curve: LightCurve, found: Forecast) -> dict[str, str]:
    """The flux at the next round times, and the end of a young burst's plateau."""
    plateau = outlook.plateau_sentence(curve, found) if found.made_from_s < _YOUNG_S else ""
    return outlook.described(curve, found, outlook.usual_times(found)) | ({"plateau": plateau} if plateau else {})


def _of_fullest(inputs: Inputs) -> tuple[LightCurve, list[Forecast]] | None:
    made = {band: curve_rows.to_forecasts(rows) for band, rows in curve_rows.by_value(inputs.table(FORECASTS)).items()}
    if not (curves := {band: curve for band, curve in curves_by_band(inputs).items() if made.get(band)}):
        return None
    curve = fullest(curves)
    return curve, made[curve.band]


def _shows(inputs: Inputs) -> dict[str, Any]:
    if not (stored := _of_fullest(inputs)):
        return {"forecast": "none, since there are too few detections"}
    curve, (*earlier, found) = stored
    shown = {"from data up to": outlook.duration(found.made_from_s), "earlier forecasts": len(earlier)}
    return shown | in_words(curve, found)


def _draws(inputs: Inputs) -> dict[str, bytes]:
    from grb_assets.plots.forecasts import chart
    from grb_assets.plots.previews import preview

    stored = _of_fullest(inputs)
    return {"forecast": preview(chart(*stored))} if stored and is_live(stored[1]) else {}


FORECASTS: Asset = Asset(
    name="forecasts",
    group="forecasts",
    scope=BURSTS,
    reads=(RAW_LIGHT_CURVES, POPULATION_FORECASTER),
    version="2",
    compute=_compute,
    shows=_shows,
    draws=_draws,
)
