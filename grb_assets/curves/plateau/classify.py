"""A curve's class (Sourav et al. 2023) and the Platinum criteria (Mukherjee et al. 2024), as numbers.

The papers judge both by eye. The thresholds that they do not state are ours, and are the constants below.
"""

from dataclasses import dataclass

import numpy as np

from grb_assets.curves.light_curve import Points
from grb_assets.curves.plateau.least_squares import Solution
from grb_assets.curves.plateau.segments import gain_of_pairs
from grb_assets.curves.plateau.window import Selection

MAX_ANGLE_DEG = 41.0
SHORT_PLATEAU_S = 500.0
LARGE_GAP_DEX = 0.7
"""Wider than the gap that Earth's occultation usually leaves after the first orbit."""
GAP_AFTER_DEX = 0.3
BREAK_CHI2 = 16.0
"""What a further break must gain, in chi-square over the reduced chi-square: about 3.5 sigma."""
_BREAK_STEP_DEX = 0.1


@dataclass(frozen=True)
class Shape:
    """Fields are named as the columns of `plateau_fits`."""

    curve_class: str
    plateau_angle_deg: float
    platinum_a: bool
    platinum_b: bool
    platinum_c: bool
    platinum_d: bool
    n_plateau_points: int


def classify(points: Points, selection: Selection, solution: Solution) -> Shape:
    """Judge a plateau by its fit and by the points around it."""
    fitted, log_ta = selection.apply(points), solution["log_ta"]
    start = fitted.log_time[0]
    fall = solution.log_flux(np.array([start, log_ta])) @ [1, -1]
    angle = float(np.degrees(np.arctan2(fall, max(log_ta - start, 1e-9))))

    later = np.r_[points.log_time[points.log_time > log_ta], np.inf]
    gap_at_ta = later[0] - points.log_time[points.log_time <= log_ta].max(initial=-np.inf)
    gap_after = np.diff(np.r_[log_ta, later[: np.searchsorted(later, log_ta + GAP_AFTER_DEX) + 1]]).max()
    is_short = 10**log_ta - 10**start < SHORT_PLATEAU_S
    inside = [begin for begin, end in selection.flares + selection.bumps if end >= start and begin <= selection.end]
    breaks = _further_breaks(fitted, solution)
    return Shape(
        "bump_flare" if inside else ("good", "single_break", "double_break")[breaks],
        angle,
        angle <= MAX_ANGLE_DEG,
        bool(gap_at_ta <= LARGE_GAP_DEX),
        not (is_short and gap_after > GAP_AFTER_DEX),
        not any(begin <= log_ta for begin in inside),
        int(np.count_nonzero(fitted.log_time < log_ta)),
    )


def _further_breaks(points: Points, solution: Solution) -> int:
    """How many changes of slope after Ta, up to two, the points demand."""
    time = points.log_time
    breaks = np.arange(solution["log_ta"] + 2 * _BREAK_STEP_DEX, time[-2], _BREAK_STEP_DEX)
    if not len(breaks) or solution.dof < 6:
        return 0
    # Hinges are added to the linearised model, so that its own parameters can move too.
    basis = np.linalg.qr(solution.model.jacobian(solution.values, time) / points.log_err[:, None])[0]
    hinges = np.maximum(time - breaks[:, None], 0) / points.log_err
    hinges -= hinges @ basis @ basis.T
    hinges /= np.linalg.norm(hinges, axis=1, keepdims=True) + 1e-12
    pull, overlap = hinges @ ((points.log_flux - solution.log_flux(time)) / points.log_err), hinges @ hinges.T
    gains = np.array([0, np.max(pull**2), gain_of_pairs(pull, overlap).max()])
    noise = max((solution.chi2 - gains[2]) / (solution.dof - 4), 1)
    return int(np.argmax(gains / noise - BREAK_CHI2 * np.arange(3)))
