"""`bilstm`: the population's BiLSTM ensemble, under a small head that is fitted to one burst's own points."""

from dataclasses import replace

import numpy as np

from grb_assets.arrays import Floats, Mask, Weights
from grb_assets.curves.light_curve import Points
from grb_assets.curves.methods import Options, load
from grb_assets.curves.population import inputs, shipped
from grb_assets.curves.population.evaluation import Ensemble
from grb_assets.curves.reconstruction import SymlogBatches, time_grid
from grb_assets.threads import one_thread

FOLDS = 3
BLOCK_CELLS = 8
"""The burst's own trial gaps are 0.4 dex wide."""
PRIOR_GAPS = 20.0
"""How many trial gaps the population's band counts for, against the burst's own."""
BAND_SCALE = 1.07
"""Set on held-out `train` bursts, since a network is a little too sure of bursts that it has not seen."""
DETAIL_SIGMAS = 3.0
GP_SHARE = 2 / 3
"""The network has seen only X-rays. Other curves are smoother, and this much of their result comes from `gp`."""

_loaded: list[tuple[Weights, Ensemble]] = []
"""The ensemble that was last used, with the weights that it was made from."""


def prepare(points: Points, options: Options) -> SymlogBatches:
    """The curve on cells of 0.05 dex."""
    return inputs.to_cells(points)


def train(points: Points, batches: SymlogBatches, options: Options) -> Weights:
    """Fit the head.

    `band_scale` comes from hiding stretches of this burst and seeing how far the ensemble misses them. `detail`
    restores structure finer than a cell, such as the peak of a flare, where the points demand it.
    """
    cell = inputs.cell_of(points.log_time)
    block = np.where((cell > 0) & (cell < cell[-1]), cell // BLOCK_CELLS, -1)
    folds = [hidden for k in range(FOLDS) if (hidden := (block >= 0) & (block % FOLDS == k)).any()]
    centres, means, bands = _run([batches, *(_without(batches, cell[hidden]) for hidden in folds)], options)

    miss, band = np.zeros((2, len(points)))
    for hidden, mean, sigma in zip(folds, means[1:], bands[1:], strict=True):
        miss[hidden] = points.log_flux[hidden] - np.interp(points.log_time[hidden], centres, mean)
        band[hidden] = np.interp(points.log_time[hidden], centres, sigma)
    tried = block >= 0
    scale = _band_scale(miss[tried], band[tried], points.log_err[tried], 1 / np.bincount(block[tried])[block[tried]])
    residuals = points.log_flux - np.interp(points.log_time, centres, means[0])
    head = {"band_scale": np.array([scale]), "detail": _detail(points, residuals)}
    return head if options.is_x_ray else head | load("gp").train(points, batches, options)


def predict(
    points: Points, batches: SymlogBatches, model: Weights, log_time: Floats, options: Options
) -> tuple[Floats, Floats]:
    """The ensemble's mean and band, under the burst's head."""
    centres, (mean,), (band,) = _run([batches], options)
    detail = np.interp(log_time, time_grid(points), model["detail"])
    mean, band = (
        np.interp(log_time, centres, mean) + detail,
        np.interp(log_time, centres, band) * model["band_scale"][0],
    )
    if options.is_x_ray:
        return mean, band
    gp_mean, gp_band = load("gp").predict(points, batches, model, log_time, options)
    return mean + GP_SHARE * (gp_mean - mean), band + GP_SHARE * (gp_band - band)


def _run(versions: list[SymlogBatches], options: Options) -> tuple[Floats, Floats, Floats]:
    """Cell centres (n,), and the mixture's means and bands (len(versions), n)."""
    weights = options.population or shipped.weights()
    if not (_loaded and _loaded[0][0] is weights):
        _loaded[:] = [(weights, Ensemble(weights))]
    ((_, ensemble),) = _loaded
    shown = [inputs.to_inputs(cells) for cells in versions]
    with one_thread():
        means, bands = ensemble(
            np.array([each.features for each in shown]), np.array([each.smoothed for each in shown])
        )
    band = BAND_SCALE * np.sqrt(np.mean(bands**2, axis=0) + means.var(axis=0))
    return shown[0].log_time, means.mean(axis=0) + versions[0].log_flux_min, band


def _without(cells: SymlogBatches, hidden: np.ndarray) -> SymlogBatches:
    observed: Mask = cells.is_observed.copy()
    observed[hidden] = False
    return replace(cells, is_observed=observed)


def _band_scale(miss: Floats, band: Floats, noise: Floats, weight: Floats) -> float:
    """The posterior mean of a factor on the band, under a heavy-tailed likelihood and a log-normal prior."""
    log_scale = np.linspace(-1, 1, 21)
    variance = (np.exp(log_scale)[:, None] * band) ** 2 + noise**2
    log_density = -(np.log(variance) / 2 + 3 * np.log1p(miss**2 / variance / 4)) @ weight - PRIOR_GAPS * log_scale**2
    return float(np.exp(np.average(log_scale, weights=np.exp(log_density - log_density.max()))))


def _detail(points: Points, residuals: Floats) -> Floats:
    """Local means of the residuals on the time grid, kept only as far as they stand out from their noise."""
    grid = time_grid(points)
    node = np.rint(np.interp(points.log_time, grid, np.arange(len(grid)))).astype(int)
    weight = np.bincount(node, points.log_err**-2, len(grid)) + 1e-9
    mean = np.bincount(node, residuals * points.log_err**-2, len(grid)) / weight
    return mean * (1 - DETAIL_SIGMAS**2 / np.maximum(mean**2 * weight, DETAIL_SIGMAS**2))
