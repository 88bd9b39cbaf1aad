"""The outputs that both forecasting networks share, written once for NumPy and for PyTorch."""

from types import ModuleType
from typing import Any

import numpy as np

HORIZONS_DEX = np.array([0, 0.04, 0.12, 0.25, 0.45, 0.7, 1, 1.3, 1.6, 2, 2.5, 3.2, 4, 5])
"""How far after the last detection each output lies."""
N_OUTPUTS = 2 * len(HORIZONS_DEX)
_SUMMED = np.triu(np.ones((len(HORIZONS_DEX),) * 2, np.float32)) * np.float32(0.25)
_TYPICAL_BAND_DEX = (0.06 + 0.3 * HORIZONS_DEX**0.6).astype(np.float32)


def change_and_band(outputs: Any, xp: ModuleType = np) -> tuple[Any, Any]:
    """From a last layer (..., N_OUTPUTS), the change of level and its sigma in dex, each (..., horizons)."""
    steps, band = outputs[..., : len(HORIZONS_DEX)], outputs[..., len(HORIZONS_DEX) :]
    return steps @ xp.asarray(_SUMMED), xp.asarray(_TYPICAL_BAND_DEX) * xp.exp(2 * xp.tanh(band / 2))
