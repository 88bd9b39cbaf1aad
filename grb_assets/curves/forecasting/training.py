"""Training the forecaster, whose members are pairs of a perceptron and an LSTM."""

from collections.abc import Sequence

import numpy as np

from grb_assets.arrays import Weights
from grb_assets.curves.forecasting import perceptron_training, sequence_training
from grb_assets.curves.forecasting.examples import Centred
from grb_assets.curves.forecasting.inputs import MIN_POINTS
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.population.training import seeded
from grb_assets.errors import NoResultError

_SHORTEST_DEX = 0.2


def train(curves: Sequence[LightCurve], steps: int, rng: np.random.Generator) -> Weights:
    """One member. Every array has a first axis of length 1, along which members are joined."""
    usable = [
        Centred.of(curve)
        for curve in curves
        if len(log_time := curve.detections().log_time) > MIN_POINTS
        and log_time[-1] - log_time[MIN_POINTS - 1] > _SHORTEST_DEX
    ]
    if not usable:
        raise NoResultError(f"training needs bursts that go on after their first {MIN_POINTS} detections")
    with seeded(rng):
        return perceptron_training.train(usable, steps, rng) | sequence_training.train(usable, steps, rng)
