"""The samples of a lake, by which calibrations are partitioned, and how they are named."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from grb_assets.errors import InputError
from grb_assets.pipeline.bursts.files import distinct_name
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.scope import Changes, Partitions, Resolved, Scope
from grb_assets.pipeline.settings import CalibrationSettings
from grb_assets.sources import sample_file
from grb_assets.sources.names import is_key, lake_key
from grb_assets.sources.readers import load

_FOLDER = "shared/sample-"
_RESERVED = ("platinum", "lake", "simulated")
_CUTS = ("where", "platinum_cuts", "flux_limit")
READY: dict[str, dict[str, Any]] = {
    "long": {"where": "burst_class = 'long'"},
    "short": {"where": "burst_class IN ('short', 'short_ee')"},
    "gold-like": {"where": "platinum_a AND n_plateau_points >= 5"},
    "platinum-like": {"platinum_cuts": True},
}
"""Samples of the lake that need only be named."""


def own_sample(env: Environment) -> str:
    """The name of the sample that is made of the lake's own fits."""
    return "simulated" if env.lake.settings["product"] == "simulated" else "lake"


def requested(env: Environment, typed: str, changes: Changes, name: str | None = None) -> tuple[str, dict[str, Any]]:
    """A sample's name in the tables, and the settings that define it, from what a user has typed.

    The setting `sample` among them is platinum, lake, or a file's absolute path.
    """
    own_name, defining = _known(env, typed)
    if name is not None:
        if not is_key(name) or (name != own_name and name in (*_RESERVED, *READY)):
            raise InputError(f"expected a --name of letters, digits, - and _ that no ready sample has, got {name!r}")
        stored = env.lake.record(_FOLDER + own_name).settings if name != own_name and own_name not in _RESERVED else {}
        return name, {key: stored[key] for key in _CUTS if key in stored} | defining
    if own_name == own_sample(env) and changes.get("platinum_cuts"):
        own_name, defining = _known(env, "platinum-like")
    if changes.get("where") not in (None, "", defining.get("where")) and own_name in (*_RESERVED, *READY):
        raise InputError("--where makes a sample of its own, beside the others; give it a --name")
    return own_name, defining


def typed_or_implied(env: Environment, changes: Changes, name: str | None) -> str:
    """The sample that a command means. A name that exists is that sample, and a condition alone is on the lake."""
    if name in env.lake.names(_FOLDER) and "sample" not in changes:
        return str(name)
    return changes.get("sample", "lake" if changes.get("where") or changes.get("platinum_cuts") else "platinum")


def several_in(env: Environment, typed: str) -> dict[str, str]:
    """If `typed` is a file of several samples, as an export can be, a name and a condition for each."""
    if typed in _RESERVED or not (path := env.folder / Path(typed).expanduser()).is_file():
        return {}
    labels = set(sample_file.parse(load(path), str(path)).labels)
    quoted = {label: label.replace("'", "''") for label in sorted(labels) if len(labels) > 1}
    return {lake_key(f"{path.stem}-{label}"): f"sample = '{text}'" for label, text in quoted.items()}


def _known(env: Environment, typed: str) -> tuple[str, dict[str, Any]]:
    if typed == "platinum":
        return typed, {"sample": typed}
    if typed in ("lake", own_sample(env)):
        return own_sample(env), {"sample": "lake"}
    if (path := env.folder / Path(typed).expanduser()).is_file():
        return distinct_name(None, path, lambda name: _is_taken(env, name, path.resolve())), {
            "sample": str(path.resolve())
        }
    if typed in env.lake.names(_FOLDER) and (source := env.lake.record(_FOLDER + typed).settings.get("sample")):
        return typed, {"sample": source} | (READY.get(typed, {}) if source == "lake" else {})
    if typed in READY:
        return typed, {"sample": "lake"} | READY[typed]
    raise InputError(
        f"expected the sample platinum, lake, {', '.join(READY)} or a file, got {typed!r}, which is not in {env.folder}"
    )


def _is_taken(env: Environment, name: str, path: Path) -> bool:
    """A name passes to another file once its own is gone."""
    holder = env.lake.record(_FOLDER + name).settings.get("sample", path)
    return name in _RESERVED or holder in _RESERVED or (Path(holder).exists() and Path(holder).resolve() != path)


def _resolve(env: Environment, typed: Sequence[str], changes: Changes) -> Resolved:
    """A new partition is named by the user, and is of the lake unless the setting `sample` says otherwise."""
    resolved = Resolved()
    for text in typed or [changes.get("sample", "platinum")]:
        stored = env.lake.record(_FOLDER + text).settings if text in env.lake.names(_FOLDER) else {}
        is_own_name = is_key(text) and text not in (*_RESERVED, *READY) and not (env.folder / text).is_file()
        if "sample" in stored and changes.get("sample", stored["sample"]) == stored["sample"] and text not in _RESERVED:
            name, defining = text, {"sample": stored["sample"]}
        elif text in READY and changes.get("sample", "lake") == "lake":
            name, defining = requested(env, text, changes)
        else:
            is_named = is_own_name and ("sample" in changes or bool(changes.get("where")))
            source = changes.get("sample", "lake" if is_named else text)
            name, defining = requested(env, source, changes, text if is_named else None)
        resolved.keys[text], resolved.changes[name] = name, defining | {k: changes[k] for k in _CUTS if k in changes}
    return resolved


SAMPLES = Scope(
    name="samples",
    folder=_FOLDER,
    op="calibration",
    settings=CalibrationSettings,
    partitions=Partitions(
        resolve=_resolve,
        listed=lambda env: list(dict.fromkeys(["platinum", own_sample(env), *READY, *env.lake.names(_FOLDER)])),
    ),
    variant=lambda settings: settings.network,
    variant_settings=("network", "members", "device"),
)
