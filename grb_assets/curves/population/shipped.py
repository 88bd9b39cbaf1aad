"""The population weights that come with the package."""

import json
from functools import cache
from pathlib import Path

from safetensors import safe_open
from safetensors.numpy import load_file

from grb_assets.arrays import Weights

PATH = Path(__file__).with_name("population.safetensors")


@cache
def weights() -> Weights:
    """The ensemble, in the form of `network.to_weights`."""
    return load_file(PATH)


def trained_on() -> list[str]:
    """Every burst that the ensemble has seen."""
    with safe_open(PATH, "numpy") as file:
        return json.loads(file.metadata()["trained_on"])
