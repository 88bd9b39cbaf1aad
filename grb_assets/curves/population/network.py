"""The sequence BiLSTM, which gives a mean and a band for every cell."""

import numpy as np
import torch
from torch import Tensor, nn

from grb_assets.arrays import Weights
from grb_assets.curves.population.evaluation import BAND_FLOOR_DEX, BAND_SCALE_DEX, LAYERS, OFFSET_SCALE_DEX
from grb_assets.curves.population.inputs import FEATURES, SMOOTHERS

UNITS = 48
DROPOUT = 0.2


class GapNetwork(nn.Module):
    """Two BiLSTM layers, whose head mixes the smoothers and adds an offset."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(len(FEATURES), UNITS), nn.SiLU())
        self.lstm = nn.LSTM(UNITS, UNITS, num_layers=LAYERS, batch_first=True, bidirectional=True)
        self.head = nn.Sequential(
            nn.Dropout(DROPOUT), nn.Linear(3 * UNITS, UNITS), nn.SiLU(), nn.Linear(UNITS, SMOOTHERS + 2)
        )

    def forward(self, features: Tensor, smoothed: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and sigma (batch, cells), for `Inputs` stacked to (batch, cells, ...)."""
        embedded = self.embed(features)
        outputs = self.head(torch.cat([embedded, self.lstm(embedded)[0]], dim=-1))
        mixed = (outputs[..., 2:].softmax(dim=-1) * smoothed).sum(dim=-1)
        return mixed + OFFSET_SCALE_DEX * outputs[..., 0], BAND_FLOOR_DEX + BAND_SCALE_DEX * nn.functional.softplus(
            outputs[..., 1]
        )


def tensor(values: object) -> Tensor:
    """Arrays in the network's precision."""
    return torch.from_numpy(np.asarray(values, np.float32))


def to_weights(networks: list[nn.Module]) -> Weights:
    """An ensemble's parameters, stacked over its members."""
    states = [network.state_dict() for network in networks]
    return {name: torch.stack([state[name] for state in states]).numpy() for name in states[0]}
