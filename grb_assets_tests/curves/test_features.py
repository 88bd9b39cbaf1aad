import numpy as np
import pytest
import torch

from grb_assets.curves.plateau import flares, scorer, starts
from grb_assets.curves.population import inputs, network, shipped
from grb_assets.curves.population.evaluation import Ensemble
from grb_assets.errors import InputError
from grb_assets.weights import feature_names, to_bytes
from grb_assets_tests.helpers import simulated

POINTS = simulated(1).detections()
FEATURES = {"flares": flares.peaks(POINTS).features, "window": starts.candidates(POINTS, ()).features}


@pytest.mark.parametrize("name", FEATURES)
def test_a_scorer_takes_its_features_by_name(name):
    shipped_scorer, features = scorer.shipped(name), FEATURES[name]
    reordered = dict(reversed(features.items()))
    np.testing.assert_array_equal(shipped_scorer.log_odds(reordered), shipped_scorer.log_odds(features))
    with pytest.raises(KeyError, match="brand_new"):
        shipped_scorer.log_odds(features | {"brand_new": features["log_time"]})


def test_a_network_of_other_features_is_refused(tmp_path):
    assert feature_names(shipped.PATH) == inputs.FEATURES
    (path := tmp_path / "other.safetensors").write_bytes(to_bytes(shipped.weights(), inputs.FEATURES[::-1]))
    with pytest.raises(InputError, match="other features"):
        shipped.load(path)


@pytest.mark.parametrize("number", range(3))
def test_numpy_evaluates_the_network_as_pytorch_does(number):
    shown = inputs.to_inputs(inputs.to_cells(simulated(number).detections()))
    features, smoothed = np.stack([shown.features, shown.features[::-1]]), np.stack([shown.smoothed] * 2)
    ours = np.stack(Ensemble(shipped.weights())(features, smoothed), axis=1)
    for member, found in enumerate(ours):
        in_torch = network.GapNetwork().eval()
        in_torch.load_state_dict({name: torch.tensor(stacked[member]) for name, stacked in shipped.weights().items()})
        with torch.no_grad():
            np.testing.assert_allclose(
                found, torch.stack(in_torch(network.tensor(features), network.tensor(smoothed))), atol=1e-5
            )
