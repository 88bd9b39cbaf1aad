"""The Swift archive's list of bursts and its two flux products."""

import re
from collections.abc import Sequence

from grb_assets.errors import ArchiveError, InputError, NoResultError
from grb_assets.sources.names import burst_name, identity
from grb_assets.sources.readers import ReadOptions, read_bytes
from grb_assets.sources.remote import Remote
from grb_assets.sources.swift import api

GRB_LIST = "www.swift.ac.uk/xrt_curves/grb.list"
ARCHIVE_OPTIONS = ReadOptions(quantity="flux")


def parse_list(data: bytes) -> dict[str, list[str]]:
    """Target IDs by burst, oldest burst first."""
    bursts: dict[str, list[str]] = {}
    for typed, target in re.findall(r"^(GRB\s*\w+)\s+(\d{1,8})\s*$", data.decode(errors="replace"), re.MULTILINE):
        if (name := burst_name(typed)) and target.zfill(8) not in bursts.setdefault(name, []):
            bursts[name].append(target.zfill(8))
    if not bursts:
        raise InputError("expected lines of `GRB <name> <target ID>`")
    return dict(sorted(bursts.items()))


def fetch_list(remote: Remote) -> bytes:
    """The archive's current `grb.list`."""
    data = remote.get(GRB_LIST, parse_list)
    if data is None:
        raise ArchiveError(f"{GRB_LIST} is missing; --mirror takes a copy of the remote files laid out as host/path")
    return data


def fetch_curve(remote: Remote, name: str, target_ids: Sequence[str], product: str) -> tuple[bytes, str]:
    """A burst's file and where it came from. Of several targets, as in tiled searches, the fullest is taken."""
    if product == "burst-analyser" and remote.mirror:
        spellings = dict.fromkeys([name, identity(name), f"{identity(name)}A"])
        locations = [f"saved/burst_analyser/{each}_rawSwiftData.dat" for each in spellings]
        found = [(remote.get(location, _check_curve), location) for location in locations]
    elif product == "burst-analyser":
        found = [(api.burst_analyser(remote, each), f"burst_analyser/{each}") for each in target_ids]
    else:
        locations = [f"www.swift.ac.uk/xrt_curves/{each}/flux.qdp" for each in target_ids]
        found = [(remote.get(location, _check_curve), location) for location in locations]

    files = [(data, location) for data, location in found if data is not None]
    if not files:
        raise NoResultError("the archive has no curve for this burst yet")
    own = [(data, location) for data, location in files if identity(_header_name(data) or name) == identity(name)]
    if not own:
        raise NoResultError(f"the archive's file for this target is that of {_header_name(files[0][0])}")
    return max(own, key=lambda file: len(file[0]))


def _header_name(data: bytes) -> str | None:
    match = re.search(rb"name:\s*(GRB\s*\w+)", data[:500])
    return burst_name(match[1].decode()) if match else None


def _check_curve(data: bytes) -> None:
    if b"READ " not in data[:5000].upper():
        raise InputError("expected a QDP file")
    read_bytes(data, "its content", ARCHIVE_OPTIONS)
