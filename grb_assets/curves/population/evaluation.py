"""The trained ensemble, evaluated in NumPy.

Importing PyTorch takes a hundred times as long as a reconstruction, so only training uses it. `network.GapNetwork`
defines the network, and a test holds the two to the same numbers.
"""

import numpy as np

from grb_assets.arrays import Floats, Weights

LAYERS = 2
OFFSET_SCALE_DEX, BAND_FLOOR_DEX, BAND_SCALE_DEX = 0.2, 0.01, 0.15
_DIRECTIONS = ("", "_reverse")


class Ensemble:
    """All members at once. Hidden values have shape (members, batch, cells, units)."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.layers = [_BiLstm(weights, layer) for layer in range(LAYERS)]

    def __call__(self, features: Floats, smoothed: Floats) -> tuple[Floats, Floats]:
        """Each member's mean and sigma (members, batch, cells), for `Inputs` stacked to (batch, cells, ...)."""
        hidden = embedded = _silu(self._linear("embed.0", features.astype(np.float32)[None]))
        for layer in self.layers:
            hidden = layer(hidden)
        outputs = self._linear("head.3", _silu(self._linear("head.1", np.concatenate([embedded, hidden], axis=-1))))
        offset, band, logits = outputs[..., 0], outputs[..., 1], outputs[..., 2:].astype(float)
        mix = np.exp(logits - logits.max(axis=-1, keepdims=True))
        mixed = np.sum(mix * smoothed, axis=-1) / mix.sum(axis=-1)
        return mixed + OFFSET_SCALE_DEX * offset, BAND_FLOOR_DEX + BAND_SCALE_DEX * np.logaddexp(0, band, dtype=float)

    def _linear(self, name: str, values: Floats) -> Floats:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return values @ weight.swapaxes(1, 2)[:, None] + bias[:, None, None]


class _BiLstm:
    """One layer, with both directions of every member side by side. Gates are in PyTorch's order: i, f, g, o."""

    def __init__(self, weights: Weights, layer: int) -> None:
        def both(name: str) -> Floats:
            return np.stack([weights[f"lstm.{name}_l{layer}{direction}"] for direction in _DIRECTIONS])

        self.units = both("weight_hh").shape[-1]
        # sigmoid(x) = (1 + tanh(x / 2)) / 2, so with halved weights one tanh serves all four gates.
        halves = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), self.units)
        self.from_input = np.ascontiguousarray(both("weight_ih").swapaxes(2, 3)[:, :, None] * halves)
        self.from_state = np.ascontiguousarray(both("weight_hh").swapaxes(2, 3) * halves)
        self.bias = ((both("bias_ih") + both("bias_hh")) * halves)[:, :, None, None]

    def __call__(self, inputs: Floats) -> Floats:
        driven = np.stack([inputs, inputs[:, :, ::-1]]) @ self.from_input + self.bias
        by_cell = np.moveaxis(driven, 3, 0)  # (cells, direction, members, batch, gates)
        states = np.empty((*by_cell.shape[:-1], self.units), np.float32)
        state = memory = np.zeros_like(states[0])
        admit, keep, candidate, emit = (np.s_[..., k * self.units : (k + 1) * self.units] for k in range(4))
        for cell, drive in enumerate(by_cell):
            squashed = np.tanh(state @ self.from_state + drive)
            gates = 0.5 + 0.5 * squashed
            memory = gates[keep] * memory + gates[admit] * squashed[candidate]
            state = np.multiply(gates[emit], np.tanh(memory), out=states[cell])
        forward, backward = np.moveaxis(states, 0, 3)
        return np.concatenate([forward, backward[:, :, ::-1]], axis=-1)


def _silu(values: Floats) -> Floats:
    return values * (0.5 + 0.5 * np.tanh(0.5 * values))
