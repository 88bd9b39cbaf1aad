"""Made-up afterglows of the usual shapes, from which the LSTMs learn before they see the few real ones."""

from dataclasses import replace

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.curves.light_curve import Points

_SHARE_WITHOUT_PLATEAU, _SHARE_WITH_STEEP_DECAY, _MEAN_FLARES = 0.25, 0.65, 0.8
_WIGGLE_DEX, _WIGGLES_PER_DEX = 0.02, (4, 8, 15, 30)
"""The amplitude of each sine, and their angular frequencies."""


def on_cadence(points: Points, rng: np.random.Generator) -> Points:
    """A random afterglow, whose level is near 0, seen at the times and with the errors of `points`."""
    log_time = points.log_time
    log_t_steep, log_ta = rng.normal(2.5, 0.35), rng.normal(3.8, 0.65)
    log_t_jet = log_ta + abs(rng.normal(1.5, 0.8))
    decay, jet_steepening = rng.normal(1.25, 0.25), rng.normal(0.7, 0.3)
    plateau_decay = decay if rng.random() < _SHARE_WITHOUT_PLATEAU else rng.normal(0.55, 0.35)

    flux = 10 ** -(
        plateau_decay * (log_time - log_ta)
        + (decay - plateau_decay) * _dex_after(log_time, log_ta, softness_dex=0.15)
        + jet_steepening * _dex_after(log_time, log_t_jet, softness_dex=0.1)
    )
    if rng.random() < _SHARE_WITH_STEEP_DECAY:
        flux += 10 ** -(plateau_decay * (log_t_steep - log_ta) + rng.uniform(2, 5) * (log_time - log_t_steep))
    for peak in rng.normal(2.5, 0.55, rng.poisson(_MEAN_FLARES)):
        height, width_dex = 10 ** rng.normal(0.3, 0.55), np.where(log_time < peak, 0.05, 0.1)
        flux *= 1 + height * np.exp(-0.5 * ((log_time - peak) / width_dex) ** 2)
    wiggles = sum(
        rng.normal(0, _WIGGLE_DEX) * np.sin(k * log_time + rng.uniform(0, 2 * np.pi)) for k in _WIGGLES_PER_DEX
    )
    log_fa = rng.normal(0.1, 0.55) - log_ta
    return replace(points, log_flux=log_fa + np.log10(flux) + wiggles + rng.normal(0, points.log_err))


def _dex_after(log_time: Floats, log_break: float, *, softness_dex: float) -> Floats:
    return softness_dex * np.logaddexp(0, (log_time - log_break) / softness_dex)
