"""What a perceptron sees of a curve's past. Only its brightness depends on the flux unit, and it can do without.

A curve's *level* is log(F t), which is constant for the typical decay as 1 / t.
"""

from typing import NamedTuple

import numpy as np

from grb_assets.arrays import Floats, Ints
from grb_assets.curves.light_curve import CGS_FLUX, XRT_BAND, LightCurve, Points

MIN_POINTS = 3
FLUX_PER_COUNT = 4e-11
"""In erg/cm2 for one count of XRT, with a typical afterglow's spectrum. Bursts differ by about 0.1 dex."""
TYPICAL_LOG_FLUENCE = -7.5
_CELL_DEX, _CELL_NOISE_DEX = 0.02, 0.04
_SPANS_DEX = (0.04, 0.12, 0.3, 0.7, 1.5)
"""Straight lines are fitted to the past, with weights that fade over these spans."""
_LAGS_DEX = (0.05, 0.2, 0.4, 0.65, 0.95, 1.3, 1.7, 2.2, 2.8)
_SLOPE_PRECISION = 0.5
_OF_HISTORY = (
    "log_time", "dex_since_first", "dex_since_previous", "log_cells", "log_err", "has_width", "log_width",
    "count_level", "recent_count_level", "lowest", "dex_since_lowest", "highest", "dex_since_highest",
    "under_brightest",
)  # fmt: skip
FEATURES = (
    *(f"{name}_{span}" for name in ("level", "slope", "slope_err", "scatter") for span in _SPANS_DEX),
    *(f"{name}_{lag}" for name in ("level_at", "data_at") for lag in _LAGS_DEX),
    *_OF_HISTORY,
    *("has_brightness", "brightness", "log_flux"),
)


def log_flux_per_unit(curve: LightCurve) -> float | None:
    """What turns a curve's log values into XRT's flux in cgs units. None for another band or unit."""
    if curve.band != XRT_BAND:
        return None
    return (
        float(np.log10(FLUX_PER_COUNT)) if curve.quantity == "count_rate" else 0.0 if curve.unit == CGS_FLUX else None
    )


class Cells(NamedTuple):
    """The detections' weighted means in cells of log time. Arrays have shape (n,)."""

    log_time: Floats
    level: Floats
    weight: Floats
    log_err: Floats
    """Of a typical detection."""
    width: Floats
    """Of a typical bin, over its time."""
    n_points: Ints
    """Up to and including this cell."""

    @classmethod
    def of(cls, points: Points, cell_dex: float = _CELL_DEX) -> "Cells":
        """Empty cells are left out."""
        _, cell, count = np.unique(points.log_time // cell_dex, return_inverse=True, return_counts=True)
        weight = np.bincount(cell, points.log_err**-2)
        log_time, level, width = (
            np.bincount(cell, values * points.log_err**-2) / weight
            for values in (points.log_time, points.log_flux + points.log_time, points.width_s / 10**points.log_time)
        )
        return cls(
            log_time, level, 1 / (1 / weight + _CELL_NOISE_DEX**2), (weight / count) ** -0.5, width, count.cumsum()
        )


def features(cells: Cells, last: Ints, to_flux: float | None) -> tuple[Floats, Floats]:
    """For the curve as it was up to each of m `last` cells: its FEATURES (m, k), and its present level (m,).

    `to_flux` is that of `log_flux_per_unit`.
    """
    lag = cells.log_time[last, None] - cells.log_time
    is_past = np.arange(len(cells.level)) <= last[:, None]
    weight, lag = cells.weight * is_past, lag * is_past
    relative = cells.level - cells.level[last, None]
    levels, slopes, slope_errs, scatters = _lines(lag, relative, weight)
    now = levels[1]
    relative = relative - now[:, None]

    lags = np.array(_LAGS_DEX)[:, None, None]
    near = weight * np.exp(-0.5 * ((lag - lags) / (0.05 + 0.13 * lags)) ** 2)
    mass = near.sum(axis=2)
    level_at = np.sum(near * relative, axis=2) / (mass + 5)

    # A bin holds about 1 / (relative error)^2 counts, so its width gives the count rate, whatever the unit.
    has_width = cells.width > 0
    log_width = np.log10(np.where(has_width, cells.width, 1))
    count_level = np.where(has_width, -2 * np.log10(cells.log_err) - log_width - 3.5, 0)
    recent = weight * has_width * np.exp(-lag / 0.3)
    rows = np.arange(len(last))
    lowest, highest = np.where(is_past, relative, np.inf).argmin(1), np.where(is_past, relative, -np.inf).argmax(1)
    of_history = {
        "log_time": cells.log_time[last] - 3.7,
        "dex_since_first": lag[:, 0] - 1,
        "dex_since_previous": 2 * np.sqrt(lag[rows, (last - 1).clip(min=0)]),
        "log_cells": 2 * np.log10(last + 1) - 2,
        "log_err": 4 * np.log10(cells.log_err[last]) + 4,
        "has_width": has_width[last],
        "log_width": np.where(has_width, log_width + 1.3, 0)[last],
        "count_level": count_level[last],
        "recent_count_level": np.sum(recent * (count_level - relative), axis=1) / (recent.sum(axis=1) + 1e-9),
        "lowest": _squashed(relative[rows, lowest]),
        "dex_since_lowest": lag[rows, lowest],
        "highest": _squashed(relative[rows, highest]),
        "dex_since_highest": lag[rows, highest],
        "under_brightest": np.where(is_past, relative + lag, -np.inf).max(axis=1) / 2 - 1,
    }
    of_lines = [np.arcsinh((levels - now) / 0.15), np.arcsinh(slopes), slope_errs, np.arcsinh(scatters / 0.1) - 1]
    level = cells.level[last] + now
    brightness = level + (to_flux or 0) - TYPICAL_LOG_FLUENCE
    of_flux = np.array([np.ones(len(last)), 2 * brightness, brightness - of_history["log_time"]]) * (
        to_flux is not None
    )
    of_lags = [_squashed(level_at), mass / (mass + 50)]
    found = np.vstack([*of_lines, *of_lags, *(of_history[name] for name in _OF_HISTORY), of_flux])
    return found.T.clip(-5, 5).astype(np.float32), level


def recent_decay(points: Points) -> float:
    """The shallower of the decay indices over about the last 0.12 and 0.3 dex."""
    cells = Cells.of(points)
    slopes = _lines(cells.log_time[-1:, None] - cells.log_time, cells.level[None], cells.weight[None])[1]
    return 1 - float(slopes[1:3].max())


def _squashed(dex: Floats) -> Floats:
    return np.arcsinh(dex / 0.4)


def _lines(lag: Floats, level: Floats, weight: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Each line's present level, slope, error of the slope and scatter, of shape (spans, m)."""
    fading = weight * np.exp(-lag / np.array(_SPANS_DEX)[:, None, None])
    total = fading.sum(axis=2)
    x, y, xx, xy, yy = (
        np.sum(fading * values, axis=2) / total for values in (-lag, level, lag**2, -lag * level, level**2)
    )
    spread, together = xx - x * x, xy - x * y
    precision = total * spread + _SLOPE_PRECISION
    slope = total * together / precision
    scatter = (yy - y * y - 2 * slope * together + slope**2 * spread).clip(min=0) ** 0.5
    return y - slope * x, slope, precision**-0.5, scatter
