"""`population_forecaster`: the network that forecasts. It is shipped or retrained together with the BiLSTM."""

from safetensors.numpy import load

from grb_assets.arrays import Weights, generator
from grb_assets.curves.forecasting import shipped
from grb_assets.curves.forecasting.inputs import FEATURES
from grb_assets.curves.population.shipped import trained_on as shipped_bursts
from grb_assets.lake.store import Lake
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.population.networks import POPULATION, network_asset, store, training_curves

_MOST_STEPS = 3000
"""With more, it learns its bursts by heart."""


def _compute(inputs: Inputs, output: Output) -> None:
    settings = inputs.settings
    if settings.origin == "shipped":
        ensemble, trained_on = shipped.weights(), shipped_bursts()
    else:
        from grb_assets.curves.forecasting.training import train

        curves, trained_on = training_curves(inputs)
        ensemble = train(
            curves, settings.networks, min(settings.steps, _MOST_STEPS), generator(settings.seed, "forecaster")
        )
    store(POPULATION_FORECASTER, inputs, output, ensemble, FEATURES, trained_on)


def stored_weights(lake: Lake) -> Weights | None:
    """Those of a lake that has been retrained."""
    entry = lake.record(POPULATION.folder).entries.get(POPULATION_FORECASTER.name)
    is_own = entry and entry.settings["origin"] == "retrained"
    return load(lake.get(POPULATION.folder, entry.files["weights"])) if entry and is_own else None


POPULATION_FORECASTER = network_asset("population_forecaster", "forecasts", shipped.PATH, _compute)
