"""Which of the lake's own fits make a sample, and why each other burst does not."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from grb_assets.cosmology.sample import PlateauSample
from grb_assets.cosmology.spectra import PHOTON_INDEX_ERR, Spectrum
from grb_assets.curves.light_curve import CGS_FLUX, XRT_BAND
from grb_assets.errors import InputError
from grb_assets.sources.names import identity

Row = dict[str, Any]
MAX_Z_ERR = 0.1
MAX_LOG_TA_ERR = 0.5
_NOT_LONG = {
    "short": "a short burst (T90 < 2 s)",
    "short_ee": "a short burst with extended emission",
    "ultra_long": "an ultra-long burst (T90 >= 1000 s)",
    None: "no T90, so it may be short",
}


def choose(
    bursts: Mapping[str, str], fits: Sequence[Row], catalogue: Sequence[Row], *, platinum_cuts: bool
) -> tuple[PlateauSample, dict[str, str]]:
    """The sample, and the reason for each burst that is left out.

    `bursts` says of every burst how its last run ended, which is the reason if it has no fit at all.
    `fits` and `catalogue` are the rows of `plateau_fits` and `swift_catalogue`.
    """
    x_ray = {f["grb"]: f for f in fits if (f["model"], f["quantity"], f["band"]) == ("willingale", "flux", XRT_BAND)}
    scale, fitted = _flux_scale({fit["flux_scale"] for fit in x_ray.values()}), {fit["grb"] for fit in fits}
    known = {identity(row["grb"]): row for row in catalogue}
    members, exclusions = [], {}
    for name, ending in bursts.items():
        if name not in x_ray:
            exclusions[name] = "no fit to an X-ray flux" if name in fitted else ending
        elif reason := _objection(x_ray[name], known.get(identity(name), {}), scale, platinum_cuts):
            exclusions[name] = reason
        else:
            members.append(_member(x_ray[name], known[identity(name)]))
    columns = {column.name: np.array([member[column.name] for member in members]) for column in fields(PlateauSample)}
    return PlateauSample(**columns), exclusions


def _flux_scale(scales: set[str]) -> str:
    if not scales:
        raise InputError("the lake has no plateau fits; first run `grb run --sample platinum --product burst-analyser`")
    if scale := next((each for each in ("simulated", "burst-analyser") if each in scales), None):
        return scale
    raise InputError(
        f"--sample lake needs the Burst Analyser's flux scale, and this lake's is {' and '.join(sorted(scales))}. "
        "Run the bursts again with --product burst-analyser, or import with --flux-scale burst-analyser"
    )


def _objection(fit: Row, known: Row, scale: str, platinum_cuts: bool) -> str | None:
    if fit["status"] != "ok":
        return fit["reason"]
    missed = [letter for letter in "abcd" if platinum_cuts and not fit[f"platinum_{letter}"]]
    objections = {
        f"its flux scale is {fit['flux_scale']}, not {scale}": fit["flux_scale"] != scale,
        "its flux is not in cgs units": fit["flux_unit"] != CGS_FLUX,
        "an internal plateau": fit["kind"] == "internal" and not fit["verdict"],
        "not in swift_catalogue": not known,
        "only a tentative redshift": known.get("z_quality") == "tentative",
        "the sources disagree on its redshift": known.get("z_quality") == "disputed",
        "no measured redshift": not known.get("z"),
        f"1 + z is uncertain by over {MAX_Z_ERR:.0%}": (known.get("z_err") or 0)
        > MAX_Z_ERR * (1 + (known.get("z") or 0)),
        _NOT_LONG.get(known.get("burst_class"), ""): known.get("burst_class") != "long",
        "the sources disagree on its peak flux": known.get("peak_source") == "disputed",
        "no BAT peak flux": known.get("log_fpeak") is None,
        "no XRT photon index": known.get("xrt_photon_index") is None,
        f"log Ta is uncertain by over {MAX_LOG_TA_ERR} dex": fit["log_ta_err"] > MAX_LOG_TA_ERR,
        f"fails the Platinum criteria {', '.join(missed)}": bool(missed),
    }
    return next((reason for reason, holds in objections.items() if holds), None)


def _member(fit: Row, known: Row) -> Row:
    log_1_plus_z = np.log10(1 + known["z"])
    return {
        "grb": fit["grb"],
        "z": known["z"],
        "log_t_rest": fit["log_ta"] - log_1_plus_z,
        "log_t_err": fit["log_ta_err"],
        "log_fx": fit["log_fa"],
        "log_fx_err": fit["log_fa_err"],
        "cov_t_fx": fit["cov_ta_fa"],
        "log_k_plateau": Spectrum(known["xrt_photon_index"]).log_k(known["z"]),
        "log_k_plateau_err": (known["xrt_photon_index_err"] or PHOTON_INDEX_ERR) * log_1_plus_z,
        "log_fpeak": known["log_fpeak"],
        "log_fpeak_err": known["log_fpeak_err"],
        "log_k_prompt": Spectrum(known["bat_photon_index"], known["bat_epeak_kev"]).log_k(known["z"]),
        "log_k_prompt_err": (known["bat_photon_index_err"] or PHOTON_INDEX_ERR) * log_1_plus_z,
    }
