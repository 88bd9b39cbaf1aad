"""The samples of a lake, by which calibrations are partitioned, and how they are named."""

from collections.abc import Sequence
from pathlib import Path

from grb_assets.errors import InputError
from grb_assets.pipeline.bursts.files import distinct_name
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.scope import Changes, Partitions, Resolved, Scope
from grb_assets.pipeline.settings import CalibrationSettings

_FOLDER = "shared/sample-"


def own_sample(env: Environment) -> str:
    """The name of the sample that is made of the lake's own fits."""
    return "simulated" if env.lake.settings["product"] == "simulated" else "lake"


def name_and_source(env: Environment, typed: str) -> tuple[str, str]:
    """A sample's name in the tables, and its setting `sample`: platinum, lake, or a file's absolute path."""
    if typed == "platinum":
        return typed, typed
    if typed in ("lake", own_sample(env)):
        return own_sample(env), "lake"
    if (path := env.folder / Path(typed).expanduser()).is_file():
        return distinct_name(None, path, lambda name: _is_taken(env, name, path.resolve())), str(path.resolve())
    if typed in env.lake.names(_FOLDER) and (source := env.lake.record(_FOLDER + typed).settings.get("sample")):
        return typed, source
    raise InputError(f"expected the sample platinum, lake or a file, got {typed!r}, which is not in {env.folder}")


def _is_taken(env: Environment, name: str, path: Path) -> bool:
    """A name passes to another file once its own is gone."""
    holder = env.lake.record(_FOLDER + name).settings.get("sample", path)
    return name in ("platinum", "lake", "simulated") or (Path(holder).exists() and Path(holder).resolve() != path)


def _resolve(env: Environment, typed: Sequence[str], changes: Changes) -> Resolved:
    """The setting `sample`, if it is given, stands in for the partition."""
    resolved = Resolved()
    for text in [changes["sample"]] if "sample" in changes else typed or ["platinum"]:
        stored = env.lake.record(_FOLDER + text).settings if text in env.lake.names(_FOLDER) else {}
        is_partition = "sample" not in changes and "sample" in stored
        name, source = (text, stored["sample"]) if is_partition else name_and_source(env, text)
        resolved.keys[text], resolved.changes[name] = name, {"sample": source}
    return resolved


SAMPLES = Scope(
    name="samples",
    folder=_FOLDER,
    op="calibration",
    settings=CalibrationSettings,
    partitions=Partitions(
        resolve=_resolve,
        listed=lambda env: list(dict.fromkeys(["platinum", own_sample(env), *env.lake.names(_FOLDER)])),
    ),
    variant=lambda settings: settings.network,
    variant_settings=("network", "members", "device"),
)
