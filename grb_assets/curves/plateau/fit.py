"""What a fit of a plateau gives, by either fitter."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from grb_assets.curves.plateau.classify import Shape
from grb_assets.curves.plateau.least_squares import Solution
from grb_assets.curves.plateau.steep import TwoComponents
from grb_assets.curves.plateau.window import Selection

Status = Literal["ok", "doubtful", "in_progress", "no_fit"]
MIN_POINTS = 5
"""For an automatic window. One that is given needs one fewer."""
DEFAULT_MODELS = ("willingale", "bpl")
REJECTED = "rejected by eye"


@dataclass(frozen=True)
class PlateauFit:
    """One model's fit, or the reason that there is none."""

    model: str
    selection: Selection | None
    solution: Solution | None = None
    status: Status = "no_fit"
    reason: str = ""
    steep: TwoComponents | None = None
    shape: Shape | None = None
    kind: Literal["normal", "internal"] | None = None
    p_plateau: float | None = None
    log_evidence: float | None = None
    """The natural log of the model's evidence over a power law's, for the points in the window."""
    intervals: Mapping[str, tuple[float, float | None]] | None = None
    """Each parameter's 16th and 84th percentile. A plateau in progress has only the 5th of log_ta."""
