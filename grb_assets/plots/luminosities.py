"""A burst's luminosity in its rest frame, against the other bursts'."""

from dataclasses import dataclass, replace

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.curves.light_curve import LightCurve
from grb_assets.plots import light_curves
from grb_assets.plots.charts import Chart, Colour, Mark, Panel, log_limits

TIME_LIMITS_S, LIMITS = (1.0, 1e8), (1e39, 1e54)
"""For a chart with an empty population, which is laid over an image of it."""


@dataclass(frozen=True)
class Population:
    """The curves of all bursts with a redshift on one flux scale, with NaN between them."""

    time_rest_s: Floats
    luminosity: Floats
    """In erg/s."""

    @property
    def mark(self) -> Mark:
        """Thin grey lines."""
        return Mark("line", self.time_rest_s, self.luminosity, Colour.GREY, "Bursts with a redshift", weight=0.15)


def chart(curve: LightCurve, z: float, log_l_per_flux: float, population: Population) -> Chart:
    """`curve` is X-ray flux in cgs units, and `log_l_per_flux` is the column of `burst_physics`."""
    factors = dict.fromkeys(("time_s", "time_err_lo", "time_err_hi"), 1 / (1 + z))
    factors |= dict.fromkeys(("flux", "flux_err_lo", "flux_err_hi"), 10**log_l_per_flux)
    at_rest = replace(curve, **{name: getattr(curve, name) * factor for name, factor in factors.items()})
    marks = [replace(mark, colour=Colour.RED) for mark in light_curves.points(at_rest)]
    time_limits, limits = TIME_LIMITS_S, LIMITS
    if len(population.luminosity):
        is_drawn = ~np.isnan(population.luminosity)
        time_limits = log_limits(np.r_[population.time_rest_s[is_drawn], at_rest.time_s], 0.1)
        limits = log_limits(np.r_[population.luminosity[is_drawn], at_rest.flux], 0.3)
    main = Panel([population.mark, *marks], "Isotropic luminosity (erg s⁻¹)", limits)
    return Chart(light_curves.title(curve), main, time_limits, f"z = {z:g}", time_label="Rest-frame time (s)")
