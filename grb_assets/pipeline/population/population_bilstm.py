"""`population_bilstm`: the network that fills gaps."""

from functools import partial

from grb_assets.arrays import Weights, generator
from grb_assets.curves.light_curve import Points
from grb_assets.curves.population import shipped
from grb_assets.curves.population.inputs import FEATURES
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.population.networks import ensemble_of, network_asset, store, training_curves


def _compute(inputs: Inputs, output: Output) -> None:
    settings = inputs.settings
    if settings.origin == "shipped":
        ensemble, trained_on = shipped.weights(), shipped.trained_on()
    else:
        curves, trained_on = training_curves(inputs)
        train = partial(_train_member, [curve.detections() for curve in curves], settings.steps, settings.seed)
        ensemble = ensemble_of(train, settings.networks)
    store(POPULATION_BILSTM, inputs, output, ensemble, FEATURES, trained_on)


def _train_member(curves: list[Points], steps: int, seed: int, member: int) -> Weights:
    from grb_assets.curves.population.training import train

    return train(curves, steps, generator(seed, f"member {member}"))


POPULATION_BILSTM = network_asset("population_bilstm", "reconstruction", shipped.PATH, _compute)
