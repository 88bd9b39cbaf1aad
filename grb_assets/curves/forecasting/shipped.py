"""The forecaster's weights that come with the package. They saw the same bursts as the BiLSTM's."""

from functools import cache
from pathlib import Path

from safetensors.numpy import load_file

from grb_assets.arrays import Weights

PATH = Path(__file__).with_name("forecaster.safetensors")


@cache
def weights() -> Weights:
    """In the form of `training.train`."""
    return load_file(PATH)
