"""A burst's plateau, by each model."""

from dataclasses import dataclass

from grb_assets.curves.light_curve import Points
from grb_assets.curves.plateau.least_squares import Solution, solve
from grb_assets.curves.plateau.models import MODELS
from grb_assets.curves.plateau.window import Selection, Window, select
from grb_assets.errors import NoResultError


@dataclass(frozen=True)
class PlateauFit:
    """One model's fit, or the reason that there is none."""

    model: str
    selection: Selection | None
    solution: Solution | None
    reason: str = ""


def fit_plateaus(points: Points, window: Window, *, rise: bool = False) -> list[PlateauFit]:
    """The Willingale and the broken-power-law fit, in one window."""
    fits = []
    for name, model in MODELS.items():
        selection = None
        try:
            points.require(5, "a plateau fit")
            selection = select(points, window)
            fits.append(PlateauFit(name, selection, solve(model, selection.apply(points))))
        except NoResultError as error:
            fits.append(PlateauFit(name, selection, None, str(error)))
    return fits
