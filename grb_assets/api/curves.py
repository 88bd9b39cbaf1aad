"""A curve's gaps and its future."""

from dataclasses import replace
from typing import Literal

from numpy.typing import ArrayLike

from grb_assets.api import lakes
from grb_assets.api.lakes import AnyPath
from grb_assets.api.reading import Source, read
from grb_assets.curves import methods
from grb_assets.curves.forecasting import forecast as forecasting
from grb_assets.curves.forecasting.forecast import Forecast
from grb_assets.curves.reconstruction import Reconstruction
from grb_assets.lake.store import Lake
from grb_assets.pipeline.settings import MethodSettings

Method = Literal["bilstm", "paper", "gp", "linear", "willingale", "bpl", "willingale-gp", "bpl-gp"]


def reconstruct(
    source: Source,
    flux: ArrayLike | None = None,
    flux_err: ArrayLike | None = None,
    *,
    band: str | None = None,
    lake: AnyPath | None = None,
    method: Method = "bilstm",
    seed: int = 0,
    repeats: int = 5,
    epochs: int = 100,
    patience: int = 5,
    noise_level: float = 0.1,
) -> Reconstruction:
    """Fill the gaps of a light curve. For a burst of the lake, `bilstm` uses the lake's network.

    Args:
        source, flux, flux_err, band, lake: The curve, as in `read`.
        method: How gaps are filled.
        seed: The same curve and seed give the same numbers.
        repeats: For `paper`, the number of networks whose spread gives the error bars.
        epochs: For `paper`, the most epochs for one network.
        patience: For `paper`, the epochs without gain after which a network stops.
        noise_level: For the last four methods, the share that is added to the scatter.

    Returns:
        A `Reconstruction` from the first to the last detection. `log_flux` is the log of the flux in the curve's unit
        at each `time_s`, and `log_flux_err` its 1-sigma error in dex.

    Raises:
        NoResultError: If there is too little data for the method.

    Example:
        >>> log_flux, log_flux_err = reconstruct("060418").at(time_s=2000)
    """
    settings = MethodSettings.checked(
        method=method, seed=seed, repeats=repeats, epochs=epochs, patience=patience, noise_level=noise_level
    )
    curve = read(source, flux, flux_err, band=band, lake=lake)
    options = settings.options().for_curve(curve)
    if methods.spec(settings.method).uses_population and lakes.is_burst_name(source, lake):
        from grb_assets.pipeline.population.networks import retrained_weights
        from grb_assets.pipeline.population.population_bilstm import POPULATION_BILSTM

        options = replace(options, population=retrained_weights(Lake.open(lakes.folder(lake)), POPULATION_BILSTM))
    return methods.reconstruct(curve.detections(), settings.method, options)


def forecast(
    source: Source,
    flux: ArrayLike | None = None,
    flux_err: ArrayLike | None = None,
    *,
    band: str | None = None,
    lake: AnyPath | None = None,
    until_s: float | None = None,
) -> Forecast:
    """Say how bright a burst will be. A burst of the lake is forecast by the lake's network.

    Args:
        source, flux, flux_err, band, lake: The curve, as in `read`.
        until_s: Reach at least this many seconds after the trigger. A forecast always reaches 3 days, and 30 times
            the age of the data.

    Returns:
        A `Forecast`, which is like a `Reconstruction` but starts at the last detection.

    Raises:
        NoResultError: With fewer than three detections.

    Example:
        >>> forecast("young.qdp").chance_above(1e-12, time_s=40_000)
    """
    curve, weights = read(source, flux, flux_err, band=band, lake=lake), None
    if lakes.is_burst_name(source, lake):
        from grb_assets.pipeline.population.networks import retrained_weights
        from grb_assets.pipeline.population.population_forecaster import POPULATION_FORECASTER

        weights = retrained_weights(Lake.open(lakes.folder(lake)), POPULATION_FORECASTER)
    return forecasting.forecast(curve, until_s, weights)
