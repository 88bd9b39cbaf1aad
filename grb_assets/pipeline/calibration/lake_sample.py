"""Which of the lake's own fits make a sample, and why each other burst does not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from grb_assets.cosmology.sample import PlateauSample
from grb_assets.cosmology.spectra import PHOTON_INDEX_ERR, Spectrum
from grb_assets.curves.light_curve import CGS_FLUX, XRT_BAND
from grb_assets.errors import InputError
from grb_assets.lake.tables import TABLES
from grb_assets.pipeline.calibration import conditions
from grb_assets.pipeline.calibration.conditions import Condition
from grb_assets.sources.names import identity

Row = dict[str, Any]
UNDER_THE_LIMIT = "under the flux limit"
MAX_Z_ERR = 0.1
MAX_LOG_TA_ERR = 0.5
_NOT_LONG = {
    "short": "a short burst (T90 < 2 s)",
    "short_ee": "a short burst with extended emission",
    "ultra_long": "an ultra-long burst (T90 >= 1000 s)",
    None: "no T90, so it may be short",
}


_OF_THE_CURVE = {"grb", "xrt_curve_type", "verdict"}
"""Columns that a cut can use, and that depend on a real plateau in a way that no injection does."""


@dataclass(frozen=True)
class Cuts:
    """What a sample asks of a burst, beyond what every sample does."""

    conditions: Sequence[Condition] = ()
    platinum_cuts: bool = False
    flux_limit: float = 0.0

    @classmethod
    def of(cls, settings: Any) -> "Cuts":
        """From a sample's settings."""
        return cls(conditions.parse(settings.where), settings.platinum_cuts, settings.flux_limit)

    def _only_on(self, table: str) -> list[Condition]:
        names = {column.name for column in TABLES[table].columns} - _OF_THE_CURVE
        return [each for each in self.conditions if each.columns <= names]

    @property
    def not_simulated(self) -> list[Condition]:
        """The conditions that are neither on the catalogue alone nor on the fit alone."""
        simulated = self._only_on("swift_catalogue") + self._only_on("plateau_fits")
        return [each for each in self.conditions if each not in simulated]

    def _mentions(self, *columns: str) -> bool:
        return any(each.columns.intersection(columns) for each in self.conditions)

    def to_bursts(self, fits: Sequence[Row], known: Sequence[Row], scale: str) -> list[str]:
        """For each burst, why it is left out whatever its plateau; empty if it is not."""
        is_any_class = self._mentions("burst_class", "t90_s")
        objections = [_to_burst(*pair, scale, is_any_class=is_any_class) for pair in zip(fits, known, strict=True)]
        return or_failing(objections, self._only_on("swift_catalogue"), {"swift_catalogue": known})

    def to_fits(self, fits: Sequence[Row], known: Sequence[Row] = (), *, are_injected: bool = False) -> list[str]:
        """For each Willingale fit, why it is left out; empty if it is not."""
        objections = or_failing(list(map(self._to_fit, fits)), self._only_on("plateau_fits"), {"plateau_fits": fits})
        both = {"plateau_fits": fits, "swift_catalogue": known}
        return objections if are_injected else or_failing(objections, self.not_simulated, both)

    def _to_fit(self, fit: Row) -> str:
        if fit["status"] != "ok":
            return fit["reason"]
        missed = [letter for letter in "abcd" if self.platinum_cuts and not fit[f"platinum_{letter}"]]
        objections = {
            "an internal plateau": fit["kind"] == "internal" and not (fit["verdict"] or self._mentions("kind")),
            f"log Ta is uncertain by over {MAX_LOG_TA_ERR} dex": fit["log_ta_err"] > MAX_LOG_TA_ERR,
            f"fails the Platinum criteria {', '.join(missed)}": bool(missed),
            UNDER_THE_LIMIT: 10 ** fit["log_fa"] < self.flux_limit,
        }
        return next((reason for reason, holds in objections.items() if holds), "")


def or_failing(objections: list[str], asked: Sequence[Condition], tables: Mapping[str, Sequence[Row]]) -> list[str]:
    """`objections`, with the first condition that fails for each row that has none yet."""
    for condition in asked:
        holding = condition.holds(tables)
        objections = [
            old or ("" if holds else f"fails {condition.sql}") for old, holds in zip(objections, holding, strict=True)
        ]
    return objections


@dataclass(frozen=True)
class Candidates:
    """Each burst's Willingale fit to its X-ray flux, its row of the catalogue, and what excludes it regardless."""

    fits: list[Row]
    known: list[Row]
    objections: list[str]
    flux_scale: str

    @classmethod
    def of(cls, fits: Sequence[Row], catalogue: Sequence[Row], cuts: Cuts) -> "Candidates":
        """From the rows of `plateau_fits` and `swift_catalogue`."""
        x_ray = [f for f in fits if (f["model"], f["quantity"], f["band"]) == ("willingale", "flux", XRT_BAND)]
        scale, by_name = (
            _flux_scale({fit["flux_scale"] for fit in x_ray}),
            {identity(row["grb"]): row for row in catalogue},
        )
        known = [by_name.get(identity(fit["grb"]), {}) for fit in x_ray]
        return cls(x_ray, known, cuts.to_bursts(x_ray, known, scale), scale)

    @property
    def parents(self) -> list[Row]:
        """The fits of the bursts that only their plateau could keep out, if they have points enough for a window."""
        return [
            fit for fit, objection in zip(self.fits, self.objections, strict=True) if fit["t_start_s"] and not objection
        ]


def choose(endings: Mapping[str, str], candidates: Candidates, cuts: Cuts) -> tuple[PlateauSample, dict[str, str]]:
    """The sample, and the reason for each burst that is left out. `endings` has that of every burst with no fit."""
    members, exclusions = [], dict(endings)
    of_fits = cuts.to_fits(candidates.fits, candidates.known)
    for fit, known, of_burst, of_fit in zip(
        candidates.fits, candidates.known, candidates.objections, of_fits, strict=True
    ):
        if objection := of_fit if fit["status"] != "ok" else of_burst or of_fit:
            exclusions[fit["grb"]] = objection
        else:
            members.append(_member(fit, known))
            del exclusions[fit["grb"]]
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


def _to_burst(fit: Row, known: Row, scale: str, *, is_any_class: bool) -> str:
    objections = {
        f"its flux scale is {fit['flux_scale']}, not {scale}": fit["flux_scale"] != scale,
        "its flux is not in cgs units": fit["flux_unit"] != CGS_FLUX,
        "not in swift_catalogue": not known,
        "only a tentative redshift": known.get("z_quality") == "tentative",
        "the sources disagree on its redshift": known.get("z_quality") == "disputed",
        "no measured redshift": not known.get("z"),
        f"1 + z is uncertain by over {MAX_Z_ERR:.0%}": (known.get("z_err") or 0)
        > MAX_Z_ERR * (1 + (known.get("z") or 0)),
        _NOT_LONG.get(known.get("burst_class"), ""): known.get("burst_class") != "long" and not is_any_class,
        "the sources disagree on its peak flux": known.get("peak_source") == "disputed",
        "no BAT peak flux": known.get("log_fpeak") is None,
        "no XRT photon index": known.get("xrt_photon_index") is None,
    }
    return next((reason for reason, holds in objections.items() if holds), "")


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
