"""Is there a plateau? The evidence for one that has ended, for one that goes on, and for what passes for one."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.curves.light_curve import Points
from grb_assets.curves.plateau import priors
from grb_assets.curves.plateau.models import BROKEN_POWER_LAW, POWER_LAW, WILLINGALE, Model
from grb_assets.curves.plateau.posterior import Posterior, Scan, Windows
from grb_assets.curves.plateau.window import Selection

SECURE = 0.8
"""The chance from which a plateau is quoted."""
_SHORTEST_DEX = 0.3
"""A shorter flat stretch is no plateau."""
_SEEN_AFTER_DEX = 0.1
"""A plateau has ended if the curve is followed this far past its break."""
_WILLINGALE_SHARE = 0.25
"""Of plateaus. The others have the slope of the broken power law."""
_PROMPT_ODDS, _STEEP_DECAY_ODDS = 0.3, 0.13
"""Before the data, against one power law."""
_EVEN_ODDS_POINTS, _MOST_POINTS = 65, 80
_AFTER_STEEP_DECAY = 4.5
_LEAST_POINTS = 2
_MOST_IN_FLARES = 0.7

RIVALS = {
    "power_law": "no plateau: one power law fits as well",
    "prompt": "no plateau: the flat part may be the end of the prompt emission",
    "steep_decay": "no plateau: it may be a steep decay and then a normal one",
    "in_progress": "it cannot be told whether the plateau has ended",
}


@dataclass(frozen=True)
class Verdict:
    """The chance of `ended` and of each of `RIVALS`. They add up to 1."""

    chances: dict[str, float]

    @property
    def p_plateau(self) -> float:
        """Of a plateau, ended or not."""
        return self.chances["ended"] + self.chances["in_progress"]

    @property
    def objection(self) -> str:
        """Why the plateau is not secure; empty if it is."""
        if self.chances["ended"] >= SECURE:
            return ""
        return RIVALS[max(RIVALS, key=lambda name: self.chances[name])]


def why_unseen(fitted: Points, selection: Selection, log_ta: float) -> str:
    """Why a plateau that the evidence favours is still not secure; empty if it is."""
    if np.count_nonzero(fitted.log_time < log_ta) < _LEAST_POINTS:
        return f"no plateau: fewer than {_LEAST_POINTS} points lie on it"
    start = fitted.log_time[0]
    in_flares = sum(max(min(end, log_ta) - max(begin, start), 0) for begin, end in selection.flares + selection.bumps)
    if selection.bumps and in_flares > _MOST_IN_FLARES * (log_ta - start):
        return "no plateau: the flat part is mostly flares"
    return ""


class Comparison:
    """Models on the same windows. Each model's likelihood is worked out once."""

    def __init__(self, windows: Windows) -> None:
        self.windows = windows
        self.scan = cache(self._scan)
        self.of_power_law = Posterior(self.scan(POWER_LAW), priors.POWER_LAW).log_evidence

    def _scan(self, model: Model) -> Scan:
        if model is POWER_LAW:
            return Scan(model, self.windows, self.windows.cells.log_time[-1:], np.ones(1))
        return Scan.of(model, self.windows)

    def odds(self, posterior: Posterior) -> Floats:
        """The evidence over a power law's, for each start. It is capped only so that it stays a number."""
        return np.exp((posterior.log_evidence - self.of_power_law).clip(max=600))

    def judge(self, n_points: int, *, follows_steep_decay: bool, is_internal: bool) -> Verdict:
        """Before the data a plateau is likelier after a steep decay, and less so where few points could be a flare."""
        prior_odds = (
            min(n_points, _MOST_POINTS) / _EVEN_ODDS_POINTS * (_AFTER_STEEP_DECAY if follows_steep_decay else 1)
        )
        ended = going_on = np.zeros(len(self.windows.start))
        for model, share in ((WILLINGALE, _WILLINGALE_SHARE), (BROKEN_POWER_LAW, 1 - _WILLINGALE_SHARE)):
            prior = priors.INTERNAL if is_internal else priors.PLATEAU[model.name]
            posterior = Posterior(self.scan(model), replace(prior, shortest_dex=_SHORTEST_DEX))
            odds = prior_odds * share * self.odds(posterior)
            later = posterior.chance_after(self.windows.cells.last_seen - _SEEN_AFTER_DEX)
            ended, going_on = ended + odds * (1 - later), going_on + odds * later
        broken = self.scan(BROKEN_POWER_LAW)
        by_start = {
            "ended": ended,
            "in_progress": going_on,
            "power_law": np.ones(len(ended)),
            "prompt": _PROMPT_ODDS * self.odds(Posterior(broken, priors.PROMPT)),
            "steep_decay": _STEEP_DECAY_ODDS * self.odds(Posterior(broken, priors.STEEP_DECAY)),
        }
        total = sum(by_start.values())
        return Verdict({name: float(odds / total @ self.windows.chance) for name, odds in by_start.items()})
