"""A light curve with its forecasts."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grb_assets.curves.forecasting.forecast import Forecast
from grb_assets.curves.light_curve import LightCurve
from grb_assets.plots import light_curves, style

_MOST_EARLIER = 5


def figure(curve: LightCurve, made: Sequence[Forecast]) -> Figure:
    """`made` is in order of time."""
    drawn = Figure(figsize=(6.6, 4.6), layout="constrained")
    light_curves.log_axes(axes := drawn.add_subplot())
    axes.tick_params(which="both", direction="in", top=True, right=True)
    light_curves.draw_points(axes, curve, reach(made))
    draw(axes, made)
    axes.set_title(light_curves.title(curve, ()), parse_math=False, fontsize=11)
    axes.legend(loc="lower left", fontsize=8, frameon=False)
    return drawn


def reach(made: Sequence[Forecast]) -> tuple[float, float]:
    """The time and flux that the axes must hold."""
    return made[-1].time_s[-1], 10 ** (made[-1].log_flux[-1] - made[-1].log_flux_err[-1])


def draw(axes: Axes, made: Sequence[Forecast]) -> None:
    """The latest with its bands, and a spread of the earlier ones as lines."""
    *earlier, latest = made
    for k, each in enumerate(earlier[:: 1 + len(earlier) // (_MOST_EARLIER + 1)]):
        label = None if k else "Earlier forecasts"
        axes.plot(each.time_s, 10**each.log_flux, "--", color=style.ORANGE, lw=0.9, label=label)
    light_curves.draw_models(axes, {"Forecast": latest}, ())
