"""Where a calibration's bursts come from: the Platinum table, a user's table, or the lake's own fits."""

from collections import Counter
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from grb_assets.cosmology.sample import PlateauSample
from grb_assets.cosmology.spectra import Spectrum
from grb_assets.curves.light_curve import CGS_FLUX
from grb_assets.errors import InputError
from grb_assets.files import digest
from grb_assets.lake import database
from grb_assets.pipeline import files, stored
from grb_assets.pipeline.archive import Archive
from grb_assets.pipeline.settings import CalibrationSettings
from grb_assets.sources import platinum, sample_file

PHOTON_INDEX_ERR = 0.1
"""Assumed where a catalogue gives a photon index without its error."""
MIN_T90_S = 2.0
MAX_LOG_TA_ERR = 0.5


@dataclass(frozen=True)
class Chosen:
    """A sample, and why each other burst is not in it."""

    sample: PlateauSample
    exclusions: dict[str, str] = field(default_factory=dict)

    @property
    def summary(self) -> str:
        """The commonest reasons for leaving bursts out, for a message."""
        common = Counter(self.exclusions.values()).most_common(3)
        return f" (left out: {'; '.join(f'{count} for {reason}' for reason, count in common)})" * bool(common)

    @property
    def content_hash(self) -> str:
        """Changes exactly when the sample does."""
        return digest([column.tolist() for column in vars(self.sample).values()], self.exclusions)


def sample_name(archive: Archive, sample: str) -> str:
    """The sample's name in the tables."""
    if sample == "lake" and archive.lake.settings["product"] == "simulated":
        return "simulated"
    if sample in ("platinum", "lake"):
        return sample

    def is_taken(name: str) -> bool:
        other = archive.lake.record(f"shared/sample-{name}").requests.get("", {}).get("sample", sample)
        return name in ("platinum", "lake", "simulated") or (
            Path(other).exists() and Path(other).resolve() != Path(sample).resolve()
        )

    return files.distinct_name(None, Path(sample), is_taken)


def choose(archive: Archive, settings: CalibrationSettings) -> Chosen:
    """The sample that the settings name."""
    if settings.sample == "platinum":
        return Chosen(platinum.parse(platinum.fetch(archive.remote)))
    if settings.sample == "lake":
        return _from_lake(archive, settings.platinum_cuts)
    if not Path(settings.sample).exists():
        raise InputError(f"expected the sample platinum, lake or a file, got {settings.sample!r}")
    return Chosen(sample_file.read(Path(settings.sample)))


def _from_lake(archive: Archive, platinum_cuts: bool) -> Chosen:
    with database.connect(archive.lake) as connection:
        bursts = stored.rows(
            connection,
            """SELECT s.grb, s.status AS burst_status, s.reason AS burst_reason, f.* EXCLUDE (grb)
               FROM burst_status s LEFT JOIN plateau_fits f
               ON f.grb = s.grb AND f.model = 'willingale' AND f.quantity = 'flux' AND f.band = '0.3-10keV'
               ORDER BY s.grb""",
        )
    scale = "simulated" if archive.lake.settings["product"] == "simulated" else "burst-analyser"
    scales = {burst["flux_scale"] for burst in bursts} - {None}
    if not scales:
        raise InputError("the lake has no plateau fits; first run `grb run --sample platinum --product burst-analyser`")
    if scale not in scales:
        raise InputError(
            f"--sample lake needs the Burst Analyser's flux scale, and this lake's is {' and '.join(sorted(scales))}. "
            "Run the bursts again with --product burst-analyser, or import with --flux-scale burst-analyser"
        )
    if not archive.catalogue():
        archive.update_catalogue()

    rows, exclusions = [], {}
    for burst in bursts:
        known = archive.entry(burst["grb"]) or {}
        if reason := _why_not(burst, known, scale, platinum_cuts):
            exclusions[burst["grb"]] = reason
        else:
            rows.append(_row(burst, known))
    return Chosen(
        PlateauSample(**{f.name: np.array([row[f.name] for row in rows]) for f in fields(PlateauSample)}), exclusions
    )


def _why_not(fit: dict[str, Any], known: dict[str, Any], scale: str, platinum_cuts: bool) -> str | None:
    if fit["burst_status"] != "ok":
        return f"{fit['burst_status']}: {fit['burst_reason']}"
    if fit["status"] != "ok":
        return fit["reason"] or "no fit to an X-ray flux"
    missed = [letter for letter in "abcd" if platinum_cuts and not fit[f"platinum_{letter}"]]
    objections = {
        f"its flux scale is {fit['flux_scale']}, not {scale}": fit["flux_scale"] != scale,
        "its flux is not in cgs units": fit["flux_unit"] != CGS_FLUX,
        "not in swift_catalogue": not known,
        "no measured redshift": not known.get("z"),
        "only a tentative redshift": known.get("z_quality") == "tentative" and not known.get("z_xrt_catalogue"),
        "a short burst (T90 < 2 s)": (known.get("t90_s") or np.inf) < MIN_T90_S,
        "no BAT peak flux": known.get("log_fpeak") is None,
        "no XRT photon index": known.get("xrt_photon_index") is None,
        f"log Ta is uncertain by over {MAX_LOG_TA_ERR} dex": fit["log_ta_err"] > MAX_LOG_TA_ERR,
        f"fails the Platinum criteria {', '.join(missed)}": bool(missed),
    }
    return next((reason for reason, holds in objections.items() if holds), None)


def _row(fit: dict[str, Any], known: dict[str, Any]) -> dict[str, Any]:
    shift = np.log10(1 + known["z"])
    return {
        "grb": fit["grb"],
        "z": known["z"],
        "log_t_rest": fit["log_ta"] - shift,
        "log_t_err": fit["log_ta_err"],
        "log_fx": fit["log_fa"],
        "log_fx_err": fit["log_fa_err"],
        "cov_t_fx": fit["cov_ta_fa"],
        "log_k_plateau": Spectrum(known["xrt_photon_index"]).log_k(known["z"]),
        "log_k_plateau_err": PHOTON_INDEX_ERR * shift,
        "log_fpeak": known["log_fpeak"],
        "log_fpeak_err": known["log_fpeak_err"],
        "log_k_prompt": Spectrum(known["bat_photon_index"], known["bat_epeak_kev"]).log_k(known["z"]),
        "log_k_prompt_err": (known["bat_photon_index_err"] or PHOTON_INDEX_ERR) * shift,
    }
