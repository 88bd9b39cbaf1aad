"""One row for each listed burst, joined from the XRT live catalogue, the Swift GRB table and the BAT catalogue."""

import csv
import io
import math
from functools import partial
from typing import Any

from grb_assets.cosmology.spectra import Spectrum
from grb_assets.errors import GrbError, InputError, UnreachableError
from grb_assets.sources.names import burst_name, identity
from grb_assets.sources.remote import Remote
from grb_assets.sources.swift import api, curves
from grb_assets.sources.swift.redshifts import parse_redshift

Row = dict[str, str]
_SIGMAS_IN_90 = 1.645
_BAT = "swift.gsfc.nasa.gov/results/batgrbcat/summary_cflux"
_PEAK = "BAT 1-sec Peak Photon Flux"
_INDEX = "BAT Photon Index (15-150 keV) (PL = simple power-law, CPL = cutoff power-law)"
LOCATIONS = {
    "live": "saved/xrt_live_catalogue.csv",
    "table": "saved/swift_grb_table.txt",
    "general": f"{_BAT}/summary_general_info/summary_general.txt",
    "best": f"{_BAT}/summary_1s_peak/best_model.txt",
    "PL": f"{_BAT}/summary_1s_peak/summary_pow_parameters.txt",
    "CPL": f"{_BAT}/summary_1s_peak/summary_cutpow_parameters.txt",
    "PL flux": f"{_BAT}/summary_1s_peak/summary_pow_photon_flux.txt",
    "CPL flux": f"{_BAT}/summary_1s_peak/summary_cutpow_photon_flux.txt",
}
_QUERIES = {
    "live": ("UK_XRT", {"name": "GRB", "Redshift": "Redshift"}, ";"),
    "table": (
        "SDC_GRB",
        {
            "Name": "GRB",
            "BAT_T90": "BAT T90 [sec]",
            "BAT_1s_Peak_Photon_Flux": f"{_PEAK} (15-150 keV) [ph/cm^2/sec]",
            "BAT_1s_Peak_Photon_Flux_err": f"{_PEAK} 90% Error (15-150 keV) [ph/cm^2/sec]",
            "BAT_Gamma": _INDEX,
            "BAT_SpectralModel": "BAT model",
            "XRT_Gamma": "XRT Spectral Index (Gamma)",
            "Redshift": "Redshift",
        },
        "\t",
    ),
}


def fetch(remote: Remote) -> tuple[dict[str, bytes], list[str]]:
    """The catalogue's files, and what went wrong. Only `grb.list` is essential: others keep their last version."""
    files, problems, unreachable = {"list": curves.fetch_list(remote)}, [], set()
    for source, location in LOCATIONS.items():
        check, host = partial(_parse, source), location.split("/")[0]
        try:
            if source in _QUERIES and not remote.mirror:
                remote.accept(location, api.table(remote, *_QUERIES[source]), check)
            elif host not in unreachable and remote.get(location, check) is None:
                problems.append(f"{location} is missing")
        except GrbError as error:
            problems.append(str(error))
            unreachable |= {host} if isinstance(error, UnreachableError) else set()
        if data := remote.last_good(location):
            files[source] = data
    return files, problems


def build(files: dict[str, bytes]) -> list[dict[str, Any]]:
    """Rows of `swift_catalogue`."""
    tables = {source: _parse(source, files[source]) if source in files else {} for source in LOCATIONS}
    rows = []
    for name, target_ids in curves.parse_list(files["list"]).items():
        own = {source: table.get(identity(name), {}) for source, table in tables.items()}
        rows.append(
            {
                "grb": name,
                "target_ids": target_ids,
                "t90_s": _number(own["general"].get("T90")) or _number(own["table"].get("BAT T90 [sec]")),
                "xrt_photon_index": _number(own["table"].get("XRT Spectral Index (Gamma)")),
                **_redshift(own["live"], own["table"]),
                **(_fitted_peak(own) or _tabulated_peak(own["table"])),
            }
        )
    return rows


def _parse(source: str, data: bytes) -> dict[str, Row]:
    text = data.decode("utf-8-sig", errors="replace")
    if source in _QUERIES:
        separator = _QUERIES[source][2]
        rows = list(csv.DictReader(io.StringIO(text), delimiter=separator, quoting=csv.QUOTE_NONE, restval=""))
    else:
        lines = [[cell.strip() for cell in line.lstrip("# ").split("|")] for line in text.splitlines() if "|" in line]
        header = next((line for line in lines if line[0] == "GRBname"), ["GRBname", "Trig_ID", "model"])
        rows = [dict(zip(["GRB", *header[1:]], line, strict=False)) for line in lines]
    table = {identity(row["GRB"]): row for row in reversed(rows) if burst_name(row.get("GRB", ""))}
    if not table:
        raise InputError("expected a table of bursts")
    return table


def _number(text: str | None) -> float | None:
    try:
        return value if math.isfinite(value := float(text or "")) else None
    except ValueError:
        return None


def _redshift(live: Row, table: Row) -> dict[str, Any]:
    z_live = _number(live.get("Redshift")) or None
    z_table, quality = parse_redshift(table.get("Redshift", "")) or (None, None)
    if z_live and not (z_table and abs(z_table - z_live) < 0.02 * (1 + z_live)):
        quality = "unstated"
    return {
        "z": z_live or z_table,
        "z_source": "xrt_live_catalogue" if z_live else "swift_grb_table" if z_table else None,
        "z_quality": quality,
        "z_xrt_catalogue": z_live,
        "z_grb_table": z_table,
        "z_grb_table_text": table.get("Redshift") or None,
    }


def _fitted_peak(own: dict[str, Row]) -> dict[str, Any] | None:
    """The peak from the BAT catalogue's 1-s fit: its best model, or else the power law."""
    for model in ("CPL", "PL") if own["best"].get("model") == "CPL" else ("PL",):
        alpha, norm, pivot, peak = (_number(own[model].get(name)) for name in ("alpha", "norm", "enorm", "Epeak"))
        photons, low, high = (_number(own[f"{model} flux"].get(f"15_150kev{end}")) for end in ("", "_low", "_hi"))
        # A flux of exactly 1 marks a failed fit.
        if alpha is None or not (norm and pivot and photons and low and high) or photons == 1 or high <= low:
            continue
        if model == "CPL" and not (peak and alpha > -2):
            continue
        spectrum = Spectrum(-alpha, peak)
        flux = spectrum.energy_flux(norm, pivot)
        alpha_low, alpha_high = (_number(own["PL"].get(f"alpha_{end}")) for end in ("low", "hi"))
        index_err = (alpha_high - alpha_low) / 2 / _SIGMAS_IN_90 if alpha_low and alpha_high else None
        return _peak(spectrum, index_err, flux, photons, (high - low) / 2, f"BAT 1-s {model} fit")
    return None


def _tabulated_peak(table: Row) -> dict[str, Any]:
    """The peak photon flux of the Swift GRB table, under its time-averaged index as a power law."""
    photons = _number(table.get(f"{_PEAK} (15-150 keV) [ph/cm^2/sec]"))
    error = _number(table.get(f"{_PEAK} 90% Error (15-150 keV) [ph/cm^2/sec]"))
    index = _number(table.get(_INDEX, "").split(",")[0])
    if not (photons and error and index) or min(photons, error) < 0:
        return {}
    spectrum = Spectrum(index)
    return _peak(spectrum, None, photons * spectrum.mean_photon_energy(), photons, error, "Swift GRB table")


def _peak(
    spectrum: Spectrum, index_err: float | None, flux: float, photons: float, error_90: float, source: str
) -> dict[str, Any]:
    return {
        "bat_photon_index": spectrum.photon_index,
        "bat_photon_index_err": index_err,
        "bat_epeak_kev": spectrum.epeak_kev,
        "peak_photon_flux": photons,
        "log_fpeak": math.log10(flux),
        "log_fpeak_err": error_90 / _SIGMAS_IN_90 / photons / math.log(10),
        "peak_source": source,
    }
