"""Training the perceptrons on real curves."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch

from grb_assets.arrays import Floats, Weights
from grb_assets.curves.forecasting import examples, perceptron
from grb_assets.curves.forecasting.examples import Centred
from grb_assets.curves.forecasting.inputs import MIN_POINTS, Cells, features
from grb_assets.curves.population.training import optimise

BATCH, RATE, WEIGHT_DECAY = 256, 4e-3, 1.0
MOST_STEPS = 3000
"""With more, it learns its bursts by heart."""
FEATURE_NOISE = 0.2
"""Added to the features at each step, since there are few bursts to learn from."""
VERSIONS, CUTS = 20, 8
"""Of each curve, and of each version."""


def train(curves: Sequence[Centred], steps: int, rng: np.random.Generator) -> Weights:
    """One member."""
    made = [_examples(curve.varied(rng), rng) for curve in curves for _ in range(VERSIONS)]
    shown, wanted = (torch.from_numpy(np.concatenate(part)) for part in zip(*made, strict=True))
    weights = {}
    for layer, (inputs, outputs) in enumerate(pairwise(perceptron.SIZES)):
        weights[f"weight_{layer}"] = rng.normal(0, 0.5 / np.sqrt(inputs), (1, inputs, outputs))
        weights[f"bias_{layer}"] = np.zeros((1, 1, outputs))
    learnt = {name: torch.tensor(value, dtype=torch.float32, requires_grad=True) for name, value in weights.items()}

    def next_loss() -> torch.Tensor:
        rows = torch.randint(len(shown), (1, BATCH))
        blurred = shown[rows] + FEATURE_NOISE * torch.randn((BATCH, shown.shape[1]))
        return examples.loss(*perceptron.outputs(learnt, blurred, torch), wanted[rows]).mean()

    optimise(list(learnt.values()), next_loss, min(steps, MOST_STEPS), rate=RATE, weight_decay=WEIGHT_DECAY)
    return {name: value.detach().numpy() for name, value in learnt.items()}


def _examples(curve: Centred, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The features and the targets of some random cuts."""
    cells = Cells.of(curve.points)
    cuts = rng.uniform(cells.log_time[0], cells.log_time[-1], CUTS)
    last = np.searchsorted(cells.log_time, cuts) - 1
    is_usable = (last >= 0) & (cells.n_points[last] >= MIN_POINTS)
    last, cuts = last[is_usable], cuts[is_usable]
    shown, level = features(cells, last, curve.to_flux)
    return shown, examples.targets(curve.points, cells, last, cuts, level, rng)
