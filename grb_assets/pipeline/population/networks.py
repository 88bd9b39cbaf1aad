"""What the population's networks share: each is the shipped one, until the user retrains it on the lake's bursts."""

import zlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load

from grb_assets.arrays import Weights
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.population.shipped import BURSTS_PATH
from grb_assets.errors import NoResultError
from grb_assets.files import sha256
from grb_assets.lake.store import Lake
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


def training_curves(inputs: Inputs) -> tuple[list[LightCurve], list[str]]:
    """The curves that are not held out, and their bursts. The name alone decides, so a burst keeps its side."""
    least = 1000 * inputs.settings.hold_out
    curves = [curve for curve in curves_of_all(inputs) if zlib.crc32(str(curve.name).encode()) % 1000 >= least]
    return curves, sorted({str(curve.name) for curve in curves})


def ensemble_of(train: Callable[[int], Weights], count: int) -> Weights:
    """Members that are trained side by side. `train` takes a member's number."""
    members = dict(spread(partial(_numbered, train), range(count), worth_a_process=1))
    return {name: np.concatenate([members[k][name] for k in range(count)]) for name in members[0]}


def _numbered(train: Callable[[int], Weights], member: int) -> tuple[int, Weights]:
    return member, train(member)


def store(
    asset: Asset, inputs: Inputs, output: Output, ensemble: Weights, features: Sequence[str], trained_on: list[str]
) -> None:
    """Its readers depend on the weights alone."""
    row = {"origin": inputs.settings.origin, "trained_on": trained_on}
    output.table(asset.name, [row | output.weights("weights", ensemble, features)])
    output.set_version(sha256(to_bytes(ensemble))[:20])


def retrained_weights(lake: Lake, network: Asset) -> Weights | None:
    """None if the lake uses the weights that ship."""
    entry = lake.record(POPULATION.folder).entries.get(network.name)
    if not entry or entry.settings["origin"] != "retrained":
        return None
    if entry.code_version != network.version:
        raise NoResultError(f"the lake's own {network.name} is stale; `grb retrain` makes it again")
    return load(lake.get(POPULATION.folder, entry.files["weights"]))


def _is_shipped(settings: PopulationSettings) -> bool:
    return settings.origin == "shipped"


def network_asset(
    name: str, group: str, shipped: Path, compute: Callable[[Inputs, Output], None], version: str = "1"
) -> Asset:
    """`shipped` is the file of its weights."""

    def shows(inputs: Inputs) -> dict[str, Any]:
        (row,) = inputs.rows(asset)
        return {"origin": row["origin"], "bursts seen": len(row["trained_on"]), "parameters": row["n_parameters"]}

    asset = Asset(
        name=name,
        group=group,
        scope=POPULATION,
        reads=(
            Read(shipped, when=_is_shipped),
            Read(BURSTS_PATH, when=_is_shipped),
            # Training takes minutes and changes every burst's results, so a new burst does not set it off.
            Read(RAW_LIGHT_CURVES, when=lambda settings: not _is_shipped(settings), is_followed=False),
        ),
        settings=lambda settings: ("origin",) if _is_shipped(settings) else tuple(PopulationSettings.model_fields),
        version=version,
        compute=compute,
        shows=shows,
    )
    return asset
