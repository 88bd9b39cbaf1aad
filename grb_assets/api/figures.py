"""Figures to restyle."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from grb_assets.api import lakes
from grb_assets.api.curves import Method, forecast, reconstruct
from grb_assets.api.lakes import AnyPath
from grb_assets.api.reading import Source, read
from grb_assets.curves.light_curve import LightCurve
from grb_assets.errors import InputError, NoResultError
from grb_assets.lake.store import Lake
from grb_assets.plots import forecasts, light_curves
from grb_assets.plots.charts import Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

OfBurst = Literal["curve", "luminosity", "forecast"]
OfSample = Literal["plane", "hubble_diagram", "corner", "distances", "selection"]


def plot(
    source: Source,
    flux: ArrayLike | None = None,
    flux_err: ArrayLike | None = None,
    *,
    kind: OfBurst | OfSample = "curve",
    ax: "Axes | Sequence[Axes] | None" = None,
    lake: AnyPath | None = None,
    band: str | None = None,
    method: Method | None = None,
) -> "Figure":
    """Draw a burst or a calibration. Your matplotlibrc and rcParams are obeyed.

    A burst of the lake is drawn with its stored results. Any other curve is first reconstructed and fitted.

    Args:
        source: A curve, as in `read`; or the name of a calibrated sample, for the kinds that show one.
        flux, flux_err: With an array of times, the flux and its 1-sigma error.
        kind: Of a burst, its "curve", its "luminosity" against the lake's other bursts, or its "forecast". Of a sample,
            its "plane", "hubble_diagram", "corner", "distances" or "selection". The last three take no `ax`.
        ax: Axes to draw in. For a curve, a second one takes the residuals. Without it, pyplot makes a new figure.
        lake: Where a name is looked up. The default is that of `open_lake`.
        band: Which band, if the burst has several.
        method: The only reconstruction to show.

    Returns:
        The matplotlib figure. Its first axes are the main panel.

    Raises:
        NoResultError: If the burst or sample has nothing of that kind, such as a luminosity without a redshift.

    Example:
        >>> figure = plot("060418")
        >>> figure.axes[0].set_title("")
        >>> figure.savefig("060418.pdf")
    """
    import matplotlib.pyplot as plt

    from grb_assets.plots import drawing

    given = [] if ax is None else list(np.ravel(np.array(ax, object)))
    if kind in get_args(OfSample):
        figure = _of_sample(source, kind, given[0] if given else None, lake)
    elif kind not in get_args(OfBurst):
        raise InputError(f"expected a kind among {', '.join(get_args(OfBurst) + get_args(OfSample))}, got {kind!r}")
    elif lakes.is_burst_name(source, lake):
        figure = drawing.figure(_stored(str(source), kind, lake, band, method), given)
    else:
        figure = drawing.figure(_computed(read(source, flux, flux_err, band=band), kind, method or "bilstm"), given)
    return figure if given else plt.figure(figure)


def _computed(curve: LightCurve, kind: str, method: Method) -> Chart:
    from grb_assets.curves.plateau.fit import DEFAULT_MODELS
    from grb_assets.curves.plateau.fitters import fit_curve
    from grb_assets.curves.plateau.window import Window

    if kind == "luminosity":
        raise InputError("a luminosity needs a redshift, so expected the name of a burst in the lake")
    if kind == "forecast":
        return forecasts.chart(curve, [forecast(curve)])
    filled: light_curves.Filled = {}
    with suppress(NoResultError):
        filled[method] = reconstruct(curve, method=method)
    return light_curves.chart(curve, filled, fit_curve(curve, Window(), DEFAULT_MODELS, "posterior", rise=False))


def _stored(name: str, kind: str, lake: AnyPath | None, band: str | None, method: str | None) -> Chart:
    from grb_assets.pipeline.publish import figures, tables

    curve = read(name, band=band, lake=lake)
    with tables.connect(Lake.open(lakes.folder(lake))) as connection:
        if why := tables.unfresh(connection).get(str(curve.name)):
            warnings.warn(f"the results of {curve.name} are out of date: {why}", stacklevel=3)
        (scenes,) = figures.scenes(connection, [str(curve.name)]).values()
        return figures.chart(connection, next(each for each in scenes if each.curve.band == curve.band), kind, method)


def _of_sample(name: Source, kind: str, axes: "Axes | None", lake: AnyPath | None) -> "Figure":
    from grb_assets.pipeline.assets import GRAPH
    from grb_assets.pipeline.calibration.samples import SAMPLES
    from grb_assets.pipeline.engine.environment import Environment
    from grb_assets.pipeline.engine.survey import Survey
    from grb_assets.pipeline.publish import sample_figures

    survey = Survey(GRAPH, Environment(Lake.open(lakes.folder(lake))))
    if not (isinstance(name, str) and name in survey.keys(SAMPLES)):
        known = ", ".join(survey.keys(SAMPLES)) or "there is none, so run `grb calibrate` first"
        raise InputError(f"expected the name of a calibrated sample: {known}")
    return sample_figures.figure(survey, name, kind, axes)
