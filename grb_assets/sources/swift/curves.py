"""The Swift archive's list of bursts and its two flux products."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from grb_assets.errors import ArchiveError, InputError, NoResultError, UnreachableError
from grb_assets.sources.names import burst_name, identity
from grb_assets.sources.readers import ReadOptions, read_bytes
from grb_assets.sources.remote import Remote
from grb_assets.sources.swift import api

GRB_LIST = "www.swift.ac.uk/xrt_curves/grb.list"
ARCHIVE_OPTIONS = ReadOptions(quantity="flux")
_API = "burst_analyser/"


class Fetched(NamedTuple):
    """A burst's file, and where it came from."""

    data: bytes
    location: str
    problems: list[str]
    """Why other targets of the burst gave no answer."""


class _WebPageError(Exception):
    pass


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


def fetch_curve(remote: Remote, name: str, target_ids: Sequence[str], product: str) -> Fetched:
    """A burst's file. Of several targets, as in tiled searches, the fullest is taken.

    A target that fails counts with its last good file, so that it neither costs the others nor loses its own.
    """
    if product == "burst-analyser" and remote.mirror:
        spellings = dict.fromkeys([name, identity(name), f"{identity(name)}A"])
        locations = [f"saved/burst_analyser/{each}_rawSwiftData.dat" for each in spellings]
    elif product == "burst-analyser":
        locations = [f"{_API}{each}" for each in target_ids]
    else:
        locations = [f"www.swift.ac.uk/xrt_curves/{each}/flux.qdp" for each in target_ids]

    answered, kept, errors = [], [], []
    for location in locations:
        try:
            if (data := _ask(remote, location)) is not None:
                answered.append((data, location))
                continue
        except UnreachableError:
            raise
        except ArchiveError as error:
            errors.append(error)
        if (data := remote.last_good(location)) is not None:
            kept.append((data, location))
    if errors and not answered:
        raise errors[0]
    if not answered:
        raise NoResultError("the archive has no curve for this burst yet")
    files = answered + kept
    own = [(data, location) for data, location in files if identity(_header_name(data) or name) == identity(name)]
    if not own:
        raise NoResultError(f"the archive's file for this target is that of {_header_name(files[0][0])}")
    return Fetched(*max(own, key=lambda file: len(file[0])), [str(error) for error in errors])


def _ask(remote: Remote, location: str) -> bytes | None:
    if location.startswith(_API):
        if (data := api.burst_analyser(remote, location.removeprefix(_API))) is not None:
            remote.accept(location, data, _check_curve)
        return data
    try:
        return remote.get(location, _check_curve)
    except _WebPageError:
        return None  # The archive answers for a missing file with a page, and status 200.


def _header_name(data: bytes) -> str | None:
    match = re.search(rb"name:\s*(GRB\s*\w+)", data[:500])
    return burst_name(match[1].decode()) if match else None


def _check_curve(data: bytes) -> None:
    if data.lstrip().startswith(b"<"):
        raise _WebPageError
    if b"READ " not in data[:5000].upper():
        raise InputError("expected a QDP file")
    read_bytes(data, "its content", ARCHIVE_OPTIONS)
