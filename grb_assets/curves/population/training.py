"""Training one member of the population network."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from grb_assets.arrays import Weights
from grb_assets.curves.light_curve import Points
from grb_assets.curves.population import examples, inputs, network
from grb_assets.curves.population.network import tensor
from grb_assets.errors import NoResultError
from grb_assets.threads import one_thread

BATCH = 32
RATE = 3e-3
WEIGHT_DECAY = 0.4
LOG_SCORE_SHARE = 0.1
_BUCKETS = 8
_WARM_UP_STEPS = 50


def train(curves: Sequence[Points], steps: int, rng: np.random.Generator) -> Weights:
    """One network, in the form of `network.to_weights`."""
    curves = [points for points in curves if len(points) >= examples.MIN_POINTS and np.ptp(points.log_time) > 0.5]
    if not curves:
        raise NoResultError(f"training needs bursts with {examples.MIN_POINTS} or more detections over 0.5 dex")
    with seeded(rng):
        member, batches = network.GapNetwork(), _batches(curves, rng)
        optimise(
            list(member.parameters()),
            lambda: _loss(member, next(batches)),
            steps,
            rate=RATE,
            weight_decay=WEIGHT_DECAY,
            longest_gradient=0.1,
        )
    return network.to_weights([member])


@contextmanager
def seeded(rng: np.random.Generator) -> Iterator[None]:
    """PyTorch on one thread, with random numbers that follow from `rng` and leave its own state alone."""
    with one_thread(), torch.random.fork_rng(devices=[]):
        torch.manual_seed(int(rng.integers(2**32)))
        yield


def optimise(
    parameters: list[Tensor],
    next_loss: Callable[[], Tensor],
    steps: int,
    *,
    rate: float,
    weight_decay: float,
    longest_gradient: float = np.inf,
) -> None:
    """AdamW, whose learning rate warms up and then falls evenly to zero."""
    optimizer = torch.optim.AdamW(parameters, weight_decay=weight_decay, betas=(0.9, 0.98), fused=True)
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = rate * min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)
        optimizer.zero_grad()
        next_loss().backward()
        torch.nn.utils.clip_grad_norm_(parameters, longest_gradient)
        optimizer.step()


def _batches(curves: Sequence[Points], rng: np.random.Generator) -> Iterator[list[examples.Example]]:
    """Batches of similar length, so that little is padding."""
    chance = np.sqrt(np.minimum([len(points) for points in curves], 60))
    while True:
        chosen = rng.choice(len(curves), _BUCKETS * BATCH, p=chance / chance.sum())
        made = filter(None, (examples.example(curves[k], rng) for k in chosen))
        ordered = sorted(made, key=lambda each: len(each.cells.batch))
        for bucket in rng.permutation(-(-len(ordered) // BATCH)):
            yield ordered[bucket * BATCH : (bucket + 1) * BATCH]


def _loss(member: network.GapNetwork, batch: list[examples.Example]) -> Tensor:
    """Over the hidden points."""
    # oneDNN compiles a kernel for each length, so lengths come in few sizes.
    length = -(-max(len(each.cells.batch) for each in batch) // 4) * 4 + inputs.MARGIN
    shown = [inputs.to_inputs(each.cells, length - len(each.cells.batch)) for each in batch]
    mean, band = member(tensor([each.features for each in shown]), tensor([each.smoothed for each in shown]))

    cells = mean.shape[1]
    position = np.concatenate(
        [k * cells + (e.targets.log_time - shown[k].log_time[0]) / inputs.CELL_DEX for k, e in enumerate(batch)]
    )
    node, share = torch.tensor(position.astype(int)), tensor(position % 1)
    mean, band = (torch.lerp(values.flatten()[node], values.flatten()[node + 1], share) for values in (mean, band))
    truth = tensor(np.concatenate([each.targets.log_flux - each.cells.log_flux_min for each in batch]))
    sigma = torch.hypot(band, tensor(np.concatenate([each.targets.log_err for each in batch])))
    weights = tensor(np.concatenate([each.weights for each in batch]))
    return (weights * band_loss(truth - mean, sigma)).sum() / weights.sum()


def band_loss(miss: Tensor, sigma: Tensor) -> Tensor:
    """CRPS, with a heavy-tailed log score that makes quiet curves count too."""
    z = miss / sigma
    crps = sigma * (z * torch.erf(z / 2**0.5) + (2 / np.pi) ** 0.5 * torch.exp(-z * z / 2) - np.pi**-0.5)
    return crps + LOG_SCORE_SHARE * (sigma.log() + 5.5 * torch.log1p(z * z / 9))
