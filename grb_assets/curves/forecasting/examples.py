"""What the forecasters learn from: curves that are varied a little and cut short, and their futures."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from grb_assets.arrays import Floats, Ints
from grb_assets.curves.forecasting.horizons import HORIZONS_DEX
from grb_assets.curves.forecasting.inputs import TYPICAL_LOG_FLUENCE, Cells, log_flux_per_unit
from grb_assets.curves.light_curve import LightCurve, Points
from grb_assets.curves.population.examples import varied
from grb_assets.curves.population.training import band_loss

VARIATION = 0.5
"""Against that of the BiLSTM's examples. More would blur the brightness."""
NEAR_DEX, _NEAR_TARGETS = 1.7, 10
"""The near future's span after a cut, and how many detections are drawn from it."""
_SHARE_WITHOUT_UNIT = 0.2
_ANY_REACH_DEX = np.array([2, 2, 2, 3, 4, HORIZONS_DEX[-1]])
_TARGET_WEIGHTS = np.repeat([1, 0.2], [_NEAR_TARGETS, len(_ANY_REACH_DEX)])
"""Of detections in the near future, and of the curve at any time."""
_LATE_DECAY, _LATE_DECAY_SD = 1.4, 0.35


class Centred(NamedTuple):
    """Detections whose typical level is 0, and what turns their log values into XRT's flux, if that is known."""

    points: Points
    to_flux: float | None

    @classmethod
    def of(cls, curve: LightCurve) -> "Centred":
        """A curve in another unit is put at the typical level."""
        points, to_flux = curve.detections(), log_flux_per_unit(curve)
        shift = -np.mean(points.log_flux + points.log_time) if to_flux is None else to_flux - TYPICAL_LOG_FLUENCE
        return cls(replace(points, log_flux=points.log_flux + shift), None if to_flux is None else TYPICAL_LOG_FLUENCE)

    def varied(self, rng: np.random.Generator) -> "Centred":
        """Another burst that could have been, at times without its unit."""
        points = varied(self.points, rng, VARIATION)
        return Centred(points, None if rng.random() < _SHARE_WITHOUT_UNIT else self.to_flux)


def targets(points: Points, cells: Cells, last: Ints, cuts: Floats, level: Floats, rng: np.random.Generator) -> Floats:
    """The future after each of m `cuts`, whose `last` cell leaves the curve at `level`. Shape (m, 3, targets).

    The three are a target's place among the horizons, its change of level and its error. A burst that fades fast leaves
    no late detections. So that not only bright ones teach the far future, every curve is continued by a late decay.
    """
    first, start = cells.n_points[last, None], cells.log_time[last, None]
    near_stop = np.maximum(np.searchsorted(points.log_time, cuts + NEAR_DEX)[:, None], first + 1)
    near = rng.integers(first, near_stop, (len(last), _NEAR_TARGETS))
    # The other targets lie at times that owe nothing to how long the burst was seen.
    asked = start + rng.random((len(last), len(_ANY_REACH_DEX))) * _ANY_REACH_DEX
    rows = np.hstack([near, np.searchsorted(points.log_time, asked).clip(first, len(points) - 1)])
    beyond = np.hstack([np.zeros(near.shape), asked - points.log_time[-1]]).clip(min=0)
    late = cells.level[-2:].mean() + (1 - rng.normal(_LATE_DECAY, _LATE_DECAY_SD, beyond.shape)) * beyond
    horizon = points.log_time[rows] + beyond - start
    change = np.where(beyond > 0, late, (points.log_flux + points.log_time)[rows]) - level[:, None]
    place = np.interp(horizon, HORIZONS_DEX, np.arange(len(HORIZONS_DEX))).clip(max=len(HORIZONS_DEX) - 1.001)
    return np.stack([place, change, np.where(beyond > 0, 0, points.log_err[rows])], axis=1).astype(np.float32)


def loss(change: Tensor, band: Tensor, wanted: Tensor) -> Tensor:
    """Of each forecast (..., horizons) on its `targets` (..., 3, targets)."""
    place, truth, noise = wanted.unbind(-2)
    node, share = place.long(), place % 1
    change, band = (torch.lerp(each.gather(-1, node), each.gather(-1, node + 1), share) for each in (change, band))
    return (torch.tensor(_TARGET_WEIGHTS).float() * band_loss(truth - change, torch.hypot(band, noise))).mean(-1)
