"""Simulated Swift bursts with a known truth: the embedded sample, and the tests' oracle."""

from dataclasses import dataclass
from io import StringIO
from typing import Any

import numpy as np

from grb_assets.arrays import Floats, generator
from grb_assets.cosmology.background import log_distance_cm
from grb_assets.cosmology.sample import LOG_4PI
from grb_assets.curves.plateau.models import WILLINGALE

PLANE = {"a": -0.9, "b": 0.55, "c0": 22.4, "sigma_int": 0.25}
OMEGA_M = 0.33
"""With H0 = 70, what Pantheon+ gives for M_B = -19.35."""
FLUX_PER_COUNT = 4e-11
_ORBIT_S = 5760.0


@dataclass(frozen=True)
class SimulatedBurst:
    """A burst's true parameters. Times and fluxes are the observer's."""

    name: str
    z: float
    log_ta: float
    log_fa: float
    alpha: float
    log_fpeak: float
    xrt_photon_index: float
    bat_photon_index: float
    log_t_steep: float
    """When the steep decay, which falls as t^-3.5, is as bright as the plateau."""
    flares: tuple[tuple[float, float], ...]
    """Each flare's log time, and its height over the smooth curve as a factor."""

    def log_flux(self, log_time: Floats) -> Floats:
        """The true curve."""
        parameters = np.array([self.log_ta, self.log_fa, self.alpha])
        level = WILLINGALE.log_flux(parameters, np.array([self.log_t_steep]))
        smooth = 10 ** WILLINGALE.log_flux(parameters, log_time) + 10 ** (level - 3.5 * (log_time - self.log_t_steep))
        excess = np.zeros_like(log_time)
        for peak, height in self.flares:
            excess += height * np.exp(-0.5 * ((log_time - peak) / np.where(log_time < peak, 0.04, 0.08)) ** 2)
        return np.log10(smooth * (1 + excess))

    def observe(self, rng: np.random.Generator) -> Floats:
        """Rows of (time, +dt, -dt, flux, +err, -err): bins of about equal counts, between Swift's orbit gaps."""
        edges = np.geomspace(rng.uniform(60, 120), 3e6, 20_000)
        time = np.sqrt(edges[1:] * edges[:-1])
        orbit = (time / _ORBIT_S + rng.uniform(0, 0.15)).astype(int)
        is_visible = time / _ORBIT_S - orbit < rng.uniform(0.15, 0.35)
        # Follow-up thins out after the first half day, and ends when the afterglow fades.
        is_observed = rng.random(orbit.max() + 1) < np.minimum(1, 8 / (1 + np.arange(orbit.max() + 1))) ** 0.5
        rate = 10 ** self.log_flux(np.log10(time)) / FLUX_PER_COUNT
        counts = rate * np.diff(edges) * (is_visible & is_observed[orbit] & (rate > 1e-3))
        bins = np.cumsum(counts / (25 * (1 + rate) ** 0.8)).astype(int)
        # While the burst is bright a bin ends with its orbit; later ones run across gaps.
        bins = (bins + np.cumsum(np.diff(orbit, prepend=0) * (rate > 0.05)))[counts > 0]
        time, counts = time[counts > 0], counts[counts > 0]
        _, first, group, size = np.unique(bins, return_index=True, return_inverse=True, return_counts=True)
        total = np.bincount(group, counts)
        centre = np.bincount(group, counts * time) / total
        flux = 10 ** self.log_flux(np.log10(centre)) * np.exp(rng.standard_normal(len(total)) / np.sqrt(total))
        error = flux / np.sqrt(total)
        return np.c_[centre, time[first + size - 1] - centre, time[first] - centre, flux, error, -error][total > 12]

    def catalogue_row(self) -> dict[str, Any]:
        """The burst's row of `swift_catalogue`."""
        known = ("z", "log_fpeak", "xrt_photon_index", "bat_photon_index")
        labels = dict.fromkeys(("z_source", "z_quality", "peak_source"), "simulated")
        return {
            "grb": self.name,
            "target_ids": [],
            "t90_s": 30.0,
            "burst_class": "long",
            "log_fpeak_err": 0.02,
            **labels,
        } | {name: getattr(self, name) for name in known}


def burst(number: int, seed: int = 0) -> SimulatedBurst:
    """A burst on `PLANE`, which depends only on its number and the seed."""
    rng = generator(seed, f"burst {number}")
    z = rng.uniform(0.5, 2.2) if rng.random() < 0.8 else rng.uniform(2.3, 5)
    log_t_rest, log_lpeak = np.clip(rng.normal(3.45, 0.5), 2.7, 4.6), rng.normal(51.7, 0.6)
    log_lx = PLANE["c0"] + PLANE["a"] * log_t_rest + PLANE["b"] * log_lpeak + rng.normal(0, PLANE["sigma_int"])
    shift, area = np.log10(1 + z), LOG_4PI + 2 * log_distance_cm(np.array([z]), OMEGA_M)[0]
    xrt_index, bat_index = rng.normal(2, 0.15), rng.normal(1.5, 0.25)
    log_ta = log_t_rest + shift
    log_t_steep = min(rng.uniform(2.1, 2.7), log_ta - 1)
    flares = ((log_t_steep + rng.uniform(-0.1, 0.2), rng.uniform(2, 15)),) if rng.random() < 0.3 else ()
    return SimulatedBurst(
        name=f"SIMULATED{number:05d}",
        z=z,
        log_ta=log_ta,
        log_fa=log_lx - area - (xrt_index - 2) * shift,
        alpha=rng.uniform(1.1, 1.8),
        log_fpeak=log_lpeak - area - (bat_index - 2) * shift,
        xrt_photon_index=xrt_index,
        bat_photon_index=bat_index,
        log_t_steep=log_t_steep,
        flares=flares,
    )


def flux_qdp(number: int, seed: int = 0) -> bytes:
    """A burst's light curve, laid out as the archive's `flux.qdp`."""
    header = "! Simulated light curve\nREAD TERR 1 2\n! PC data\n!Time\tT_+ve\tT_-ve\tFlux\tFluxpos\tFluxneg"
    rows, text = burst(number, seed).observe(generator(seed, f"observation {number}")), StringIO()
    np.savetxt(text, rows, fmt="%.7g", delimiter="\t", header=header, comments="")
    return text.getvalue().encode()
