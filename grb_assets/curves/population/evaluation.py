"""The trained ensemble, evaluated in NumPy.

Importing PyTorch takes a hundred times as long as a reconstruction, so only training uses it. `network.GapNetwork`
defines the network, and a test holds the two to the same numbers.
"""

from types import ModuleType
from typing import Any

import numpy as np

from grb_assets.arrays import Floats, Weights

LAYERS = 2
OFFSET_SCALE_DEX, BAND_FLOOR_DEX, BAND_SCALE_DEX = 0.2, 0.01, 0.15


class Ensemble:
    """All members at once. Hidden values have shape (members, batch, cells, units)."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.layers = [Lstm(weights, layer, is_bidirectional=True) for layer in range(LAYERS)]

    def __call__(self, features: Floats, smoothed: Floats) -> tuple[Floats, Floats]:
        """Each member's mean and sigma (members, batch, cells), for `Inputs` stacked to (batch, cells, ...)."""
        hidden = embedded = silu(linear(self.weights, "embed.0", features.astype(np.float32)[None]))
        for layer in self.layers:
            hidden = layer(hidden)
        outputs = linear(
            self.weights, "head.3", silu(linear(self.weights, "head.1", np.concatenate([embedded, hidden], axis=-1)))
        )
        offset, band, logits = outputs[..., 0], outputs[..., 1], outputs[..., 2:].astype(float)
        mix = np.exp(logits - logits.max(axis=-1, keepdims=True))
        mixed = np.sum(mix * smoothed, axis=-1) / mix.sum(axis=-1)
        return mixed + OFFSET_SCALE_DEX * offset, BAND_FLOOR_DEX + BAND_SCALE_DEX * np.logaddexp(0, band, dtype=float)


def linear(weights: Weights, name: str, values: Floats) -> Floats:
    """PyTorch's layer `name` of every member, on values (members, batch, cells, inputs)."""
    return values @ weights[f"{name}.weight"].swapaxes(1, 2)[:, None] + weights[f"{name}.bias"][:, None, None]


class Lstm:
    """One layer, with the directions of every member side by side. Gates are in PyTorch's order: i, f, g, o."""

    def __init__(self, weights: Weights, layer: int, *, is_bidirectional: bool) -> None:
        directions = {"": 1, "_reverse": -1} if is_bidirectional else {"": 1}
        self.strides = list(directions.values())

        def stacked(name: str) -> Floats:
            return np.stack([weights[f"lstm.{name}_l{layer}{direction}"] for direction in directions])

        self.units = stacked("weight_hh").shape[-1]
        # sigmoid(x) = (1 + tanh(x / 2)) / 2, so with halved weights one tanh serves all four gates.
        halves = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), self.units)
        self.from_input = np.ascontiguousarray(stacked("weight_ih").swapaxes(2, 3)[:, :, None] * halves)
        self.from_state = np.ascontiguousarray(stacked("weight_hh").swapaxes(2, 3) * halves)
        self.bias = ((stacked("bias_ih") + stacked("bias_hh")) * halves)[:, :, None, None]

    def __call__(self, inputs: Floats) -> Floats:
        driven = np.stack([inputs[:, :, ::stride] for stride in self.strides]) @ self.from_input + self.bias
        by_cell = np.moveaxis(driven, 3, 0)  # (cells, direction, members, batch, gates)
        states = np.empty((*by_cell.shape[:-1], self.units), np.float32)
        state = memory = np.zeros_like(states[0])
        admit, keep, candidate, emit = (np.s_[..., k * self.units : (k + 1) * self.units] for k in range(4))
        for cell, drive in enumerate(by_cell):
            squashed = np.tanh(state @ self.from_state + drive)
            gates = 0.5 + 0.5 * squashed
            memory = gates[keep] * memory + gates[admit] * squashed[candidate]
            state = np.multiply(gates[emit], np.tanh(memory), out=states[cell])
        by_direction = zip(np.moveaxis(states, 0, 3), self.strides, strict=True)
        return np.concatenate([each[:, :, ::stride] for each, stride in by_direction], axis=-1)


def silu(values: Any, xp: ModuleType = np) -> Any:
    """The activation x / (1 + exp(-x)), in NumPy or PyTorch."""
    return values * (0.5 + 0.5 * xp.tanh(0.5 * values))
