"""How bright a burst will be."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from grb_assets.arrays import Floats, Weights
from grb_assets.curves.forecasting import inputs, perceptron, sequence, shipped
from grb_assets.curves.forecasting.horizons import HORIZONS_DEX
from grb_assets.curves.forecasting.inputs import MIN_POINTS, log_flux_per_unit
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.reconstruction import Reconstruction
from grb_assets.errors import InputError

FEATURES = (*inputs.FEATURES, *sequence.FEATURES)
"""Of the perceptrons, and then of the LSTMs."""
REACH, LEAST_UNTIL_S = 30, 3 * 86400.0
"""By default a forecast runs to this many times the age of the data, and at least to this time."""
_STEP_DEX = 0.04
_CORRELATION_DEX = 0.1
"""Errors stay correlated over this plus the time since the last detection. It is fitted to held-out bursts."""
_HALF_SEEN_DEX, _LIMIT_WIDTH_DEX = 0.15, 0.12
"""A source this far under a 3-sigma limit is missed half of the time. The second is the width of that step."""
_MOST_SURPRISE = 3
"""In sigma. A deeper limit means that the burst has dropped, as an internal plateau does, and the drop lasts."""
_erfc = np.vectorize(math.erfc)


@dataclass(frozen=True)
class Forecast(Reconstruction):
    """A curve from the last detection on."""

    made_from_s: float
    """The end of the data, upper limits included."""

    def chance_above(self, flux: float, time_s: ArrayLike) -> Floats:
        """That the burst is brighter than `flux`, in the curve's unit, at each time."""
        if not flux > 0:
            raise InputError(f"expected a positive flux, got {flux}")
        log_flux, log_flux_err = self.at(time_s=time_s)
        return _erfc((np.log10(flux) - log_flux) / log_flux_err / 2**0.5) / 2


def forecast(curve: LightCurve, until_s: float | None = None, weights: Weights | None = None) -> Forecast:
    """It raises `NoResultError` with fewer than three detections."""
    points = curve.detections()
    points.require(MIN_POINTS, "a forecast")
    start = points.log_time[-1]
    made_from_s, furthest_s = float(np.max(curve.time_s + curve.time_err_hi)), 10 ** (start + HORIZONS_DEX[-1])
    if until_s is not None and not 0 < until_s <= furthest_s:
        raise InputError(f"expected a time from 0 to {furthest_s:.4g} s, the reach of these data, got {until_s:.4g} s")
    # The grid is the same whatever is asked for, so that `until_s` changes no value.
    end = np.log10(min(max(REACH * made_from_s, LEAST_UNTIL_S, until_s or 0), furthest_s))
    ahead = _STEP_DEX * np.arange(np.ceil((end - start) / _STEP_DEX) + 1)

    log_time, levels, bands = start + ahead, [], []
    for network in (perceptron, sequence):
        origin, level, band = network.predict(weights or shipped.weights(), points, log_flux_per_unit(curve))
        levels += [np.interp(log_time, origin + HORIZONS_DEX, member) for member in level]
        bands += [np.interp(log_time, origin + HORIZONS_DEX, member) for member in band]
    found = Forecast(
        time_s=10**log_time,
        log_flux=np.mean(levels, axis=0) - log_time,
        log_flux_err=np.sqrt(np.mean(np.square(bands), axis=0) + np.var(levels, axis=0)),
        in_gap=np.ones(len(ahead), bool),
        correlation_dex=_CORRELATION_DEX + ahead,
        made_from_s=made_from_s,
    )
    is_later_limit = curve.is_upper_limit & (curve.time_s > 10**start) & (curve.time_s < furthest_s)
    return _under_limits(found, curve.chosen(is_later_limit)) if is_later_limit.any() else found


def _under_limits(found: Forecast, limits: LightCurve) -> Forecast:
    """Given that the burst was missed at each limit: the normal distribution with that mean and covariance."""
    from scipy.special import erfcx

    mean, covariance = found.log_flux, found.correlation() * np.outer(found.log_flux_err, found.log_flux_err)
    for time_s, limit in zip(limits.time_s, limits.flux, strict=True):
        nearest = np.argmin(abs(np.log(found.time_s / time_s)))
        room_dex = np.log10(limit) - _HALF_SEEN_DEX - mean[nearest]
        variance = covariance[nearest, nearest] + _LIMIT_WIDTH_DEX**2
        drop_variance = max(-room_dex - _MOST_SURPRISE * np.sqrt(variance), 0) ** 2
        share_of_drop = np.minimum(np.arange(1, len(mean) + 1) / (nearest + 1), 1)
        covariance = covariance + drop_variance * np.outer(share_of_drop, share_of_drop)
        width = np.sqrt(variance + drop_variance)
        room = room_dex / width
        pull, gain = np.sqrt(2 / np.pi) / erfcx(-room / 2**0.5), covariance[nearest] / width
        mean, covariance = mean - pull * gain, covariance - pull * (pull + room) * np.outer(gain, gain)
    return replace(found, log_flux=mean, log_flux_err=np.sqrt(np.diag(covariance)))
