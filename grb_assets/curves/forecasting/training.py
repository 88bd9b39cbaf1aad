"""Training the forecaster on real curves, varied a little and cut short."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch

from grb_assets.arrays import Floats, Weights
from grb_assets.curves.forecasting import network
from grb_assets.curves.forecasting.inputs import MIN_POINTS, TYPICAL_LOG_FLUENCE, Cells, features, log_flux_per_unit
from grb_assets.curves.forecasting.network import HORIZONS_DEX
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.population.examples import varied
from grb_assets.curves.population.training import band_loss
from grb_assets.errors import NoResultError
from grb_assets.threads import one_thread

BATCH, RATE, WEIGHT_DECAY = 256, 4e-3, 1.0
FEATURE_NOISE = 0.2
"""Added to the features at each step, since there are few bursts to learn from."""
VERSIONS, CUTS = 30, 8
"""Of each curve, and of each version."""
NEAR_DEX, _NEAR_TARGETS = 1.7, 10
"""The near future's span after a cut, and how many detections are drawn from it."""
VARIATION = 0.5
"""Against that of the BiLSTM's examples. More would blur the brightness."""
_SHARE_WITHOUT_UNIT = 0.2
_ANY_REACH_DEX = np.array([2, 2, 2, 3, 4, HORIZONS_DEX[-1]])
_TARGET_WEIGHTS = np.repeat([1, 0.5], [_NEAR_TARGETS, len(_ANY_REACH_DEX)])
"""Of detections in the near future, and of the curve at any time."""
_LATE_DECAY, _LATE_DECAY_SD = 1.4, 0.35


@one_thread()
def train(curves: Sequence[LightCurve], members: int, steps: int, rng: np.random.Generator) -> Weights:
    """The whole ensemble at once. Its members differ in their start and in their batches."""
    if not (made := [each for curve in curves for _ in range(VERSIONS) if (each := _examples(curve, rng))]):
        raise NoResultError(f"training needs bursts with more than {MIN_POINTS} detections")
    shown, place, truth, noise = (
        torch.tensor(np.concatenate(part), dtype=torch.float32) for part in zip(*made, strict=True)
    )
    weights = {}
    for layer, (inputs, outputs) in enumerate(pairwise(network.SIZES)):
        weights[f"weight_{layer}"] = rng.normal(0, 0.5 / np.sqrt(inputs), (members, inputs, outputs))
        weights[f"bias_{layer}"] = np.zeros((members, 1, outputs))
    learnt = {name: torch.tensor(value, dtype=torch.float32, requires_grad=True) for name, value in weights.items()}
    optimizer = torch.optim.AdamW(learnt.values(), weight_decay=WEIGHT_DECAY, betas=(0.9, 0.98), fused=True)
    generator, importance = (
        torch.Generator().manual_seed(int(rng.integers(2**32))),
        torch.tensor(_TARGET_WEIGHTS).float(),
    )
    for step in range(steps):
        rows = torch.randint(len(shown), (members, BATCH), generator=generator)
        blurred = shown[rows] + FEATURE_NOISE * torch.randn((BATCH, shown.shape[1]), generator=generator)
        node, share = place[rows].long(), place[rows] % 1
        mean, band = (
            torch.lerp(values.gather(2, node), values.gather(2, node + 1), share)
            for values in network.outputs(learnt, blurred, torch)
        )
        optimizer.param_groups[0]["lr"] = RATE * min((step + 1) / 50, 1 - step / steps)
        optimizer.zero_grad()
        (importance * band_loss(truth[rows] - mean, torch.hypot(band, noise[rows]))).mean().backward()
        optimizer.step()
    return {name: value.detach().numpy() for name, value in learnt.items()}


def _examples(curve: LightCurve, rng: np.random.Generator) -> tuple[Floats, Floats, Floats, Floats] | None:
    """For each cut, its features, and its targets' places among the horizons, changes of level and errors.

    A burst that fades fast leaves no late detections. So that only bright ones do not teach the far future, every curve
    is continued past its end by a late decay.
    """
    if len(points := curve.detections()) <= MIN_POINTS:
        return None
    # `varied` scales the level about 0, so that is where the typical one is put.
    to_flux = log_flux_per_unit(curve)
    shift = -np.mean(points.log_flux + points.log_time) if to_flux is None else to_flux - TYPICAL_LOG_FLUENCE
    points = varied(replace(points, log_flux=points.log_flux + shift), rng, VARIATION)
    to_flux = None if to_flux is None or rng.random() < _SHARE_WITHOUT_UNIT else TYPICAL_LOG_FLUENCE
    cells = Cells.of(points)
    cuts = rng.uniform(cells.log_time[0], cells.log_time[-1], CUTS)
    last = np.searchsorted(cells.log_time, cuts) - 1
    is_usable = (last >= 0) & (cells.n_points[last] >= MIN_POINTS)
    if not is_usable.any():
        return None
    last, cuts = last[is_usable], cuts[is_usable]
    shown, level = features(cells, last, to_flux)
    first, start = cells.n_points[last, None], cells.log_time[last, None]
    near_stop = np.maximum(np.searchsorted(points.log_time, cuts + NEAR_DEX)[:, None], first + 1)
    near = rng.integers(first, near_stop, (len(last), _NEAR_TARGETS))
    # The other targets lie at times that owe nothing to how long the burst was seen.
    asked = start + rng.random((len(last), len(_ANY_REACH_DEX))) * _ANY_REACH_DEX
    rows = np.hstack([near, np.searchsorted(points.log_time, asked).clip(first, len(points) - 1)])
    beyond = np.hstack([np.zeros(near.shape), asked - points.log_time[-1]]).clip(min=0)
    late = cells.level[-2:].mean() + (1 - rng.normal(_LATE_DECAY, _LATE_DECAY_SD, beyond.shape)) * beyond
    horizon = points.log_time[rows] + beyond - start
    truth = np.where(beyond > 0, late, (points.log_flux + points.log_time)[rows]) - level[:, None]
    place = np.interp(horizon, HORIZONS_DEX, np.arange(len(HORIZONS_DEX))).clip(max=len(HORIZONS_DEX) - 1.001)
    return shown, place, truth, np.where(beyond > 0, 0, points.log_err[rows])
