"""Small fitted scores that stand in for the eye which, in the field, picks flares and windows."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from grb_assets.arrays import Floats, Weights
from grb_assets.weights import feature_names

Features = dict[str, Floats]
"""Numbers of order 1 that describe n candidates, by name. Each has shape (n,)."""

FILES = {name: Path(__file__).with_name(f"{name}.safetensors") for name in ("flares", "window")}
"""`python -m benchmarks.scorers` fits them."""


@dataclass(frozen=True)
class Scorer:
    """A linear term and one hidden layer. The rows of its weights follow the order of `features`."""

    features: tuple[str, ...]
    weights: Weights

    def log_odds(self, features: Features) -> Floats:
        """How likely each candidate is to be right, shape (n,)."""
        if differing := features.keys() ^ set(self.features):
            raise KeyError(f"the scorer was fitted to other features: {sorted(differing)}; fit it again")
        matrix = np.column_stack([features[name] for name in self.features])
        hidden = np.tanh(matrix @ self.weights["hidden"] + self.weights["bias"])
        return matrix @ self.weights["linear"] + hidden @ self.weights["output"] + self.weights["offset"]


@cache
def shipped(name: str) -> Scorer:
    """The `flares` or the `window` scorer."""
    return Scorer(feature_names(FILES[name]), load_file(FILES[name]))
