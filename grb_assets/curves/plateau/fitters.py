"""The two fitters behind one call."""

from collections.abc import Sequence
from typing import Literal

from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau.fit import PlateauFit
from grb_assets.curves.plateau.models import MODELS
from grb_assets.curves.plateau.posterior_fit import fit_posteriors
from grb_assets.curves.plateau.published import fit_plateaus
from grb_assets.curves.plateau.two_components import TWO_COMPONENTS
from grb_assets.curves.plateau.window import Window
from grb_assets.errors import InputError

Fitter = Literal["posterior", "least-squares"]
MODEL_NAMES = (*MODELS, TWO_COMPONENTS.name)


def model_names(text: str, fitter: Fitter = "posterior") -> list[str]:
    """The models in a list with commas between, each once. `all` is every one that the fitter has."""
    known = MODEL_NAMES if fitter == "posterior" else tuple(MODELS)
    names = list(known if text == "all" else dict.fromkeys(name.strip() for name in text.split(",")))
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"expected the model {', '.join(known)} or all for the fitter {fitter}, got {unknown[0]!r}")
    return names


def fit_curve(
    curve: LightCurve, window: Window, models: Sequence[str], fitter: Fitter, *, rise: bool
) -> list[PlateauFit]:
    """Each of `models`, in one window."""
    if fitter == "posterior":
        return fit_posteriors(curve, window, rise=rise, models=models)
    return fit_plateaus(curve.detections(), window, rise=rise, models=models)
