"""An ensemble of small perceptrons, written once for NumPy, which forecasts, and for PyTorch, which trains."""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np

from grb_assets.curves.forecasting.inputs import FEATURES

HORIZONS_DEX = np.array([0, 0.04, 0.12, 0.25, 0.45, 0.7, 1, 1.3, 1.6, 2, 2.5, 3.2, 4, 5])
"""How far after the last detection each output lies."""
SIZES = (len(FEATURES), 64, 64, 2 * len(HORIZONS_DEX))
_SUMMED = np.triu(np.ones((len(HORIZONS_DEX),) * 2, np.float32)) * np.float32(0.25)
_TYPICAL_BAND_DEX = (0.06 + 0.3 * HORIZONS_DEX**0.6).astype(np.float32)


def outputs(weights: Mapping[str, Any], features: Any, xp: ModuleType = np) -> tuple[Any, Any]:
    """Each member's change of level and its sigma in dex, of shape (members, m, horizons)."""
    values = features
    for layer in range(len(SIZES) - 1):
        values = values if layer == 0 else values * (0.5 + 0.5 * xp.tanh(0.5 * values))
        values = values @ weights[f"weight_{layer}"] + weights[f"bias_{layer}"]
    steps, band = values[..., : len(HORIZONS_DEX)], values[..., len(HORIZONS_DEX) :]
    return steps @ xp.asarray(_SUMMED), xp.asarray(_TYPICAL_BAND_DEX) * xp.exp(2 * xp.tanh(band / 2))
