"""Band fluxes and K-corrections of power-law and cut-off power-law spectra."""

from dataclasses import dataclass

import numpy as np

BAT_BAND_KEV = (15.0, 150.0)
PHOTON_INDEX_ERR = 0.1
"""Assumed where a catalogue gives a photon index without its error."""
ERG_PER_KEV = 1.602176634e-9
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(24)


@dataclass(frozen=True)
class Spectrum:
    """`N(E) = E^-photon_index`, times `exp(-E (2 - photon_index) / epeak_kev)` if it has a peak."""

    photon_index: float
    epeak_kev: float | None = None

    def energy_flux(self, norm: float, pivot_kev: float) -> float:
        """erg/cm2/s in the BAT band, if the power law gives `norm` photons/cm2/s/keV at `pivot_kev`."""
        return norm * pivot_kev**self.photon_index * self._moment(1) * ERG_PER_KEV

    def mean_photon_energy(self) -> float:
        """erg a photon in the BAT band."""
        return self._moment(1) / self._moment(0) * ERG_PER_KEV

    def log_k(self, z: float) -> float:
        """log K (Bloom et al. 2001) for the BAT band. For a power law it is `(photon_index - 2) log(1 + z)` in any."""
        return float(np.log10(self._moment(1, shift=1 + z) / self._moment(1)))

    def _moment(self, order: int, shift: float = 1.0) -> float:
        low, high = np.log(np.array(BAT_BAND_KEV) / shift)
        energy = np.exp((low + high) / 2 + (high - low) / 2 * _NODES)
        cutoff = np.exp(-energy * (2 - self.photon_index) / self.epeak_kev) if self.epeak_kev else 1
        return float((high - low) / 2 * _WEIGHTS @ (energy ** (order + 1 - self.photon_index) * cutoff))
