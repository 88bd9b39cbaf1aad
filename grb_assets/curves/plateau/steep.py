"""The steep decay that ends the prompt emission, whose tail lies under the start of the plateau."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from grb_assets.arrays import LN10, Floats
from grb_assets.curves.light_curve import Points
from grb_assets.curves.plateau.least_squares import Solution
from grb_assets.curves.plateau.window import Selection

REACH_DEX = 0.4
"""How much of the curve before the window is used. Earlier, the decay is seldom one power law."""
ALPHA_RANGE = (2.0, 30.0)
TAIL_FACTOR = 1.15
"""An error equal to a bias covers the truth only half of the time. This factor is set on injections."""


@dataclass(frozen=True)
class TwoComponents:
    """A plateau plus the prompt term of Willingale et al. (2007), which after its own break is a power law."""

    plateau: Floats
    """The plateau model's parameters when both are fitted together."""
    log_flux: float
    """Of the steep decay, at the start of the window."""
    alpha: float
    bias: Floats
    """How far the steep decay's tail pulls the parameters of a fit to the window alone."""
    tail_dex: Callable[[Floats], Floats]
    """What the steep decay adds to the plateau's log flux, at some log times."""


def before_window(curve: Points, selection: Selection, alone: Solution) -> TwoComponents | None:
    """Fit both components to the window and the points just before it. None if there is no steep decay."""
    window, before = selection.apply(curve), replace(selection, start=-np.inf).apply(curve)
    before = before[before.log_time < window.log_time[0]]
    before = before[before.log_time > before.log_time[-1] - REACH_DEX] if len(before) else before
    if len(before) < 2 or np.ptp(before.log_time) < 0.02:
        return None
    # SciPy takes half a second to import, which curves with no steep decay are spared.
    from scipy.optimize import leastsq
    from scipy.special import expit

    points, model = before.merged(window), alone.model
    since = points.log_time - before.log_time[-1]

    def components(values: Floats, log_time: Floats = points.log_time) -> tuple[Floats, Floats]:
        steep = values[-2] - values[-1] * (log_time - before.log_time[-1])
        return LN10 * model.log_flux(values[:-2], log_time), LN10 * steep

    def residuals(values: Floats) -> Floats:
        return (np.logaddexp(*components(values)) / LN10 - points.log_flux) / points.log_err

    def jacobian(values: Floats) -> Floats:
        share = expit(-np.subtract(*components(values)))[:, None]
        columns = (1 - share) * model.jacobian(values[:-2], points.log_time), share, -share * since[:, None]
        return np.hstack(columns) / points.log_err[:, None]

    guess = np.r_[alone.values, before.log_flux[-1] - 0.2, 3.5]
    with np.errstate(all="ignore"):  # A trial step can overflow; the fitter then takes a shorter one.
        values, *_, status = leastsq(residuals, guess, Dfun=jacobian, full_output=True, ftol=1e-5, maxfev=60)
    has_plateau = window.log_time[0] < values[0] < window.log_time[-1]
    if status > 4 or not has_plateau or not ALPHA_RANGE[0] < values[-1] < ALPHA_RANGE[1]:
        return None

    def tail_dex(log_time: Floats) -> Floats:
        plateau, steep = components(values, log_time)
        return np.logaddexp(0, steep - plateau) / LN10

    weighted = model.jacobian(alone.values, window.log_time) / window.log_err[:, None]
    bias = np.linalg.lstsq(weighted, tail_dex(window.log_time) / window.log_err)[0]
    at_start = float(components(values, window.log_time[:1])[1][0] / LN10)
    return TwoComponents(values[:-2], at_start, float(values[-1]), bias, tail_dex)
