"""One row for each listed burst. Where the tables disagree, `conflicts` says how."""

import math
from typing import Any

from grb_assets.sources.names import identity
from grb_assets.sources.swift import curves, peaks, redshifts, tables
from grb_assets.sources.swift.tables import Row, number

SHORT_S = 2.0
ULTRA_LONG_S = 1000.0
_ROUNDING_ERR = 0.1 / math.sqrt(12)
"""The live catalogue rounds values over 1 to one decimal."""


def build(files: dict[str, bytes]) -> list[dict[str, Any]]:
    """Rows of `swift_catalogue`, from `grb.list` under the name `list` and any of `tables.TABLES`."""
    parsed = {name: table.parse(files[name]) if name in files else {} for name, table in tables.TABLES.items()}
    rows = []
    for name, target_ids in curves.parse_list(files["list"]).items():
        key = identity(name)
        own = {source: table.get(key, {}) for source, table in parsed.items()}
        live = own["xrt"] or own["live"]
        duration, of_duration = _duration(own)
        redshift, of_redshift = redshifts.redshift(own["redshifts"], live, own["table"])
        peak, of_peak = peaks.peak(own, duration["t90_s"])
        afterglow, of_afterglow = _afterglow(live, own["table"])
        conflicts = "; ".join([*of_duration, *of_redshift, *of_peak, *of_afterglow]) or None
        rows.append(
            {"grb": name, "target_ids": target_ids, **duration, **redshift, **peak, **afterglow, "conflicts": conflicts}
        )
    return rows


def _duration(own: dict[str, Row]) -> tuple[dict[str, Any], list[str]]:
    """BAT's catalogue is later work than the GRB table, which may only say `~2100` or `>50`."""
    of_bat, text = number(own["general"].get("T90")), own["table"].get(tables.T90, "")
    of_table = number(text.lstrip("~"))
    t90_s = of_bat or of_table
    at_least_s = t90_s or number(text.lstrip(">"))
    if own["EE"] or own["maybe EE"]:
        burst_class = "short_ee"
    elif t90_s and t90_s < SHORT_S:
        burst_class = "short"
    elif at_least_s and at_least_s >= SHORT_S:
        burst_class = "ultra_long" if at_least_s >= ULTRA_LONG_S else "long"
    else:
        burst_class = None
    conflicts = []
    if of_bat and of_table and (of_bat < SHORT_S) != (of_table < SHORT_S):
        conflicts.append(f"T90 is {of_bat:.3g} s in BAT's catalogue, {of_table:.3g} s in swift_grb_table")
    return {"t90_s": t90_s, "burst_class": burst_class}, conflicts


def _afterglow(live: Row, table: Row) -> tuple[dict[str, Any], list[str]]:
    """The photon index of photon-counting mode, in which plateaus are seen. Only the live catalogue gives an error."""
    of_table, of_live = number(table.get(tables.XRT_INDEX)), number(live.get("Ave_Gamma_PC"))
    sides = [abs(side) for text in live.get("Ave_dgamma_PC", "").split(",") if (side := number(text))]
    columns: dict[str, Any] = {"xrt_photon_index": of_table, "xrt_curve_type": live.get("lc type") or None}
    if not (of_live and sides):
        return columns, []
    error = math.hypot(sum(sides) / len(sides) / tables.SIGMAS_IN_90, _ROUNDING_ERR if of_live > 1 else 0.0)
    conflicts = []
    if of_table and abs(of_table - of_live) > 3 * error:
        conflicts.append(f"the photon index is {of_live:g} in xrt_live_catalogue, {of_table:g} in swift_grb_table")
    return columns | {"xrt_photon_index": of_live, "xrt_photon_index_err": error}, conflicts
