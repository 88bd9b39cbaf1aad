"""LSTMs that forecast after reading a curve cell by cell, evaluated in NumPy."""

import numpy as np

from grb_assets.arrays import Floats, Weights
from grb_assets.curves.forecasting.horizons import change_and_band
from grb_assets.curves.forecasting.inputs import TYPICAL_LOG_FLUENCE, Cells
from grb_assets.curves.light_curve import Points
from grb_assets.curves.population.evaluation import Lstm, linear, silu

CELL_DEX = 0.05
FEATURES = (
    "log_time", "dex_since_first", "is_first", "dex_since_previous", "change", "slope_since_previous", "slope_in_cell",
    "log_weight", "log_count", "scatter", "has_width", "log_width", "has_brightness", "brightness", "log_flux",
)  # fmt: skip
"""Of one cell. None depends on a later one."""
_SLOPE_PRECISION = 0.3


def features(points: Points, to_flux: float | None) -> tuple[Floats, Cells]:
    """The FEATURES (n, k) of a curve's n cells, and the cells. `to_flux` is that of `log_flux_per_unit`."""
    cells = Cells.of(points, CELL_DEX)
    count = np.diff(cells.n_points, prepend=0)
    cell, weight = np.repeat(np.arange(len(count)), count), count / cells.log_err**2
    later, higher = points.log_time - cells.log_time[cell], points.log_flux + points.log_time - cells.level[cell]
    spread, together, chi2 = (
        np.bincount(cell, values / points.log_err**2) for values in (later**2, later * higher, higher**2)
    )
    step, change = (np.diff(values, prepend=values[0]) for values in (cells.log_time, cells.level))
    log_time, has_width = cells.log_time - 3.7, cells.width > 0
    has_brightness = np.full(len(count), to_flux is not None)
    brightness = cells.level + (to_flux or 0) - TYPICAL_LOG_FLUENCE
    found = {
        "log_time": log_time,
        "dex_since_first": log_time - log_time[0] - 1,
        "is_first": np.arange(len(count)) == 0,
        "dex_since_previous": 2 * np.sqrt(step),
        "change": np.arcsinh(change / 0.15),
        "slope_since_previous": np.arcsinh(change / (step + CELL_DEX)),
        "slope_in_cell": np.arcsinh(together / (spread + _SLOPE_PRECISION)),
        "log_weight": np.log10(weight) - 2.3,
        "log_count": np.log10(count),
        "scatter": np.log1p(chi2 / np.maximum(count - 1, 1)),
        "has_width": has_width,
        "log_width": has_width * (np.log10(np.where(has_width, cells.width, 1)) + 1.3),
        "has_brightness": has_brightness,
        "brightness": has_brightness * 2 * brightness,
        "log_flux": has_brightness * (brightness - log_time),
    }
    return np.column_stack([found[name] for name in FEATURES]).clip(-5, 5).astype(np.float32), cells


def predict(weights: Weights, points: Points, to_flux: float | None) -> tuple[float, Floats, Floats]:
    """As `perceptron.predict`. `sequence_training.SequenceNetwork` defines the network."""
    shown, cells = features(points, to_flux)
    embedded = silu(linear(weights, "embed.0", shown[None, None]))
    last = np.concatenate([embedded, Lstm(weights, 0, is_bidirectional=False)(embedded)], axis=-1)[:, :, -1:]
    change, band = change_and_band(linear(weights, "head.3", silu(linear(weights, "head.1", last)))[:, 0, 0])
    return cells.log_time[-1], cells.level[-1] + change, band
