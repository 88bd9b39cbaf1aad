"""Cutting a curve short, and scoring what a forecast puts in place of its future."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from grb_assets.arrays import Floats, Weights
from grb_assets.curves.forecasting.forecast import REACH, forecast
from grb_assets.curves.forecasting.inputs import MIN_POINTS
from grb_assets.curves.gaps import score_gap
from grb_assets.curves.light_curve import LightCurve, Points

CUTS_S = (900.0, 3600.0, 21_600.0, 86_400.0)
_FEWEST_HIDDEN = 2
_RULE_BAND_DEX, _RULE_GROWTH = 0.1, 0.3


class Future(NamedTuple):
    """A curve as it was at `cut_s`, and its detections up to 30 times later."""

    cut_s: float
    shown: LightCurve
    hidden: Points

    def score(self, weights: Weights | None = None) -> Floats:
        """Of the network, as `score_gap` gives it."""
        return score_gap(self.hidden, *forecast(self.shown, REACH * self.cut_s, weights).at(self.hidden.log_time))

    def score_of_rule(self) -> Floats:
        """Of the best simple rule: the last three points decay as 1 / t."""
        last = self.shown.detections()[-MIN_POINTS:]
        level = np.average(last.log_flux + last.log_time, weights=last.log_err**-2)
        band = _RULE_BAND_DEX + _RULE_GROWTH * (self.hidden.log_time - last.log_time[-1])
        return score_gap(self.hidden, level - self.hidden.log_time, band)


def futures(curve: LightCurve) -> Iterator[Future]:
    """At each cut that shows new detections."""
    n_seen = MIN_POINTS - 1
    for cut_s in CUTS_S:
        shown = curve.chosen(curve.time_s + curve.time_err_hi <= cut_s)
        hidden = curve.chosen((curve.time_s - curve.time_err_lo > cut_s) & (curve.time_s <= REACH * cut_s)).detections()
        if (count := len(set(shown.detections().log_time))) > n_seen and len(hidden) >= _FEWEST_HIDDEN:
            n_seen = count
            yield Future(cut_s, shown, hidden)
