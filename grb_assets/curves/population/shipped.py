"""The population weights that come with the package."""

from functools import cache
from pathlib import Path

from safetensors import SafetensorError
from safetensors.numpy import load_file

from grb_assets.arrays import Weights
from grb_assets.curves.population.inputs import FEATURES
from grb_assets.errors import InputError
from grb_assets.weights import feature_names

PATH = Path(__file__).with_name("population.safetensors")
BURSTS_PATH = PATH.with_name("trained_on.csv")


@cache
def weights() -> Weights:
    """The ensemble, in the form of `network.to_weights`."""
    return _with_our_features(PATH)


def load(path: Path) -> Weights:
    """A retrained ensemble."""
    try:
        found = _with_our_features(path)
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: expected a safetensors file: {error}") from error
    if _member_shapes(found) != _member_shapes(weights()):
        raise InputError(f"{path}: expected the weights_path of the table population_bilstm")
    return found


def _with_our_features(path: Path) -> Weights:
    """Weights in lakes of format 1 name no features, and have those of the network that ships."""
    if (feature_names(path) or feature_names(PATH)) != FEATURES:
        raise InputError(f"{path} was trained on other features than this release's; run `grb retrain`")
    return load_file(path)


def _member_shapes(ensemble: Weights) -> dict[str, tuple[int, ...]]:
    return {name: stacked.shape[1:] for name, stacked in ensemble.items()}


def trained_on() -> list[str]:
    """Every burst that the ensemble has seen."""
    return BURSTS_PATH.read_text().split()[1:]
