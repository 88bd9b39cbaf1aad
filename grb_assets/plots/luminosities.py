"""A burst's luminosity in its rest frame, against the other bursts'."""

from dataclasses import dataclass, replace

from grb_assets.arrays import Floats
from grb_assets.curves.light_curve import LightCurve
from grb_assets.plots import light_curves
from grb_assets.plots.charts import Chart, Colour, Mark, Panel

TIME_LIMITS_S, LIMITS = (1.0, 1e8), (1e39, 1e54)
"""The same for all bursts, so that their figures can be compared."""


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
    main = Panel([population.mark, *marks], "Isotropic luminosity (erg s⁻¹)", LIMITS)
    return Chart(light_curves.title(curve), main, TIME_LIMITS_S, f"z = {z:g}", time_label="Rest-frame time (s)")
