"""Plateaus as Swift would have seen them, in the coverage of real bursts.

A bin's counts are about (flux / error)^2, so its exposure, in counts for a unit of flux, is flux / error^2.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau import priors, wiggles
from grb_assets.curves.plateau.models import WILLINGALE

_FIRST_ORBIT_S = 3000.0
_STEEP_ALPHA = 3.0
_OVER_AFTERGLOW = 3.0
"""A point this much brighter than the start of the window is prompt emission."""
_ALIKE_DEX = 0.3
_COUNTS_A_BIN, _FEWEST_COUNTS = 20.0, 10.0
_MOST_PARTS = 4


@dataclass(frozen=True)
class Host:
    """A real burst's bins, of shape (n,), and what shone in them besides its afterglow."""

    name: str
    start_s: Floats
    end_s: Floats
    exposure: Floats
    prompt_log_time: Floats
    prompt_log_flux: Floats
    last_log_time: float
    last_log_flux: float
    """Where Swift left it."""

    @classmethod
    def of(cls, curve: LightCurve, window_start_s: float) -> "Host":
        """The steep decay and flares before the window are kept, so that they hide what they would hide."""
        curve = curve.chosen(~curve.is_upper_limit & (curve.mode != "BAT"))
        time_s, flux = curve.time_s, curve.flux
        is_afterglow = time_s >= min(window_start_s * 0.999, time_s[-1])
        level = np.median(flux[is_afterglow][:3])
        is_prompt = ~is_afterglow & (flux > _OVER_AFTERGLOW * level)
        return cls(
            name=str(curve.name),
            start_s=np.maximum(time_s - curve.time_err_lo, time_s / 3),
            end_s=time_s + curve.time_err_hi,
            exposure=flux / ((curve.flux_err_lo + curve.flux_err_hi) / 2).clip(min=1e-3 * flux) ** 2,
            prompt_log_time=np.log10(time_s[is_prompt]),
            prompt_log_flux=np.log10(flux[is_prompt] - level),
            last_log_time=float(np.log10(time_s[-1])),
            last_log_flux=float(np.log10(flux[-1])),
        )

    def prompt_flux(self, log_time: Floats) -> Floats:
        """Past its last point it goes on as a steep decay."""
        if not len(self.prompt_log_time):
            return np.zeros(len(log_time))
        since_last = (log_time - self.prompt_log_time[-1]).clip(min=0)
        return 10 ** (np.interp(log_time, self.prompt_log_time, self.prompt_log_flux) - _STEEP_ALPHA * since_last)


def inject(log_ta: float, log_fa: float, hosts: Sequence[Host], rng: np.random.Generator) -> LightCurve:
    """A Willingale plateau with a typical alpha and wiggles. It is named after the host of its first orbit.

    That host is any, since its prompt emission must not depend on the plateau's flux. Later orbits are those of a
    burst that was about as bright when it was last seen, since Swift stops looking when a burst has faded.
    """
    early = hosts[int(rng.integers(len(hosts)))]
    laws = priors.PLATEAU[WILLINGALE.name].alpha[:2]
    alpha = np.clip(rng.normal(*laws[int(rng.random() > laws[0].share)][:2]), 0.6, 3)
    plateau = np.array([log_ta, log_fa, alpha])
    last_log_time, last_log_flux = np.array([(each.last_log_time, each.last_log_flux) for each in hosts]).T
    likeness = (1 + ((WILLINGALE.log_flux(plateau, last_log_time) - last_log_flux) / _ALIKE_DEX) ** 2) ** -3
    late = hosts[rng.choice(len(hosts), p=likeness / likeness.sum())]
    bins = np.hstack(
        [
            np.array([host.start_s, host.end_s, host.exposure])[:, (host.start_s < _FIRST_ORBIT_S) == is_early]
            for host, is_early in ((early, True), (late, False))
        ]
    )
    wiggle = wiggles.draw(rng)

    def flux_at(time_s: Floats) -> Floats:
        log_time = np.log10(time_s)
        afterglow = WILLINGALE.log_flux(plateau, log_time) + wiggle(log_time)
        return 10**afterglow + early.prompt_flux(log_time)

    # A bin that would now hold many counts is cut in parts.
    start_s, end_s, exposure = bins[:, np.argsort(bins[0])]
    parts = (flux_at(np.sqrt(start_s * end_s)) * exposure // _COUNTS_A_BIN).clip(1, _MOST_PARTS).astype(int)
    parts = np.where(end_s > 1.1 * start_s, parts, 1)
    width_s = np.repeat((end_s - start_s) / parts, parts)
    start_s = np.repeat(start_s, parts) + width_s * (
        np.arange(parts.sum()) - np.repeat(np.cumsum(parts) - parts, parts)
    )
    time_s, exposure = np.sqrt(start_s * (start_s + width_s)), np.repeat(exposure / parts, parts)
    return _binned(early.name, time_s, start_s, start_s + width_s, exposure, flux_at(time_s) * exposure, rng)


def _binned(
    name: str,
    time_s: Floats,
    start_s: Floats,
    end_s: Floats,
    exposure: Floats,
    expected: Floats,
    rng: np.random.Generator,
) -> LightCurve:
    """Neighbours join until they hold enough counts, as in the archive."""
    counts = rng.poisson(expected.clip(max=1e9)).astype(float)
    first, held = [], _COUNTS_A_BIN
    for k, count in enumerate(counts.tolist()):
        if held >= _COUNTS_A_BIN:
            first.append(k)
            held = 0
        held += count
    total, timed, exposed = (
        np.add.reduceat([counts, counts * time_s, exposure], first, axis=1) if first else np.zeros((3, 0))
    )
    is_seen = total >= _FEWEST_COUNTS
    begins, ends = (
        reduce.reduceat(edge, first)[is_seen] if first else edge
        for reduce, edge in ((np.minimum, start_s), (np.maximum, end_s))
    )
    total, middle_s = total[is_seen], timed[is_seen] / total[is_seen]
    flux, order = total / exposed[is_seen], np.argsort(middle_s)
    error = flux / np.sqrt(total)
    columns = (middle_s, middle_s - begins, ends - middle_s, flux, error, error)
    time_s, before_s, after_s, flux, lo, hi = (column[order] for column in columns)
    return LightCurve(
        time_s, before_s, after_s, flux, lo, hi, np.zeros(len(flux), bool), np.full(len(flux), ""), name=name
    )
