"""`symlog_batches`, `bilstm_models` and `reconstructed_curves`: the three stages of every method."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from grb_assets.curves import methods
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau import scorer
from grb_assets.curves.plateau.window import Window
from grb_assets.curves.reconstruction import Reconstruction, SymlogBatches
from grb_assets.errors import NoResultError
from grb_assets.pipeline.bursts import curve_rows
from grb_assets.pipeline.bursts.overrides import OVERRIDES
from grb_assets.pipeline.bursts.raw_light_curves import RAW_LIGHT_CURVES, curves_by_band, fullest
from grb_assets.pipeline.bursts.selection import BURSTS
from grb_assets.pipeline.engine.asset import Asset, Read
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.population.population_bilstm import POPULATION_BILSTM
from grb_assets.pipeline.settings import BurstSettings

BY_METHOD: dict[str, Any] = {
    "scope": BURSTS,
    "variant": lambda settings: settings.method,
    "variant_version": lambda settings: methods.spec(settings.method).version,
}
"""What all assets that are made once for each method declare."""


def _method_settings(settings: BurstSettings) -> tuple[str, ...]:
    return methods.spec(settings.method).settings


def _fits_a_plateau(settings: BurstSettings) -> bool:
    return methods.spec(settings.method).fits_a_plateau


_WINDOW = (Read(OVERRIDES, when=_fits_a_plateau), *(Read(path, when=_fits_a_plateau) for path in scorer.FILES.values()))
_NETWORK = Read(POPULATION_BILSTM, when=lambda settings: methods.spec(settings.method).uses_population)


def _options(inputs: Inputs, curve: LightCurve) -> methods.Options:
    return methods.Options(
        **vars(inputs.settings),
        population=inputs.weights(POPULATION_BILSTM) if inputs.has(POPULATION_BILSTM) else None,
        window=inputs.source(OVERRIDES) if inputs.has(OVERRIDES) else Window(),
    ).for_curve(curve)


def _keys(inputs: Inputs, band: str) -> dict[str, str]:
    return {"grb": inputs.key, "band": band, "method": inputs.variant}


def _prepared(inputs: Inputs) -> Iterator[tuple[LightCurve, SymlogBatches]]:
    curves = curves_by_band(inputs)
    for band, rows in curve_rows.by_value(inputs.table(SYMLOG_BATCHES)).items():
        yield curves[band], curve_rows.to_batches(rows)


def _prepare(inputs: Inputs, output: Output) -> None:
    curves, rows, reasons = curves_by_band(inputs), [], []
    for band, curve in curves.items():
        try:
            batches = methods.prepare(curve.detections(), inputs.variant, _options(inputs, curve))
            rows.append(curve_rows.from_batches(batches) | _keys(inputs, band))
        except NoResultError as error:
            reasons.append(f"{band}: {error}" if len(curves) > 1 else str(error))
    if not rows:
        output.skip("; ".join(reasons))
        return
    output.table("symlog_batches", rows)
    if reasons:
        output.note("skipped", "; ".join(reasons))


def _train(inputs: Inputs, output: Output) -> None:
    rows = []
    for curve, batches in _prepared(inputs):
        model = methods.load(inputs.variant).train(curve.detections(), batches, _options(inputs, curve))
        rows.append(_keys(inputs, curve.band) | output.weights(f"weights:{curve.band}", model))
    output.table("bilstm_models", rows)


def _predict(inputs: Inputs, output: Output) -> None:
    rows = []
    for curve, batches in _prepared(inputs):
        model = inputs.weights(BILSTM_MODELS, f"weights:{curve.band}")
        filled = methods.predict(curve.detections(), batches, model, inputs.variant, _options(inputs, curve))
        rows.append(curve_rows.from_reconstruction(curve, inputs.variant, filled) | {"grb": inputs.key})
    output.table("reconstructed_curves", rows)


def reconstructions_by_band(inputs: Inputs) -> dict[str, Reconstruction]:
    """One burst's stored curves, by the step's method."""
    by_band = curve_rows.by_value(inputs.table(RECONSTRUCTED_CURVES))
    return {band: curve_rows.to_reconstruction(rows) for band, rows in by_band.items()}


def _shows_batches(inputs: Inputs) -> dict[str, Any]:
    rows = inputs.table(SYMLOG_BATCHES)
    return {"batches": int(rows["batch"].max()) + 1, "rows with data": int(rows["is_observed"].sum())}


def _shows_curves(inputs: Inputs) -> dict[str, Any]:
    rows = inputs.table(RECONSTRUCTED_CURVES)
    shown = {"share in gaps": round(float(rows["in_gap"].mean()), 2)}
    if rows["in_gap"].any():
        shown["median error in gaps (dex)"] = round(float(np.median(rows["log_flux_err"][rows["in_gap"]])), 3)
    return shown


def _draws_curves(inputs: Inputs) -> dict[str, bytes]:
    from grb_assets.plots.light_curves import chart
    from grb_assets.plots.previews import preview

    filled = reconstructions_by_band(inputs)
    curve = fullest({band: curve for band, curve in curves_by_band(inputs).items() if band in filled})
    return {inputs.variant: preview(chart(curve, {inputs.variant: filled[curve.band]}))}


SYMLOG_BATCHES = Asset(
    name="symlog_batches",
    group="reconstruction",
    reads=(RAW_LIGHT_CURVES, *_WINDOW),
    settings=_method_settings,
    compute=_prepare,
    shows=_shows_batches,
    **BY_METHOD,
)
BILSTM_MODELS: Asset = Asset(
    name="bilstm_models",
    group="reconstruction",
    reads=(RAW_LIGHT_CURVES, SYMLOG_BATCHES, _NETWORK, *_WINDOW),
    settings=_method_settings,
    compute=_train,
    shows=lambda inputs: {"parameters": int(inputs.table(BILSTM_MODELS)["n_parameters"].sum())},
    **BY_METHOD,
)
RECONSTRUCTED_CURVES = Asset(
    name="reconstructed_curves",
    group="reconstruction",
    reads=(RAW_LIGHT_CURVES, SYMLOG_BATCHES, BILSTM_MODELS, _NETWORK, *_WINDOW),
    settings=_method_settings,
    compute=_predict,
    shows=_shows_curves,
    draws=_draws_curves,
    **BY_METHOD,
)
