"""Fitted arrays as safetensors files, which also name the features that the arrays were fitted to."""

from collections.abc import Sequence
from pathlib import Path

from safetensors import safe_open
from safetensors.numpy import save

from grb_assets.arrays import Weights


def to_bytes(weights: Weights, features: Sequence[str] = ()) -> bytes:
    """The content of a weights file. `features` names a network's inputs, in order."""
    contiguous = {name: array.copy(order="C") for name, array in weights.items()}
    return save(contiguous, {"features": " ".join(features)} if features else None)


def feature_names(path: Path) -> tuple[str, ...]:
    """The features that a weights file names, in order."""
    with safe_open(path, "numpy") as file:
        return tuple((file.metadata() or {}).get("features", "").split())
