"""A light curve with its forecasts."""

from collections.abc import Sequence

import numpy as np

from grb_assets.curves.forecasting.forecast import Forecast
from grb_assets.curves.light_curve import LightCurve
from grb_assets.plots import light_curves
from grb_assets.plots.charts import Chart, Colour, Mark, Panel, log_limits

_MOST_EARLIER = 5


def chart(curve: LightCurve, made: Sequence[Forecast]) -> Chart:
    """The latest of `made` with its bands, and a spread of the earlier ones as lines."""
    *earlier, latest = made
    marks = light_curves.reconstructions({"Forecast": latest})
    for k, each in enumerate(earlier[:: 1 + len(earlier) // (_MOST_EARLIER + 1)]):
        label = "" if k else "Earlier forecasts"
        marks.append(Mark("line", each.time_s, 10**each.log_flux, Colour.ORANGE, label, 0.6, (4, 2)))
    faintest = 10 ** (latest.log_flux[-1] - latest.log_flux_err[-1])
    flux_limits = log_limits(np.r_[curve.flux, faintest], 0.3)
    main = Panel([*marks, *light_curves.points(curve)], light_curves.flux_label(curve), flux_limits)
    return Chart(light_curves.title(curve), main, log_limits(np.r_[curve.time_s, latest.time_s[-1]], 0.1))
