"""Small fitted scores that stand in for the eye which, in the field, picks flares and windows."""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from grb_assets.arrays import Floats, Weights


@cache
def shipped(name: str) -> Weights:
    """The `flares` or the `window` scorer, which `python -m benchmarks.scorers` fits."""
    return load_file(Path(__file__).with_name(f"{name}.safetensors"))


def score(weights: Weights, features: Floats) -> Floats:
    """Log odds (n,) of candidates (n, k): a linear term, and one hidden layer."""
    return (
        features @ weights["linear"]
        + np.tanh(features @ weights["hidden"] + weights["bias"]) @ weights["output"]
        + weights["offset"]
    )
