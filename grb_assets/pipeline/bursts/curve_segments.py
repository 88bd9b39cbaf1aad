"""`curve_segments`: each curve as power laws, with the phase that each one is."""

from typing import Any

from grb_assets.curves.plateau import scorer
from grb_assets.curves.plateau.phases import segments_of
from grb_assets.pipeline.bursts.overrides import OVERRIDES
from grb_assets.pipeline.bursts.raw_light_curves import RAW_LIGHT_CURVES, curves_by_band
from grb_assets.pipeline.bursts.selection import BURSTS
from grb_assets.pipeline.engine.asset import Asset
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output


def _compute(inputs: Inputs, output: Output) -> None:
    rows = [
        {
            "grb": inputs.key,
            "band": band,
            "segment": number,
            "t_start_s": 10**segment.start,
            "t_end_s": 10**segment.end,
            "alpha": segment.alpha,
            "alpha_err": segment.alpha_err,
            "phase": phase,
            "log_flux_start": segment.log_flux,
        }
        for band, curve in curves_by_band(inputs).items()
        for number, (segment, phase) in enumerate(segments_of(curve, inputs.source(OVERRIDES)), start=1)
    ]
    output.table("curve_segments", rows)


def _shows(inputs: Inputs) -> dict[str, Any]:
    shown: dict[str, list[str]] = {}
    for row in inputs.rows(CURVE_SEGMENTS):
        shown.setdefault(row["band"], []).append(f"{row['phase']} ({row['alpha']:.2f}) to {row['t_end_s']:.3g} s")
    return {f"phases in {band} (alpha)": ", ".join(phases) for band, phases in shown.items()}


CURVE_SEGMENTS = Asset(
    name="curve_segments",
    group="plateaus",
    scope=BURSTS,
    reads=(RAW_LIGHT_CURVES, OVERRIDES, scorer.FILES["flares"]),
    compute=_compute,
    shows=_shows,
)
