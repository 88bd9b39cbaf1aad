"""A forecast in an observer's terms."""

from typing import NamedTuple

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.curves.forecasting.forecast import Forecast
from grb_assets.curves.forecasting.inputs import FLUX_PER_COUNT, log_flux_per_unit, recent_decay
from grb_assets.curves.light_curve import AB_ZERO_POINT_MJY, LightCurve
from grb_assets.errors import NoResultError

USUAL_TIMES_S = 3600.0 * np.array([1, 3, 6, 11, 24, 48, 72, 168, 336, 720, 2160, 8760])
_MOST_USUAL = 5
_STEEPEST_FLAT, _STEEPEST_FLAT_AHEAD = 0.8, 1.2
"""Decay indices of the last data, and of the forecast until twice their age. A flare passes the first alone."""
_MJY_PER_UNIT = {"Jy": 1e3, "mJy": 1.0, "uJy": 1e-3, "nJy": 1e-6}


class Threshold(NamedTuple):
    """A flux in the curve's unit, and how the user named it."""

    flux: float
    words: str


def count_rate_per_unit(curve: LightCurve) -> float | None:
    """XRT's count rate in ct/s at a flux of 1 in the curve's unit. None for another band or unit."""
    return None if (to_flux := log_flux_per_unit(curve)) is None else 10**to_flux / FLUX_PER_COUNT


def flux_at_magnitude_zero(curve: LightCurve) -> float | None:
    """AB for a flux density in a filter, and the file's own system for a relative flux. None for other curves."""
    if curve.unit in _MJY_PER_UNIT and not curve.band[:1].isdigit():
        return AB_ZERO_POINT_MJY / _MJY_PER_UNIT[curve.unit]
    return 1.0 if curve.quantity == "relative_flux" else None


def duration(seconds: float) -> str:
    """In the unit that suits it."""
    unit, length = ("s", 1) if seconds < 3600 else ("h", 3600) if seconds < 2 * 86400 else ("d", 86400)
    return f"{float(f'{seconds / length:.3g}'):g} {unit}"


def usual_times(found: Forecast) -> Floats:
    """The next few round times."""
    times = USUAL_TIMES_S[(found.made_from_s < USUAL_TIMES_S) & (found.time_s[-1] >= USUAL_TIMES_S)]
    return times[:_MOST_USUAL] if len(times) else found.time_s[-1:]


def described(curve: LightCurve, found: Forecast, times_s: Floats, above: Threshold | None = None) -> dict[str, str]:
    """For each time: the flux, its 68% range, a count rate or magnitude, and the chance of `above`."""
    lines, count_rate, zero_point = {}, count_rate_per_unit(curve), flux_at_magnitude_zero(curve)
    is_relative = curve.quantity == "relative_flux"
    unit, labels = "in relative flux" if is_relative else curve.unit, list(map(duration, times_s))
    if len(set(labels)) < len(labels):
        labels = [f"{time_s:.10g} s" for time_s in times_s]
    for label, time_s, log_flux, error in zip(labels, times_s, *found.at(time_s=times_s), strict=True):
        low, flux, high = 10 ** (log_flux + error * np.array([-1, 0, 1]))
        parts = [f"{flux:.2g} {unit}".strip() + f" (68%: {low:.2g} to {high:.2g})"]
        if count_rate and curve.quantity != "count_rate":
            parts.append(f"about {flux * count_rate:.2g} ct / s in XRT")
        if zero_point:
            magnitude = f"magnitude {-2.5 * np.log10(flux / zero_point):.2f} ± {2.5 * error:.2f}"
            parts.append(magnitude if is_relative else f"AB {magnitude}")
        if above is not None:
            chance = float(found.chance_above(above.flux, time_s))
            share = "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"
            parts.append(f"{share} chance to be brighter than {above.words}")
        lines[f"at {label}"] = ", ".join(parts)
    return lines


def plateau_end_s(curve: LightCurve, found: Forecast) -> Floats | None:
    """The 16th, 50th and 84th percentiles of the end of a plateau, if the burst is still on one."""
    soon_s = np.clip(found.made_from_s, 2 * found.time_s[0], found.time_s[-1])
    decay_ahead = (found.log_flux[0] - found.at(time_s=soon_s)[0]) / np.log10(soon_s / found.time_s[0])
    if recent_decay(curve.detections()) > _STEEPEST_FLAT or decay_ahead > _STEEPEST_FLAT_AHEAD:
        return None
    from grb_assets.curves.plateau.posterior_fit import Analysis
    from grb_assets.curves.plateau.window import Window

    try:
        plateau = Analysis(curve, Window()).in_progress
    except NoResultError:
        return None
    if plateau is None or not len(later := plateau.log_ta[plateau.log_ta > np.log10(found.time_s[0])]):
        return None
    return 10 ** np.quantile(later, [0.1587, 0.5, 0.8413])


def plateau_sentence(curve: LightCurve, found: Forecast) -> str:
    """Empty unless the burst is on its plateau."""
    if (end_s := plateau_end_s(curve, found)) is None:
        return ""
    early, middle, late = map(duration, end_s)
    return f"It seems to be on a plateau, which will probably end at {middle} (68%: {early} to {late})."
