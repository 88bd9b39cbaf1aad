"""Asking each remote service about one well-observed burst, and comparing its answer with what we expect."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from grb_assets.errors import GrbError, UnreachableError
from grb_assets.sources import platinum
from grb_assets.sources.names import identity
from grb_assets.sources.readers import read_bytes
from grb_assets.sources.remote import Remote
from grb_assets.sources.swift import api, curves, tables

BURST, TARGET_ID = "GRB060418", "00205851"
TOLERANCE = 0.3
"""As a share of the expected value. The archive reprocesses old bursts, but a wrong unit or column is further off."""
_MEDIAN_FLUX = {"xrt": 1.2e-11, "burst-analyser": 2.1e-11}
"""erg/cm2/s, between 4 and 8 ks."""
_NO_TARGET = "99999999"
_EXPECTED: dict[str, tuple[str, str, dict[str, float]]] = {
    "xrt": ("XRT live catalogue", BURST, {"Redshift": 1.49, "Ave_Gamma_PC": 1.9}),
    "table": (
        "Swift GRB table",
        BURST,
        {tables.T90: 103, tables.FLUENCE: 83, tables.PEAK: 6.5, tables.BAT_INDEX: 1.7, tables.XRT_INDEX: 1.9},
    ),
    "general": ("BAT durations", BURST, {"T90": 109}),
    "redshifts": ("BAT redshifts", BURST, {"z": 1.49}),
    "EE": ("BAT extended emission", "GRB050724", {}),
    "maybe EE": ("BAT possible extended emission", "GRB060614", {}),
    "best": ("BAT best models", BURST, {}),
    "PL": ("BAT power laws", BURST, {"alpha": -1.5, "norm": 0.053, "enorm": 50}),
    "CPL": ("BAT cut-off power laws", BURST, {"alpha": -1.3, "Epeak": 195}),
    "PL flux": ("BAT power-law fluxes", BURST, {"15_150kev": 6.5}),
    "CPL flux": ("BAT cut-off fluxes", BURST, {"15_150kev": 5.6}),
}
"""For each table: its name for people, a burst that it must hold, and that burst's values."""


@dataclass(frozen=True)
class Finding:
    """How one service answered."""

    service: str
    verdict: Literal["ok", "differs", "unreachable"]
    detail: str = ""


def examine(remote: Remote) -> Iterator[Finding]:
    """Ask every service in turn. `remote` should have an empty cache."""
    checks: dict[str, Callable[[Remote], list[str]]] = {
        "List of bursts": _list,
        "XRT light curve": partial(_curve, product="xrt"),
        "Burst Analyser": partial(_curve, product="burst-analyser"),
        **({} if remote.mirror else {"Burst Analyser, unknown target": _unknown_target}),
        **{service: partial(_table, name=name) for name, (service, _, _) in _EXPECTED.items()},
        "Platinum table": _platinum,
    }
    for service, check in checks.items():
        try:
            differences = check(remote)
        except UnreachableError as error:
            yield Finding(service, "unreachable", str(error))
        except GrbError as error:
            yield Finding(service, "differs", str(error))
        else:
            yield Finding(service, "differs" if differences else "ok", "; ".join(differences))


def _compare(what: str, found: float | None, expected: float, text: str) -> list[str]:
    if found is not None and abs(found - expected) <= TOLERANCE * abs(expected):
        return []
    return [f"expected {what} to be about {expected:g}, got {text}"]


def _list(remote: Remote) -> list[str]:
    found = curves.parse_list(curves.fetch_list(remote)).get(BURST, [])
    return (
        [] if TARGET_ID in found else [f"expected {BURST} under {TARGET_ID}, got {', '.join(found) or 'no such burst'}"]
    )


def _curve(remote: Remote, product: str) -> list[str]:
    fetched = curves.fetch_curve(remote, BURST, [TARGET_ID], product)
    curve = read_bytes(fetched.data, fetched.location, curves.ARCHIVE_OPTIONS)[0]
    flux = curve.flux[(curve.time_s > 4e3) & (curve.time_s < 8e3)]
    median = float(np.median(flux)) if flux.size else None
    text = "no points there" if median is None else f"{median:.2g}"
    return _compare(f"{BURST}'s flux at 4 to 8 ks", median, _MEDIAN_FLUX[product], text)


def _unknown_target(remote: Remote) -> list[str]:
    """If the server's words for "no curve" are not recognised, bursts without one fail and are not skipped."""
    return [] if api.burst_analyser(remote, _NO_TARGET) is None else [f"expected no curve for the target {_NO_TARGET}"]


def _table(remote: Remote, name: str) -> list[str]:
    _, burst, expected = _EXPECTED[name]
    name, data = tables.fetch_one(remote, name)
    if name == "live":  # A mirror's export has no spectra.
        expected = {"Redshift": expected["Redshift"]}
    if (row := tables.TABLES[name].parse(data).get(identity(burst))) is None:
        return [f"expected a row for {burst}"]
    differences = []
    for column, value in expected.items():
        cell = row.get(column, "")
        differences += _compare(f"{burst}'s {column}", tables.number(cell.split(",")[0]), value, cell or "nothing")
    return differences


def _platinum(remote: Remote) -> list[str]:
    """Fetching it checks its hash."""
    platinum.fetch(remote)
    return []
