"""`population_bilstm`: the shipped network, until the user retrains it on the lake's own bursts."""

import zlib
from functools import partial
from typing import Any

import numpy as np

from grb_assets.arrays import Weights, generator
from grb_assets.curves.light_curve import Points
from grb_assets.curves.population import shipped
from grb_assets.curves.population.inputs import FEATURES
from grb_assets.files import sha256
from grb_assets.pipeline.bursts.raw_light_curves import RAW_LIGHT_CURVES, curves_of_all
from grb_assets.pipeline.engine.asset import Asset, Read
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.engine.scope import Scope
from grb_assets.pipeline.engine.workers import spread
from grb_assets.pipeline.settings import PopulationSettings
from grb_assets.weights import to_bytes

POPULATION = Scope(
    name="population", folder="shared/population_bilstm", op="population_bilstm", settings=PopulationSettings
)


def _is_shipped(settings: PopulationSettings) -> bool:
    return settings.origin == "shipped"


def _compute(inputs: Inputs, output: Output) -> None:
    settings = inputs.settings
    if settings.origin == "shipped":
        ensemble, trained_on = shipped.weights(), shipped.trained_on()
    else:
        curves = [curve for curve in curves_of_all(inputs) if not _is_held_out(str(curve.name), settings.hold_out)]
        train = partial(_train_member, [curve.detections() for curve in curves], settings.steps, settings.seed)
        members = dict(spread(train, range(settings.networks), worth_a_process=1))
        ensemble = {name: np.concatenate([members[k][name] for k in sorted(members)]) for name in members[0]}
        trained_on = sorted({str(curve.name) for curve in curves})
    row = {"origin": settings.origin, "trained_on": trained_on}
    output.table("population_bilstm", [row | output.weights("weights", ensemble, FEATURES)])
    output.set_version(sha256(to_bytes(ensemble))[:20])


def _is_held_out(name: str, share: float) -> bool:
    """It depends on the name alone, so a burst stays on its side as the lake grows."""
    return zlib.crc32(name.encode()) % 1000 < 1000 * share


def _train_member(curves: list[Points], steps: int, seed: int, member: int) -> tuple[int, Weights]:
    from grb_assets.curves.population.training import train

    return member, train(curves, steps, generator(seed, f"member {member}"))


def _shows(inputs: Inputs) -> dict[str, Any]:
    (row,) = inputs.rows(POPULATION_BILSTM)
    return {"origin": row["origin"], "bursts seen": len(row["trained_on"]), "parameters": row["n_parameters"]}


POPULATION_BILSTM = Asset(
    name="population_bilstm",
    group="reconstruction",
    scope=POPULATION,
    reads=(
        Read(shipped.PATH, when=_is_shipped),
        Read(shipped.BURSTS_PATH, when=_is_shipped),
        # Training takes minutes and changes every reconstruction, so a new burst does not set it off.
        Read(RAW_LIGHT_CURVES, when=lambda settings: not _is_shipped(settings), is_followed=False),
    ),
    settings=lambda settings: ("origin",) if _is_shipped(settings) else tuple(PopulationSettings.model_fields),
    compute=_compute,
    shows=_shows,
)
