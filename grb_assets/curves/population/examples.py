"""Training examples: real curves, varied a little, with stretches hidden."""

from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.curves.gaps import hide_stretch
from grb_assets.curves.light_curve import Points
from grb_assets.curves.population.inputs import to_cells
from grb_assets.curves.reconstruction import SymlogBatches

MIN_POINTS = 9
TARGETS = 16
"""Hidden points drawn from each stretch."""


@dataclass(frozen=True)
class Example:
    """The cells that are shown, and hidden points with their weight in the loss."""

    cells: SymlogBatches
    targets: Points
    weights: Floats


def varied(points: Points, rng: np.random.Generator, strength: float = 1) -> Points:
    """Another burst that could have been: shifted, stretched, tilted, and at times thinned, cut or noisier."""
    thin, cut, noisier, unbinned = rng.random(4) < (0.25, 0.25, 0.15, 0.15)
    if thin and len(points) > 2 * MIN_POINTS:
        points = points[np.sort(rng.choice(len(points), rng.integers(MIN_POINTS, len(points)), replace=False))]
    if cut and len(points) > 2 * MIN_POINTS:
        length = rng.integers(MIN_POINTS, len(points))
        points = points[-length:] if rng.random() < 0.5 else points[:length]
    shift, stretch, tilt, gain = rng.standard_normal(4) * (0.15, 0.08, 0.15, 0.1) * strength
    offset = (points.log_time - 3.5) * np.exp(stretch)
    log_time = 3.5 + shift + offset
    log_flux = (points.log_flux + points.log_time) * np.exp(gain) - log_time + tilt * offset
    log_err = points.log_err * np.exp(gain)
    if noisier:
        extra = rng.uniform(0.03, 0.15)
        log_flux, log_err = log_flux + extra * rng.standard_normal(len(points)), np.hypot(log_err, extra)
    width_s = np.zeros(len(points)) if unbinned else points.width_s * 10 ** (log_time - points.log_time)
    return Points(log_time, log_flux, log_err, width_s)


def example(points: Points, rng: np.random.Generator) -> Example | None:
    """Up to two stretches, and a few single points, which teach the band where data is dense."""
    points = varied(points, rng)
    stretches = [hide_stretch(points, rng, (0.25, 0.9), 2), hide_stretch(points, rng, (0.05, 1.6), 1)]
    single = rng.random(len(points)) < 0.04
    single[[0, -1]] = False
    hidden, rows, weights = np.zeros(len(points), bool), [], []
    for mask, weight, is_used in zip([*stretches, single], (1, 0.5, 0.3), rng.random(3) < (1, 0.5, 0.5), strict=True):
        if is_used and mask is not None and mask.any():
            hidden |= mask
            rows.append(rng.permutation(np.flatnonzero(mask))[:TARGETS])
            weights.append(np.full(len(rows[-1]), weight / len(rows[-1])))
    if not rows:
        return None
    cells = to_cells(points[~hidden])
    return Example(cells, points[np.concatenate(rows)], np.concatenate(weights)) if len(cells.batch) > 1 else None
