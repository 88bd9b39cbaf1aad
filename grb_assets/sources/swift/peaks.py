"""One 1-s peak flux for a burst, from BAT's spectral fit and the Swift GRB table. Either can be the wrong one."""

import math
from dataclasses import dataclass
from typing import Any

from grb_assets.cosmology.spectra import Spectrum
from grb_assets.sources.swift import tables
from grb_assets.sources.swift.tables import SIGMAS_IN_90, Row, number

MAX_FLUX_TABLE_RATIO = 1.3
"""BAT's photon-flux table is the integral of BAT's own fit, so more than this between them is a fault."""
MAX_PHOTON_RATIO = 2.0
MAX_ENERGY_DEX = 0.5
MAX_SIGMAS = 3.0
"""The fit and the GRB table conflict if they differ by this, and by one of the two amounts above."""
_FLUENCE_UNIT = 1e-7


@dataclass(frozen=True)
class Peak:
    """The brightest second in 15-150 keV, according to one source."""

    source: str
    spectrum: Spectrum
    index_err: float | None
    energy_flux: float
    """erg/cm2/s."""
    photon_flux: float
    """Photons/cm2/s."""
    relative_err: float
    """Of both fluxes, at one sigma."""

    def conflicts_with(self, other: "Peak") -> bool:
        """Whether the two differ by more than noise and the choice of second explain."""
        ratio = max(self.photon_flux, other.photon_flux) / min(self.photon_flux, other.photon_flux)
        energy_dex = abs(math.log10(self.energy_flux / other.energy_flux))
        sigma = math.hypot(*(each.photon_flux * each.relative_err for each in (self, other)))
        is_significant = abs(self.photon_flux - other.photon_flux) > MAX_SIGMAS * sigma
        return is_significant and (ratio > MAX_PHOTON_RATIO or energy_dex > MAX_ENERGY_DEX)

    def is_possible(self, fluence: float, t90_s: float) -> bool:
        """One second holds no more than the whole burst, and the peak is no fainter than the mean over T90."""
        margin = 1 + MAX_SIGMAS * self.relative_err
        return 0.9 * fluence / max(t90_s, 1.0) / margin <= self.energy_flux <= fluence * margin


def peak(own: dict[str, Row], t90_s: float | None) -> tuple[dict[str, Any], list[str]]:
    """The peak's columns of `swift_catalogue`, from a burst's row in each table, and their conflicts."""
    (fitted, conflicts), tabulated = _fitted(own), _tabulated(own["table"])
    chosen = fitted or tabulated
    if fitted and tabulated and fitted.conflicts_with(tabulated):
        conflicts.append(
            f"the peak is {fitted.photon_flux:.3g} photons in BAT's fit, {tabulated.photon_flux:.3g} in swift_grb_table"
        )
        fluence = (number(own["table"].get(tables.FLUENCE)) or 0.0) * _FLUENCE_UNIT
        possible = [each for each in (fitted, tabulated) if fluence and t90_s and each.is_possible(fluence, t90_s)]
        if len(possible) != 1:
            return {"peak_source": "disputed"}, conflicts
        (chosen,) = possible
    if chosen is None:
        return {}, conflicts
    return {
        "bat_photon_index": chosen.spectrum.photon_index,
        "bat_photon_index_err": chosen.index_err,
        "bat_epeak_kev": chosen.spectrum.epeak_kev,
        "peak_photon_flux": chosen.photon_flux,
        "log_fpeak": math.log10(chosen.energy_flux),
        "log_fpeak_err": chosen.relative_err / math.log(10),
        "peak_source": chosen.source,
    }, conflicts


def _fitted(own: dict[str, Row]) -> tuple[Peak | None, list[str]]:
    """From BAT's best model, or else its power law."""
    for model in ("CPL", "PL") if own["best"].get("model") == "CPL" else ("PL",):
        alpha, norm, pivot_kev, epeak_kev = (number(own[model].get(key)) for key in ("alpha", "norm", "enorm", "Epeak"))
        listed = number(own[f"{model} flux"].get("15_150kev"))
        # A listed flux of exactly 1 marks a failed fit.
        if alpha is None or abs(alpha) > 9 or not (norm and norm > 0 and pivot_kev and listed) or listed == 1:
            continue
        if model == "CPL" and not (epeak_kev and epeak_kev > 0 and alpha > -2):
            continue
        spectrum = Spectrum(-alpha, epeak_kev)
        energy_flux = spectrum.energy_flux(norm, pivot_kev)
        photons = energy_flux / spectrum.mean_photon_energy()
        is_listed_well = 1 / MAX_FLUX_TABLE_RATIO < listed / photons < MAX_FLUX_TABLE_RATIO
        listed_err = _sigma(own[f"{model} flux"], "15_150kev") if is_listed_well else None
        # The power law's norm is taken in mid-band, so its relative error is close to the flux's.
        norm_err, power_law_norm = _sigma(own["PL"], "norm"), number(own["PL"].get("norm"))
        if listed_err:
            relative_err = listed_err / listed
        elif norm_err and power_law_norm:
            relative_err = norm_err / power_law_norm
        else:
            continue
        source, index_err = f"BAT 1-s {model} fit", _sigma(own["PL"], "alpha")
        if is_listed_well:
            return Peak(source, spectrum, index_err, energy_flux, listed, relative_err), []
        conflict = f"the peak is {photons:.3g} photons in BAT's fit, {listed:.3g} in BAT's flux table"
        return Peak(source, spectrum, index_err, energy_flux, photons, relative_err), [conflict]
    return None, []


def _sigma(row: Row, column: str) -> float | None:
    """From a 90% interval. BAT writes 0 for an end that the fit did not find."""
    low, high = number(row.get(f"{column}_low")), number(row.get(f"{column}_hi"))
    return (high - low) / 2 / SIGMAS_IN_90 if low and high and high > low else None


def _tabulated(table: Row) -> Peak | None:
    """The GRB table's peak photon flux, under its time-averaged index as a power law."""
    photons, error_90 = number(table.get(tables.PEAK)), number(table.get(tables.PEAK_ERROR))
    index = number(table.get(tables.BAT_INDEX, "").split(",")[0])
    if not (photons and error_90 and index) or photons < 0:
        return None
    spectrum = Spectrum(index)
    relative_err = abs(error_90) / SIGMAS_IN_90 / photons  # Some errors are typed with a sign.
    return Peak("Swift GRB table", spectrum, None, photons * spectrum.mean_photon_energy(), photons, relative_err)
