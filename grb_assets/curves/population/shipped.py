"""The population weights that come with the package."""

from functools import cache
from pathlib import Path

from safetensors import SafetensorError
from safetensors.numpy import load_file

from grb_assets.arrays import Weights
from grb_assets.errors import InputError

PATH = Path(__file__).with_name("population.safetensors")


@cache
def weights() -> Weights:
    """The ensemble, in the form of `network.to_weights`."""
    return load_file(PATH)


def load(path: Path) -> Weights:
    """A retrained ensemble."""
    try:
        found = load_file(path)
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: expected a safetensors file: {error}") from error
    if {k: v.shape[1:] for k, v in found.items()} != {k: v.shape[1:] for k, v in weights().items()}:
        raise InputError(f"{path}: expected the weights_path of the table population_bilstm")
    return found


def trained_on() -> list[str]:
    """Every burst that the ensemble has seen."""
    return PATH.with_name("trained_on.csv").read_text().split()[1:]
