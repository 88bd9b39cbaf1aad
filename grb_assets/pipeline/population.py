"""`population_bilstm`: the shipped network, until the user retrains it on the lake's own bursts."""

import zlib
from functools import cache, lru_cache, partial

import numpy as np

from grb_assets.arrays import Weights, generator
from grb_assets.curves.light_curve import Points
from grb_assets.curves.population import shipped
from grb_assets.errors import InputError
from grb_assets.files import digest, sha256
from grb_assets.lake import database
from grb_assets.lake.manifest import Record
from grb_assets.lake.store import Lake
from grb_assets.pipeline import stored
from grb_assets.pipeline.settings import TrainingSettings
from grb_assets.pipeline.steps import Output, Step, ensure, stored_weights
from grb_assets.pipeline.workers import spread

OWNER = "shared/population_bilstm"
ASSET = "population_bilstm"
CODE_VERSION = "1"


def make(lake: Lake, action: str, settings: TrainingSettings) -> Record:
    """`keep` the network in use, `retrain` it, or `restore` the shipped one."""
    if action not in ("keep", "retrain", "restore"):
        raise InputError(f"expected the action keep, retrain or restore, got {action!r}")
    record = retrain(lake, settings) if action == "retrain" else install(lake, discard_retrained=action == "restore")
    if action != "keep":
        database.refresh(lake)
    return record


def install(lake: Lake, *, discard_retrained: bool = False) -> Record:
    """Put the shipped network in the lake, unless the lake has a retrained one."""

    def compute(out: Output) -> None:
        row = {"origin": "shipped", "trained_on": shipped.trained_on()}
        out.table(ASSET, [row | out.weights("weights", shipped.weights())])

    if _is_retrained(record := lake.record(OWNER)) and not discard_retrained:
        return record
    return ensure(lake, OWNER, [Step(ASSET, CODE_VERSION, compute, outside={"file:shipped": _shipped_hash()})])


def retrain(lake: Lake, settings: TrainingSettings) -> Record:
    """Train a new ensemble from scratch on the lake's curves, less a held-out share."""
    curves = [c for c in stored.curves(lake) if zlib.crc32(str(c.name).encode()) % 1000 >= 1000 * settings.hold_out]
    names = sorted({str(curve.name) for curve in curves})
    content = digest(names, sha256(b"".join(curve.flux.tobytes() for curve in curves)))
    step = Step(ASSET, CODE_VERSION, lambda _: None, settings=settings.model_dump(), outside={"bursts:curves": content})
    if step.why_stale(record := lake.record(OWNER)) is None:
        return record
    # Training takes minutes, so it runs outside the lock, and a failure leaves the present network in place.
    ensemble = train_ensemble([curve.detections() for curve in curves], settings)

    def compute(out: Output) -> None:
        out.table(ASSET, [{"origin": "retrained", "trained_on": names} | out.weights("weights", ensemble)])

    return ensure(lake, OWNER, [Step(ASSET, CODE_VERSION, compute, settings=step.settings, outside=step.outside)])


def train_ensemble(curves: list[Points], settings: TrainingSettings) -> Weights:
    """Train the members side by side."""
    members = dict(spread(partial(_train_member, curves, settings), range(settings.networks), worth_a_process=1))
    return {name: np.concatenate([members[k][name] for k in sorted(members)]) for name in members[0]}


def _train_member(curves: list[Points], settings: TrainingSettings, member: int) -> tuple[int, Weights]:
    from grb_assets.curves.population.training import train

    return member, train(curves, settings.steps, generator(settings.seed, f"member {member}"))


def version(lake: Lake) -> str:
    """What identifies the network in use."""
    record = lake.record(OWNER)
    return record.entries[ASSET].data_version if _is_retrained(record) else _shipped_hash()


@lru_cache(maxsize=2)
def weights(lake: Lake, wanted: str) -> Weights | None:
    """The weights whose `version` is `wanted`; None stands for the shipped ones."""
    if wanted == _shipped_hash():
        return None
    with lake.lock(OWNER):
        return stored_weights(lake, lake.record(OWNER), ASSET)


def trained_on(lake: Lake) -> list[str]:
    """The bursts that the network in use has seen."""
    with lake.lock(OWNER):
        record = lake.record(OWNER)
        return list(lake.table(record, ASSET)["trained_on"][0]) if _is_retrained(record) else shipped.trained_on()


def _is_retrained(record: Record) -> bool:
    return ASSET in record.entries and "bursts:curves" in record.entries[ASSET].inputs


@cache
def _shipped_hash() -> str:
    return sha256(shipped.PATH.read_bytes())[:20]
