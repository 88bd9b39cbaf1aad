"""`selection_function`: the chance that a plateau of a given Ta and Fa gets into a sample."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from grb_assets.arrays import Floats, generator
from grb_assets.cosmology.selection import LOG_FA, LOG_FLUENCE_RANGE, LOG_TA, FluxLimit, Measured, Selection
from grb_assets.curves import injection
from grb_assets.curves.light_curve import XRT_BAND
from grb_assets.curves.plateau.window import Window
from grb_assets.lake.manifest import Record
from grb_assets.pipeline.bursts import fit_rows
from grb_assets.pipeline.bursts.overrides import OVERRIDES
from grb_assets.pipeline.bursts.plateau_fits import PLATEAU_FITS
from grb_assets.pipeline.bursts.raw_light_curves import RAW_LIGHT_CURVES, curves_of_all
from grb_assets.pipeline.bursts.swift_catalogue import SWIFT_CATALOGUE
from grb_assets.pipeline.calibration.lake_sample import Cuts, Row
from grb_assets.pipeline.calibration.plateau_sample import (
    DRAWN_FROM,
    LAKE_PLATEAUS,
    PLATEAU_SAMPLE,
    is_of_lake,
    parents,
)
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.engine.asset import Asset, Given, Read, Source
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.engine.workers import spread
from grb_assets.pipeline.settings import CalibrationSettings, FitSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_INJECTIONS = 6000
_INJECTIONS_A_HOST = 30
_BATCH = 60


def _drawn_from(env: Environment, record: Record, settings: CalibrationSettings) -> Given | None:
    entry = record.entries.get(PLATEAU_SAMPLE.name)
    return Given(None, entry.notes.get(DRAWN_FROM, "")) if entry and is_of_lake(settings) else None


LAKE_COVERAGE = Source(
    "lake_coverage",
    "The lake's flux scale, its fitter, and its size to a factor of two. One more burst changes no selection.",
    _drawn_from,
)


def measure(hosts: Sequence[injection.Host], fitting: FitSettings, cuts: Cuts, count: int, seed: int) -> Measured:
    """Inject `count` plateaus evenly over log Ta and log Fa Ta, fit them, and apply the cuts."""
    rng = generator(seed, "injections")
    log_ta = rng.uniform(LOG_TA[0], LOG_TA[-1], count)
    log_fa = rng.uniform(*LOG_FLUENCE_RANGE, count) - log_ta
    batches = list(enumerate(np.array_split(np.column_stack([log_ta, log_fa]), -(-count // _BATCH))))
    fitted = dict(spread(partial(_fitted, hosts, fitting, seed), batches, worth_a_process=5, chunk=2))
    objections = cuts.to_fits([row for number, _ in batches for row in fitted[number]], are_injected=True)
    return Measured.from_injections(log_ta, log_fa, np.array([not each for each in objections]))


def _fitted(
    hosts: Sequence[injection.Host], fitting: FitSettings, seed: int, batch: tuple[int, Floats]
) -> tuple[int, list[Row]]:
    number, truths = batch
    rng = generator(seed, f"injections {number}")
    curves = (injection.inject(log_ta, log_fa, hosts, rng) for log_ta, log_fa in truths)
    return number, [fit_rows.fitted(Window(), ["willingale"], fitting, curve)[0] for curve in curves]


def _compute(inputs: Inputs, output: Output) -> None:
    selection: Selection | None = None
    if inputs.has(PLATEAU_FITS):
        cuts, (fits, fitting) = Cuts.of(inputs.settings), parents(inputs)
        curves = {curve.name: curve for curve in curves_of_all(inputs) if curve.band == XRT_BAND}
        hosts = [injection.Host.of(curves[fit["grb"]], fit["t_start_s"]) for fit in fits]
        count = min(_INJECTIONS_A_HOST * len(hosts), MOST_INJECTIONS)
        selection = measure(hosts, fitting, cuts, count, inputs.settings.seed)
        output.note("injections", count)
        output.note("hosts", len(hosts))
        output.note("not simulated", " AND ".join(each.sql for each in cuts.not_simulated))
    elif inputs.settings.flux_limit:
        selection = FluxLimit(np.log10(inputs.settings.flux_limit))
        output.note("flux limit", inputs.settings.flux_limit)
    grid = dict(zip(("log_ta", "log_fa"), map(np.ravel, np.meshgrid(LOG_TA, LOG_FA, indexing="ij")), strict=True))
    rows = [{"sample": inputs.key, "probability": selection.chance.ravel(), **grid}] if selection else []
    output.table("selection_function", rows)
    output.set_version(f"{output.entry.files['selection_function']} {inputs.settings.flux_limit}")


def stored_selection(inputs: Inputs) -> Selection | None:
    """None where it is unknown."""
    if limit := inputs.notes(SELECTION_FUNCTION).get("flux limit"):
        return FluxLimit(np.log10(limit))
    chance = inputs.table(SELECTION_FUNCTION)["probability"]
    return Measured(chance.reshape(len(LOG_TA), -1)) if len(chance) else None


def kind_of(selection: Selection | None) -> str:
    """For the tables."""
    return "unknown" if selection is None else "measured" if isinstance(selection, Measured) else "flux limit"


def _shows(inputs: Inputs) -> dict[str, Any]:
    return {"selection": kind_of(stored_selection(inputs))}


def _draws(inputs: Inputs) -> dict[str, "Figure"]:
    if not isinstance(selection := stored_selection(inputs), Measured):
        return {}
    from grb_assets.plots import samples
    from grb_assets.plots.style import titled

    figure = samples.selection(selection.chance, inputs.table(PLATEAU_SAMPLE))
    return {"selection": titled(figure, f"Sample: {inputs.key}")}


_OF_LAKE = Read(RAW_LIGHT_CURVES, when=is_of_lake, is_followed=False, through=LAKE_PLATEAUS)
SELECTION_FUNCTION: Asset = Asset(
    name="selection_function",
    group="calibration",
    scope=SAMPLES,
    version=f"1.{PLATEAU_FITS.version}",
    reads=(
        LAKE_COVERAGE,
        Read(PLATEAU_SAMPLE, is_followed=False),
        Read(OVERRIDES, when=is_of_lake, is_followed=False),
        *(replace(_OF_LAKE, target=asset) for asset in (RAW_LIGHT_CURVES, PLATEAU_FITS, SWIFT_CATALOGUE)),
    ),
    settings=lambda settings: ("flux_limit", *(("where", "platinum_cuts", "seed") if is_of_lake(settings) else ())),
    compute=_compute,
    shows=_shows,
    draws=_draws,
)
