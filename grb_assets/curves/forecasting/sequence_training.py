"""Training the LSTMs: long on made-up afterglows, and then briefly on real ones, which they would learn by heart."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn

from grb_assets.arrays import Floats, Weights
from grb_assets.curves.forecasting import examples, mocks, sequence
from grb_assets.curves.forecasting.examples import Centred
from grb_assets.curves.forecasting.horizons import N_OUTPUTS, change_and_band
from grb_assets.curves.forecasting.inputs import MIN_POINTS, TYPICAL_LOG_FLUENCE
from grb_assets.curves.population.network import to_weights
from grb_assets.curves.population.training import optimise

UNITS, DROPOUT, FEATURE_NOISE = 64, 0.1, 0.1
BATCH, MOST_BATCHES = 48, 900
"""Curves in a batch, and batches that are held in memory."""
MOCK_STEPS_PER_STEP, MOST_REAL_STEPS = 5, 400
_ASKED_LOG_TIMES, _WEIGHT_AT_OTHER_TIMES = (2.8, 5.0), 0.3
"""Forecasts are mostly made from ten minutes to a day after the trigger."""
_TYPICAL_BATCH_DEX = 100
_LENGTH_STEP = 8
"""oneDNN compiles a kernel for each length, so lengths come in few sizes."""


class SequenceNetwork(nn.Module):
    """One LSTM layer, with a forecast after every cell."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(len(sequence.FEATURES), UNITS), nn.SiLU())
        self.lstm = nn.LSTM(UNITS, UNITS, batch_first=True)
        self.head = nn.Sequential(
            nn.Dropout(DROPOUT), nn.Linear(2 * UNITS, UNITS), nn.SiLU(), nn.Linear(UNITS, N_OUTPUTS)
        )

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The change of level and its sigma (batch, cells, horizons), for features (batch, cells, k)."""
        embedded = self.embed(features)
        return change_and_band(self.head(torch.cat([embedded, self.lstm(embedded)[0]], dim=-1)), torch)


def train(curves: Sequence[Centred], steps: int, rng: np.random.Generator) -> Weights:
    """One member."""
    member = SequenceNetwork()
    made_up = (Centred(mocks.on_cadence(each.points, rng), TYPICAL_LOG_FLUENCE) for each in _drawn(curves, rng))
    _fit(member, made_up, MOCK_STEPS_PER_STEP * steps, rng, rate=8e-3, weight_decay=0.05)
    _fit(member, _drawn(curves, rng), min(steps, MOST_REAL_STEPS), rng, rate=2e-3, weight_decay=0.1)
    return to_weights([member])


def _drawn(curves: Sequence[Centred], rng: np.random.Generator) -> Iterator[Centred]:
    while True:
        yield from (curves[k] for k in rng.permutation(len(curves)))


def _fit(
    member: SequenceNetwork,
    curves: Iterator[Centred],
    steps: int,
    rng: np.random.Generator,
    *,
    rate: float,
    weight_decay: float,
) -> None:
    made = [_example(curve.varied(rng), rng) for curve in islice(curves, BATCH * min(steps, MOST_BATCHES))]
    made.sort(key=lambda example: len(example[0]))
    batches = [list(map(_padded, zip(*made[k : k + BATCH], strict=True))) for k in range(0, len(made), BATCH)]

    def next_loss() -> Tensor:
        shown, wanted, weight = batches[rng.integers(len(batches))]
        change, band = member(shown + FEATURE_NOISE * torch.randn_like(shown))
        return (weight * examples.loss(change, band, wanted)).sum() / _TYPICAL_BATCH_DEX

    optimise(list(member.parameters()), next_loss, steps, rate=rate, weight_decay=weight_decay, longest_gradient=1)


def _example(curve: Centred, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
    """For each cell but the last: its features, its targets, and the span of log time for which it is the latest."""
    shown, cells = sequence.features(curve.points, curve.to_flux)
    span, last = np.diff(cells.log_time), np.arange(len(shown) - 1)
    cuts = cells.log_time[last] + rng.random(len(span)) * span
    is_asked = (cells.log_time[1:] > _ASKED_LOG_TIMES[0]) & (cells.log_time[last] < _ASKED_LOG_TIMES[1])
    weight = span * (cells.n_points[last] >= MIN_POINTS) * np.where(is_asked, 1, _WEIGHT_AT_OTHER_TIMES)
    return shown[last], examples.targets(curve.points, cells, last, cuts, cells.level[last], rng), weight


def _padded(arrays: Sequence[Floats]) -> Tensor:
    length = (max(map(len, arrays)) // _LENGTH_STEP + 1) * _LENGTH_STEP
    batch = np.zeros((len(arrays), length, *arrays[0].shape[1:]), np.float32)
    for row, values in zip(batch, arrays, strict=True):
        row[: len(values)] = values
    return torch.from_numpy(batch)
