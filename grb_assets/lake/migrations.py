"""The lake's format version, and how the records of older formats are converted.

A migration changes manifests, each in one rename, and never a result's files. Old records are also converted
as they are read, so a lake is whole at every moment of its migration. The names and numbers here describe past
formats, and do not follow the code.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from grb_assets.files import digest, read_intact, write_atomically

FORMAT_VERSION = 2
Json = dict[str, Any]

# Format 1 hashed no data files. These are the hashes of files that hold the numbers of its release.
_SCORERS = {"file:flares.safetensors": "9bec2f5d67b42eb295c9", "file:window.safetensors": "077231400628ee20423d"}
_SHIPPED_NETWORK = {
    "file:population.safetensors": "daf26066adc361a5e536",
    "file:trained_on.csv": "aa2cad5473a8f35d1c87",
}
_PANTHEON = {
    "file:pantheon_plus.parquet": "73916d2f4710abfa2c86",
    "file:pantheon_plus_covariance.parquet": "716c4df194cbd0fd8030",
}
_PLATINUM = {"platinum_table": "b8f84b608dce6a05d5b37283883a461a660523288f879be2fd3e7376ea3d13c1"}
_OF_METHOD = ("seed", "method", "repeats", "epochs", "patience", "noise_level")
_NETWORK_DEFAULTS = {"m_b": -19.35, "members": 200, "seed": 0, "device": "cpu"}
_RAW = "raw_light_curves"
COLUMNS_FROM_SETTINGS = {"pantheon_plus": ("m_b",), "distance_network": ("m_b", "seed")}
"""Columns that files of format 1 lack. They are loaded from the settings of the same names."""


def upgraded(stored: Json, root: Path) -> Json:
    """A stored record of the lake at `root`, in the current format."""
    return _from_format_1(stored, root) if "requests" in stored else stored


def adopt_figures(root: Path) -> None:
    """Format 1 took all figures in a sample's folder for its own. List them, so that they go when they are outdated."""
    for mark in (root / "figures").glob("*/.drawn-*"):
        names = [path.name for path in mark.parent.iterdir() if path.suffix in (".png", ".pdf")]
        write_atomically(mark.with_name(".grb-figures.json"), json.dumps({"format 1": names}).encode())
        mark.unlink(missing_ok=True)


def _from_format_1(old: Json, root: Path) -> Json:
    owner, requests = old["owner"], list(old["requests"].values())
    new = {name: old[name] for name in ("owner", "sources", "status", "reason")}
    new |= {"settings": requests[-1] if requests else {}, "variants": {}, "failures": {}, "absence": {}}
    new["entries"] = {name: _entry(name, entry, root / owner) for name, entry in old["entries"].items()}
    if owner.startswith("bursts/"):
        new["variants"] = {each["method"]: {name: each[name] for name in _OF_METHOD} for each in requests}
        _burst(new, root)
    elif owner.startswith("shared/sample-"):
        _sample(new, root)
    elif owner == "shared/supernovae":
        _supernovae(new)
    elif entry := new["entries"].get("population_bilstm"):
        _population(new, entry)
    elif entry := new["entries"].get("swift_catalogue"):
        files = {name.replace("file:", "swift_tables:"): version for name, version in entry["inputs"].items()}
        entry["inputs"] = files or {"swift_tables:simulated": str(entry["settings"]["simulated"])}
        entry["settings"] = {}
    return new


def _entry(name: str, old: Json, folder: Path) -> Json:
    files = dict(old["files"])
    figure = files.pop("figure", None)
    asset, _, variant = name.partition("/")
    contents = {file: read_intact(folder / file, file.rpartition(".")[0][-16:]) for file in old["files"].values()}
    return old | {
        "inputs": {name.removeprefix("asset:"): version for name, version in old["inputs"].items()},
        "data_version": digest(old["files"]),
        "files": files,
        "sizes": {file: -1 if data is None else len(data) for file, data in contents.items()},
        "skipped": "",
        "displays": {asset: {"figures": {variant or asset: figure}}} if figure else {},
    }


def _burst(record: Json, root: Path) -> None:
    entries, product = record["entries"], json.loads((root / "lake.json").read_bytes())["product"]
    for name, entry in entries.items():
        if window := entry["settings"].pop("window", None):
            entry["inputs"] |= {"overrides": window} | _SCORERS
        if name.startswith("symlog_batches/") and not entry["rows"]["symlog_batches"]:
            entry["skipped"] = entry["notes"]["skipped"]

    if raw := entries.get(_RAW):
        reading, content_hash = raw["settings"], raw["inputs"]["file:sha256"]
        if (origin := reading.pop("origin")) == "import":
            raw["inputs"] = {"imported_files": content_hash, "imported_files:reading": digest(reading)}
        else:
            raw["inputs"] = {"swift_archive": content_hash, "swift_archive:location": reading["location"]}
            raw["inputs"]["swift_archive:product"] = origin
        raw["settings"] = {}
        # Format 1 trusted a download that had been cut short, so this curve may hold only part of its rows.
        if (download := root / "downloads" / content_hash).exists() and read_intact(download, content_hash) is None:
            raw["inputs"]["download"] = "damaged"
    elif record["status"] == "skipped":
        record["absence"] = {product: record["reason"]}
        inputs = {"swift_archive": record["reason"], "swift_archive:product": product}
        entries[_RAW] = {"code_version": "1", "settings": {}, "inputs": inputs, "displays": {}}
        entries[_RAW]["skipped"] = record["reason"]

    if record["status"] == "failed":
        step, _, reason = record["reason"].partition(": ")
        is_of_step = step == "plateau_fits" or step.partition("/")[2] in record["variants"]
        record["failures"] = {step: reason} if is_of_step else {_RAW: record["reason"]}


def _sample(record: Json, root: Path) -> None:
    entries, settings = record["entries"], record["settings"]
    settings |= {group: settings[group] or f"mcmc_posteriors/{group}" in entries for group in ("grid", "evolution")}
    networks = [name.partition("/")[2] for name in entries if name.startswith("reconstructed_distances/")]
    for network in dict.fromkeys([*(name for name in networks if name != "gp"), settings["network"]]):
        own = settings if network == settings["network"] else _as_trained(network, root) or settings
        record["variants"][network] = {"network": network, "members": own["members"], "device": own["device"]}
    for step, entry in entries.items():
        own = settings | record["variants"].get(step.partition("/")[2], {})
        entry["inputs"] = {_shared_step(name, own): version for name, version in entry["inputs"].items()}

    if sample := entries.get("plateau_sample"):
        # What any other sample was read from is not on record, so it is read again. Its chains stay if it is the same.
        sample["inputs"] = _PLATINUM if settings["sample"] == "platinum" else {"format 1": "unknown"}
        sample["settings"] = {name: settings[name] for name in ("sample", "platinum_cuts")}
    elif record["status"] == "failed":
        record["failures"] = {"plateau_sample": record["reason"]}


def _as_trained(network: str, root: Path) -> Json | None:
    """A sample kept only its last request, so the settings of its other networks are in those networks' entries."""
    with suppress(OSError, ValueError, KeyError):
        stored = upgraded(json.loads((root / "shared/supernovae/manifest.json").read_bytes()), root)
        return next((own for own in stored["variants"].values() if own["network"] == network), None)
    return None


def _supernovae(record: Json) -> None:
    if not (old := record["entries"]):
        return
    supernovae = old.pop("pantheon_plus")
    m_b = supernovae["settings"]["m_b"]
    record["entries"] = {_shared_step("pantheon_plus", {"m_b": m_b}): supernovae | {"inputs": _PANTHEON}}
    for name, entry in old.items():
        settings = entry["settings"] | {"network": name.partition("/")[2], "m_b": m_b}
        step = _shared_step(name, settings)
        inputs = {_shared_step("pantheon_plus", settings): entry["inputs"]["pantheon_plus"]}
        record["entries"][step] = entry | {"settings": settings, "inputs": inputs}
        record["settings"] = record["variants"][step.partition("/")[2]] = settings


def _shared_step(name: str, settings: Json) -> str:
    """Format 2 names the supernovae and each network after those of their settings that are not the default."""
    if name == "pantheon_plus":
        return name if settings["m_b"] == _NETWORK_DEFAULTS["m_b"] else f"{name}/m_b={settings['m_b']}"
    if name.startswith("distance_network/"):
        changed = [f"{key}={settings[key]}" for key, default in _NETWORK_DEFAULTS.items() if settings[key] != default]
        return " ".join([name, *changed])
    return name


def _population(record: Json, entry: Json) -> None:
    if shipped_hash := entry["inputs"].get("file:shipped"):
        entry |= {"settings": {"origin": "shipped"}, "inputs": _SHIPPED_NETWORK, "data_version": shipped_hash}
    else:
        entry |= {"settings": entry["settings"] | {"origin": "retrained"}, "inputs": {}}
    record["settings"] = entry["settings"]
