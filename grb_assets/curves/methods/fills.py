"""The stochastic fills of Dainotti et al. (2023), which the paper's Table 2 sets beside its BiLSTM."""

from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import Floats, Weights
from grb_assets.curves.light_curve import Points
from grb_assets.curves.methods import Options, gp, linear
from grb_assets.curves.plateau.fit import PlateauFit
from grb_assets.curves.plateau.models import MODELS
from grb_assets.curves.plateau.published import fit_plateaus
from grb_assets.curves.plateau.window import Selection
from grb_assets.curves.reconstruction import SymlogBatches
from grb_assets.errors import NoResultError


@dataclass(frozen=True)
class Fill:
    """A plateau model, or a Gaussian process, plus noise like the model's residuals. Outside the window: `linear`."""

    model: str
    with_gp: bool

    def prepare(self, points: Points, options: Options) -> SymlogBatches:
        """The detections themselves, if they have a plateau."""
        self._fit(points, options)
        return SymlogBatches.of(points)

    def train(self, points: Points, batches: SymlogBatches, options: Options) -> Weights:
        """The plateau, the normal distribution of its residuals, and the process if there is one."""
        fit = self._fit(points, options)
        assert fit.selection and fit.solution
        fitted = fit.selection.apply(points)
        residuals = fitted.log_flux - fit.solution.log_flux(fitted.log_time)
        model = {
            "plateau": fit.solution.values,
            "intervals": np.array([(fit.selection.start, fit.selection.end), *fit.selection.flares]),
            "residuals": np.array([residuals.mean(), residuals.std()]),
        }
        return (
            model
            | linear.train(points, batches, options)
            | (gp.train(fitted, batches, options) if self.with_gp else {})
        )

    def predict(
        self, points: Points, batches: SymlogBatches, model: Weights, log_time: Floats, options: Options
    ) -> tuple[Floats, Floats]:
        """One noisy realisation. Its band is the spread of that noise."""
        (start, end), *flares = model["intervals"].tolist()
        selection = Selection(start, end, tuple(flares))
        log_flux, band = linear.predict(points, batches, model, log_time, options)
        inside = selection.covers(log_time)
        if self.with_gp and inside.any():
            smooth = gp.predict(selection.apply(points), batches, model, log_time[inside], options)[0]
        else:
            smooth = MODELS[self.model].log_flux(model["plateau"], log_time[inside])
        centre, spread = model["residuals"] * (1 + options.noise_level)
        log_flux[inside] = smooth + points.generator(options.seed, "fill").normal(centre, spread, inside.sum())
        band[inside] = spread
        return log_flux, band

    def _fit(self, points: Points, options: Options) -> PlateauFit:
        (fit,) = fit_plateaus(points, options.window, models=[self.model])
        if fit.solution is None:
            raise NoResultError(fit.reason)
        return fit


WILLINGALE, WILLINGALE_GP = Fill("willingale", False), Fill("willingale", True)
BPL, BPL_GP = Fill("bpl", False), Fill("bpl", True)
