"""The calibration on mocks that go from simulated photons, through the fitter and the cuts, to the posterior.

The mocks are observed by the simulator, which shares nothing with the injections that measure their selection.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from grb_assets.arrays import Floats, generator
from grb_assets.cosmology import shuffles
from grb_assets.cosmology.analyses import UNCORRECTED, Analysis, posterior
from grb_assets.cosmology.distances import Distances
from grb_assets.cosmology.sample import LOG_4PI, PlateauSample
from grb_assets.cosmology.selection import Measured
from grb_assets.curves.injection import Host
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau.models import WILLINGALE
from grb_assets.curves.plateau.window import Window
from grb_assets.inference.sampler import run_chain
from grb_assets.pipeline.bursts import fit_rows
from grb_assets.pipeline.calibration import lake_sample, selection_function
from grb_assets.pipeline.calibration.lake_sample import Row
from grb_assets.pipeline.engine.workers import spread
from grb_assets.pipeline.settings import FitSettings
from grb_assets.sources.simulator import SimulatedBurst

TRUTH = {"a": -0.9, "b": 0.5, "sigma_int": 0.4}
BURSTS, POPULATION, MOCKS = 250, 24_000, 300
_HOSTS, _SELECTIONS = 400, 3


@dataclass(frozen=True)
class _Burst(SimulatedBurst):
    """Its steep decay follows the prompt emission, not the plateau, and it wiggles by 0.06 dex."""

    log_flux_at_100_s: float
    wiggle_periods_dex: Floats
    wiggle_phases: Floats

    def log_flux(self, log_time: Floats) -> Floats:
        angles = 2 * np.pi * (log_time[:, None] / self.wiggle_periods_dex + self.wiggle_phases)
        plateau = WILLINGALE.log_flux(np.array([self.log_ta, self.log_fa, self.alpha]), log_time)
        afterglow = 10 ** (plateau + 0.06 / np.sqrt(3) * np.sin(angles).sum(axis=1))
        return np.log10(afterglow + 10 ** (self.log_flux_at_100_s - 3.5 * (log_time - 2)))


def _burst(number: int) -> _Burst:
    rng = generator(0, f"mock {number}")
    z = np.exp(rng.normal(0.5, 0.55)).clip(0.1, 8)
    stretch, area = np.log10(1 + z), LOG_4PI + 2 * Distances.lcdm(np.array([z])).log_dl_cm[0]
    log_t_rest, log_fpeak = rng.normal(3.3, 0.7), rng.normal(-6.7, 0.5)
    log_lx = 47.2 + TRUTH["a"] * (log_t_rest - 3.3) + TRUTH["b"] * (log_fpeak + area - 51.5)
    return _Burst(
        name=f"MOCK{number}",
        z=z,
        log_ta=log_t_rest + stretch,
        log_fa=log_lx + rng.normal(0, TRUTH["sigma_int"]) - area,
        alpha=rng.uniform(1.0, 1.8),
        log_fpeak=log_fpeak,
        xrt_photon_index=2,
        bat_photon_index=2,
        log_t_steep=np.nan,
        flares=(),
        log_flux_at_100_s=log_fpeak + rng.normal(-2.5, 0.8),
        wiggle_periods_dex=10 ** rng.uniform(-0.7, 0.2, 6),
        wiggle_phases=rng.random(6),
    )


def _curve(burst: _Burst) -> LightCurve:
    time_s, after_s, before_s, flux, error, _ = burst.observe(generator(0, burst.name)).T
    is_limit, mode = np.zeros(len(flux), bool), np.full(len(flux), "")
    return LightCurve(time_s, -before_s, after_s, flux, error, error, is_limit, mode, name=burst.name)


def _fitted(number: int) -> tuple[int, Row]:
    curve = _curve(_burst(number))
    return number, fit_rows.fitted(Window(), ["willingale"], FitSettings(), curve)[0] | {"grb": curve.name}


class Population(NamedTuple):
    """Bursts on the plane `TRUTH`, and which of them are kept."""

    bursts: list[_Burst]
    fits: list[Row]
    kept: PlateauSample


@cache
def population() -> Population:
    """Each mock is drawn from its kept bursts."""
    numbers = range(POPULATION)
    fitted = dict(spread(_fitted, numbers, worth_a_process=200, chunk=100))
    bursts, fits = list(map(_burst, numbers)), [fitted[number] for number in numbers]
    return Population(bursts, fits, _sample(bursts, fits, [burst.z for burst in bursts]))


def _sample(bursts: list[_Burst], fits: list[Row], redshifts: list[float]) -> PlateauSample:
    exact = {"xrt_photon_index_err": 1e-9, "bat_photon_index_err": 1e-9, "bat_epeak_kev": None, "log_fpeak_err": 0}
    known = [burst.catalogue_row() | exact | {"z": z} for burst, z in zip(bursts, redshifts, strict=True)]
    candidates = lake_sample.Candidates(fits, known, [""] * len(fits), "simulated")
    return lake_sample.choose(dict.fromkeys((fit["grb"] for fit in fits), ""), candidates, lake_sample.Cuts())[0]


def _selection(number: int) -> Measured:
    """From the coverage of as many bursts as the archive has with a redshift."""
    bursts, fits, _ = population()
    rows = range(number * _HOSTS, (number + 1) * _HOSTS)
    hosts = [Host.of(_curve(bursts[k]), fits[k]["t_start_s"]) for k in rows if fits[k].get("t_start_s")]
    count = selection_function.MOST_INJECTIONS
    return selection_function.measure(hosts, FitSettings(), lake_sample.Cuts(), count, seed=number)


def _mock(kept: PlateauSample, rng: np.random.Generator) -> PlateauSample:
    return kept[rng.permutation(len(kept))[:BURSTS]]


def bias() -> Iterator[tuple[str, str]]:
    """With and without the measured selection."""
    bursts, _, kept = population()
    is_kept, log_ta = np.isin([each.name for each in bursts], kept.grb), np.array([each.log_ta for each in bursts])
    is_faint = log_ta + [each.log_fa for each in bursts] < -8.5
    shares = (is_kept.mean(), is_kept[is_faint].mean(), is_kept[log_ta < 3].mean())
    yield "kept: all; Fa Ta under 10^-8.5 erg/cm2; Ta under 1,000 s", "; ".join(f"{share:.0%}" for share in shares)
    selections = list(map(_selection, range(_SELECTIONS)))
    for analysis in (Analysis(), UNCORRECTED):
        rng, pulls, covered = np.random.default_rng(0), [], []
        for number in range(MOCKS):
            mock = _mock(kept, generator(0, f"sample {number}"))
            target = posterior(analysis, mock, Distances.lcdm(mock.z), selection=selections[number % _SELECTIONS])
            chain = run_chain(target, rng)
            pulls.append([(np.median(chain[name]) - true) / chain[name].std() for name, true in TRUTH.items()])
            covered.append([0.1587 < np.mean(chain[name] < true) < 0.8413 for name, true in TRUTH.items()])
        biases = ", ".join(f"{pull:+.2f}" for pull in np.mean(pulls, axis=0))
        covers = ", ".join(f"{cover:.0%}" for cover in np.mean(covered, axis=0))
        yield f"{analysis.name}: bias of a, b, sigma_int in one mock's errors; their 68% cover", f"{biases}; {covers}"


def shuffled() -> Iterator[tuple[str, str]]:
    """The share of mocks in which the test finds distance information."""
    bursts, fits, kept = population()
    rng = np.random.default_rng(0)
    blind = _sample(bursts, fits, list(rng.permutation([burst.z for burst in bursts])))
    for label, pool in {"redshifts that are unrelated to the bursts": blind, "b = 0.5": kept}.items():
        mocks = (_mock(pool, rng) for _ in range(1000))
        found = [shuffles.compare(mock, Distances.lcdm(mock.z).log_dl_cm, rng).p_value <= 0.05 for mock in mocks]
        yield f"shuffle test rejects, of 1,000 mocks with {label}", f"{np.mean(found):.1%}"
