"""The default fitter: from a curve to each model's posterior, and to the verdict on its plateau."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau import internal, priors, steep, two_components, wiggles
from grb_assets.curves.plateau.cells import Cells, in_selection
from grb_assets.curves.plateau.classify import classify
from grb_assets.curves.plateau.fit import DEFAULT_MODELS, MIN_POINTS, REJECTED, PlateauFit, Status
from grb_assets.curves.plateau.least_squares import Solution, solve
from grb_assets.curves.plateau.models import (
    BROKEN_POWER_LAW,
    MAGNETAR,
    MODELS,
    WILLINGALE,
    WILLINGALE_RISE,
    Model,
)
from grb_assets.curves.plateau.posterior import Posterior, Windows
from grb_assets.curves.plateau.segments import DROP_ALPHA, fit_segments
from grb_assets.curves.plateau.two_components import TWO_COMPONENTS
from grb_assets.curves.plateau.verdict import Comparison, Verdict, why_unseen
from grb_assets.curves.plateau.window import Selection, Window, select
from grb_assets.errors import NoResultError

_DRAWS = 1500
_POINTS_FOR_A_GUESS = 100
_STEEP_FALL_DEX = 0.3
"""A steep decay comes before a window if F t has fallen by this much."""
_TAIL_SIGMA = 2.0
"""Of the steep decay's tail under the plateau, in units of its extrapolation. It is set on injections."""
_FLAT_ALPHA = 0.9
_YOUNG_LOG_TIME = 5.0
"""Until then, a curve that is flat again at its end is on its plateau, whatever flat stretch came before."""


class Draws(NamedTuple):
    """Of one model's posterior."""

    model: Any
    """A `Model`, or `TWO_COMPONENTS`."""
    values: Floats
    """Shape (count, parameters)."""
    log_evidence: float | None


class InProgress(NamedTuple):
    """A plateau that has not ended."""

    selection: Selection
    p_plateau: float
    log_ta: Floats
    """Draws of its end."""


def fit_posteriors(
    curve: LightCurve, window: Window, *, rise: bool = False, models: Iterable[str] = DEFAULT_MODELS
) -> list[PlateauFit]:
    """Each of `models`, in one window and under one verdict."""
    try:
        analysis = Analysis(curve, window, rise=rise)
    except NoResultError as error:
        return [PlateauFit(name, None, reason=str(error)) for name in models]
    return [analysis.fit(name) for name in models]


class Analysis:
    """One curve in its window. It raises `NoResultError` if there are too few points."""

    def __init__(self, curve: LightCurve, window: Window, *, rise: bool = False) -> None:
        self.whole_curve, self.window, self.rise = curve, window, rise
        if window.start_s is None and np.any(is_bat := curve.mode == "BAT") and not is_bat.all():
            curve = curve.chosen(~is_bat)  # The scorers know only XRT's curves, and no plateau is seen by BAT.
        self.curve, self.points = curve, curve.detections()
        self.points.require(MIN_POINTS if window.source == "auto" else MIN_POINTS - 1, "a plateau fit")
        ordinary = select(self.points, window)
        self._take(*internal.adopt(curve, window, ordinary))
        if self.is_internal and self._solution(WILLINGALE.name)[0]["alpha"] < DROP_ALPHA:
            self._take(ordinary, False)  # With the wiggles allowed for, the drop is not that steep.

    def _take(self, selection: Selection, is_internal: bool) -> None:
        self.selection, self.is_internal = selection, is_internal
        self.fitted = selection.apply(self.points)
        self.fitted.require(MIN_POINTS - 1, "a plateau fit")
        self.steep = None
        if self.window.start_s is None and not is_internal and self.points.log_time[0] < selection.start:
            with suppress(NoResultError):
                guess = solve(WILLINGALE, self.fitted[:: 1 + len(self.fitted) // _POINTS_FOR_A_GUESS])
                self.steep = steep.before_window(self.points, selection, guess)
        self.comparison = self._compare(self.selection, self.steep)
        self._solution = cache(self._summarise)

    def _cells(self, selection: Selection) -> Cells:
        # Limits count up to a drop's end or the user's, and so also after the last detection.
        end = selection.end if self.is_internal else np.log10(self.window.end_s or np.inf)
        return in_selection(self.curve, replace(selection, end=end))

    def _compare(self, selection: Selection, before: steep.TwoComponents | None = None) -> Comparison:
        cells = self._cells(selection)
        starts = [selection.start] * max(len(selection.other_starts), 1) + list(selection.other_starts)
        first_cell = np.searchsorted(cells.last_log_time, np.array(starts) - 1e-9).clip(max=len(cells) - 1)
        first_cell, count = np.unique(first_cell, return_counts=True)
        tail_dex = _TAIL_SIGMA * before.tail_dex(cells.log_time) if before else None
        return Comparison(Windows(cells, wiggles.whitening(cells, tail_dex), first_cell, count / count.sum()))

    def _judge(self, comparison: Comparison, selection: Selection) -> Verdict:
        inside, before = selection.apply(self.points), self.points[self.points.log_time < selection.start]
        fall_dex = np.max(before.log_flux + before.log_time, initial=-np.inf) - np.mean(
            inside.log_flux[:2] + inside.log_time[:2]
        )
        is_trimmed = self.window.source == "all"
        return comparison.judge(
            len(inside),
            follows_steep_decay=bool(fall_dex > _STEEP_FALL_DEX) or is_trimmed,
            is_internal=self.is_internal,
        )

    @cached_property
    def verdict(self) -> Verdict:
        """On the window."""
        return self._judge(self.comparison, self.selection)

    @cached_property
    def in_progress(self) -> InProgress | None:
        """If the curve is still flat at its end."""
        if self.window.verdict or self.window.source == "all" or self.is_internal:
            return None
        selection, comparison, verdict = self.selection, self.comparison, self.verdict
        if verdict.chances["in_progress"] < 0.5:
            is_settled = not verdict.objection and self.points.log_time[-1] > _YOUNG_LOG_TIME
            if is_settled or self.window.start_s is not None or (flat := self._flat_end()) is None:
                return None
            selection = flat
            if not verdict.objection and selection.start < self._log_ta:
                return None
            verdict = self._judge(comparison := self._compare(selection), selection)
            if verdict.chances["in_progress"] < 0.5:
                return None
        draws = Posterior(comparison.scan(BROKEN_POWER_LAW), priors.PLATEAU["bpl"]).draws(_DRAWS, _generator())
        return InProgress(selection, verdict.p_plateau, draws[:, 0])

    @property
    def _log_ta(self) -> float:
        return self._solution(WILLINGALE.name)[0]["log_ta"]

    def _flat_end(self) -> Selection | None:
        """The curve's last power law, if it is shallow."""
        whole = replace(self.selection, start=-np.inf, other_starts=())
        if len(cells := self._cells(whole)) < 3 or (last := fit_segments(cells)[-1]).alpha > _FLAT_ALPHA:
            return None
        inside = replace(whole, start=last.start).apply(self.points)
        return replace(whole, start=float(inside.log_time[0])) if np.ptp(inside.log_time) else None

    def _model(self, name: str) -> Model:
        """Willingale's form has one alpha for the plateau and the decay. It cannot drop, so `bpl` stands in there."""
        if name == WILLINGALE.name and self.is_internal:
            return BROKEN_POWER_LAW
        if (
            name == WILLINGALE.name
            and self.rise
            and np.median(self._linear(WILLINGALE_RISE, _DRAWS, _generator())[0][:, 3]) > 0
        ):
            return WILLINGALE_RISE
        return MODELS[name]

    def _linear(self, model: Model, count: int, rng: np.random.Generator) -> tuple[Floats, float]:
        prior = priors.INTERNAL if self.is_internal and model is not MAGNETAR else priors.PLATEAU[model.name]
        posterior = Posterior(self.comparison.scan(model), prior).resolved()
        log_odds = posterior.log_evidence - self.comparison.of_power_law
        return posterior.draws(count, rng), float(log_odds[np.argmax(self.comparison.windows.chance)])

    def _two_components(self, count: int, rng: np.random.Generator) -> tuple[Floats, float | None]:
        """If the window is the whole curve, the prompt emission is in it, and the other models fit other points."""
        is_whole = self.window.source == "all"
        selection = Analysis(self.whole_curve, Window(flares_s=())).selection if is_whole else self.selection
        alone = self._compare(selection := replace(selection, other_starts=()))
        draws, log_evidence = two_components.sample(self.whole_curve, selection, alone.windows.cells, count, rng)
        return draws, None if is_whole else log_evidence - float(alone.of_power_law[0])

    def draws(self, name: str, count: int, rng: np.random.Generator) -> Draws:
        """Of a model's posterior, whatever the verdict."""
        if name == TWO_COMPONENTS.name:
            return Draws(TWO_COMPONENTS, *self._two_components(count, rng))
        model = self._model(name)
        return Draws(model, *self._linear(model, count, rng))

    def _summarise(self, name: str) -> tuple[Solution, Floats, float | None]:
        """The medians, the 16th and 84th percentiles (2, parameters), and the log evidence."""
        model, draws, log_evidence = self.draws(name, _DRAWS, _generator())
        low, median, high = np.quantile(draws, [0.1587, 0.5, 0.8413], axis=0)
        misses = (self.fitted.log_flux - model.log_flux(median, self.fitted.log_time)) / self.fitted.log_err
        solution = Solution(model, median, np.cov(draws.T), float(misses @ misses), len(misses) - len(median))
        return solution, np.array([low, high]), log_evidence

    def status(self) -> tuple[Status, str]:
        """With its reason. A user's verdict stands over ours."""
        if self.window.verdict:
            return ("ok", "") if self.window.verdict == "accept" else ("no_fit", REJECTED)
        if self.in_progress:
            return "in_progress", "the curve is still flat at its end"
        if not (objection := self.verdict.objection or why_unseen(self.fitted, self.selection, self._log_ta)):
            return "ok", ""
        return "doubtful" if self.window.source == "all" else "no_fit", objection

    def fit(self, name: str) -> PlateauFit:
        """One model's row."""
        status, reason = self.status()
        if self.in_progress:
            selection, p_plateau, log_ta = self.in_progress
            least = float(np.quantile(log_ta, 0.05))
            return PlateauFit(
                name, selection, None, status, reason, p_plateau=p_plateau, intervals={"log_ta": (least, None)}
            )
        if status == "no_fit" and name == TWO_COMPONENTS.name:  # Its evidence alone is not worth the sampling.
            return PlateauFit(name, self.selection, None, status, reason, p_plateau=self.verdict.p_plateau)
        solution, ends, log_evidence = self._solution(name)
        fit = PlateauFit(
            name, self.selection, None, status, reason, p_plateau=self.verdict.p_plateau, log_evidence=log_evidence
        )
        if status == "no_fit":
            return fit
        is_willingale = name == WILLINGALE.name
        judged = solution if is_willingale else self._solution(WILLINGALE.name)[0]
        return replace(
            fit,
            solution=solution,
            steep=self.steep if is_willingale else None,
            shape=classify(self.points, self.selection, judged) if status == "ok" else None,
            kind="internal" if self.is_internal else "normal",
            intervals=dict(zip(solution.model.parameters, map(tuple, ends.T.tolist()), strict=True)),
        )


def _generator() -> np.random.Generator:
    """Summaries come from draws with a fixed seed, so that they depend on the curve alone."""
    return np.random.default_rng(0)
