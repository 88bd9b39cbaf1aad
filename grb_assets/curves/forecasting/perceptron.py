"""Small perceptrons that forecast from summaries of the past. NumPy evaluates them, and PyTorch trains them."""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np

from grb_assets.arrays import Floats, Weights
from grb_assets.curves.forecasting.horizons import N_OUTPUTS, change_and_band
from grb_assets.curves.forecasting.inputs import FEATURES, Cells, features
from grb_assets.curves.light_curve import Points
from grb_assets.curves.population.evaluation import silu

SIZES = (len(FEATURES), 64, 64, N_OUTPUTS)


def outputs(weights: Mapping[str, Any], shown: Any, xp: ModuleType = np) -> tuple[Any, Any]:
    """Each member's change of level and its sigma in dex, of shape (members, m, horizons)."""
    values = shown
    for layer in range(len(SIZES) - 1):
        values = values if layer == 0 else silu(values, xp)
        values = values @ weights[f"weight_{layer}"] + weights[f"bias_{layer}"]
    return change_and_band(values, xp)


def predict(weights: Weights, points: Points, to_flux: float | None) -> tuple[float, Floats, Floats]:
    """The log time from which horizons count, and each member's level and sigma, of shape (members, horizons)."""
    cells = Cells.of(points)
    shown, level = features(cells, np.array([len(cells.level) - 1]), to_flux)
    change, band = outputs(weights, shown)
    return cells.log_time[-1], level + change[:, 0], band[:, 0]
