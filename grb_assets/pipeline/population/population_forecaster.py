"""`population_forecaster`: the network that forecasts. It is shipped or retrained together with the BiLSTM."""

from functools import partial

from grb_assets.arrays import Weights, generator
from grb_assets.curves.forecasting import shipped
from grb_assets.curves.forecasting.forecast import FEATURES
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.population.shipped import trained_on as shipped_bursts
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.population.networks import ensemble_of, network_asset, store, training_curves


def _compute(inputs: Inputs, output: Output) -> None:
    settings = inputs.settings
    if settings.origin == "shipped":
        ensemble, trained_on = shipped.weights(), shipped_bursts()
    else:
        curves, trained_on = training_curves(inputs)
        ensemble = ensemble_of(partial(_train_member, curves, settings.steps, settings.seed), settings.networks)
    store(POPULATION_FORECASTER, inputs, output, ensemble, FEATURES, trained_on)


def _train_member(curves: list[LightCurve], steps: int, seed: int, member: int) -> Weights:
    from grb_assets.curves.forecasting.training import train

    return train(curves, steps, generator(seed, f"forecaster {member}"))


POPULATION_FORECASTER = network_asset("population_forecaster", "forecasts", shipped.PATH, _compute, version="2")
