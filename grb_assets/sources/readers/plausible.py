"""Whether a curve could be an afterglow. One that cannot is refused, with the likely cause."""

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.curves.light_curve import CGS_FLUX, XRT_BAND, LightCurve
from grb_assets.errors import InputError
from grb_assets.sources.readers import bands
from grb_assets.sources.readers.options import NAME_THE_COLUMNS

MAX_CGS_FLUX = 1e-4
"""Unlabelled values that are all below this are flux in cgs units."""
_CGS_FLUX_RANGE = (1e-19, 1e-2)
_MAX_LATE_CGS_FLUX, _LATE_S = 1e-5, 1e4
_FAINTEST_PROMPT_FLUX = 3e-10
"""In cgs units. No instrument that is on target in the first seconds sees less."""
_FASTEST_SLEW_S, _SHORTEST_AFTERGLOW_S = 10.0, 60.0
_MOST_OF_ANOTHER_UNIT = 1e4
"""More days, hours or kiloseconds than this are not observed, and no radio afterglow is seen in fewer seconds."""
_ONE_COUNT_FLUENCE = 4e-11
"""In erg/cm2, for the XRT. A flux that gives less than this by its time cannot have been detected."""
_RELATIVE_ERROR_RANGE = (1e-7, 3.0)


def could_be_cgs(time_s: Floats, flux: Floats) -> bool:
    """Whether values with no unit are in the range of fluxes in erg/cm2/s."""
    is_bright_late = np.any((time_s > _LATE_S) & (flux > _MAX_LATE_CGS_FLUX))
    return bool(flux.max() < MAX_CGS_FLUX and np.median(flux) > _CGS_FLUX_RANGE[0] and not is_bright_late)


def refuse_logarithms(values: Floats) -> None:
    """Stop at values that would all be dropped as negative, and are of the size of logarithms."""
    known = values[np.isfinite(values)]
    if known.size and np.mean((known < -1) & (known > -40)) > 0.8:
        raise InputError(
            "the values are negative, and look like logarithms; if they are, name the columns with --columns, "
            "using log_flux and log_flux_err, and log_time [UNIT] if the times are logarithms too"
        )


def refuse_unlabelled(flux: Floats) -> None:
    """Stop at values that nothing explains."""
    if flux.min() > 5 and flux.max() < 35 and flux[-1] >= flux[0]:
        raise InputError(f"the values are unlabelled, and look like magnitudes; {NAME_THE_COLUMNS}")
    raise InputError(
        f"the values are unlabelled, and at {flux.min():.3g} to {flux.max():.3g} are no flux in cgs units; if the "
        "columns are in the usual order, say what they are with --quantity count_rate, flux or flux_density"
    )


def check_errors(flux: Floats, error: Floats) -> None:
    """Of detections. Errors that are out of all proportion are in another unit, or are not the errors."""
    if not flux.size:
        return
    share = float(np.median(error / flux))
    if share > _RELATIVE_ERROR_RANGE[1] * (1 if flux.size > 2 else 10):
        raise InputError(
            f"the errors are typically {share:.3g} times their values; they may be percentages, in dex or in another "
            "unit. Name their column with it in --columns, as `err [%]`, `err [fraction]`, `err [dex]` or `err [UNIT]`"
        )
    if share < _RELATIVE_ERROR_RANGE[0]:
        raise InputError(
            f"the errors are typically {share:.1g} of their values, so the columns may be in another order or unit; "
            + NAME_THE_COLUMNS
        )


def check_brightness(curve: LightCurve) -> None:
    """A flux in cgs units must be one that a burst can have."""
    typical = float(np.median(curve.flux))
    if curve.unit == CGS_FLUX and not _CGS_FLUX_RANGE[0] < typical < _CGS_FLUX_RANGE[1]:
        raise InputError(
            f"no burst has a flux of {typical:.3g} erg/cm2/s, so the numbers carry a factor or have another unit; "
            "name their column with it in --columns, as `flux [FACTOR erg/cm2/s]`"
        )


def check_assumed_seconds(curve: LightCurve, *, is_from_archive: bool) -> None:
    """Times with no unit are seconds, unless that puts the afterglow before any telescope could have seen it."""
    time_s = curve.time_s
    is_afterglow = (curve.mode != "BAT") & ((curve.flux < _FAINTEST_PROMPT_FLUX) | (curve.unit != CGS_FLUX))
    if not is_afterglow.any():
        return
    first_s, could_be_other = time_s[is_afterglow][0], time_s[-1] < _MOST_OF_ANOTHER_UNIT
    if is_from_archive:
        is_too_early = np.median(time_s[is_afterglow]) < _FASTEST_SLEW_S
    else:
        is_x_ray = (curve.band, curve.unit) == (XRT_BAND, CGS_FLUX)
        is_too_faint = is_x_ray and np.median(curve.flux * time_s) < _ONE_COUNT_FLUENCE
        is_too_soon = first_s < _FASTEST_SLEW_S or time_s[-1] < _SHORTEST_AFTERGLOW_S or bands.is_radio(curve.band)
        is_too_early = first_s < 1 or (could_be_other and (is_too_faint or (is_too_soon and is_afterglow.sum() > 2)))
    if is_too_early:
        raise InputError(
            f"the times have no unit, and as seconds ({first_s:.3g} to {time_s[-1]:.3g}) they are too early for an "
            "afterglow; they may be days, hours, kiloseconds or logarithms. Name every column with --columns, and "
            "theirs as `time [UNIT]` or `log_time [UNIT]`"
        )
