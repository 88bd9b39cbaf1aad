"""A whole curve as power laws that join at up to five breaks."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.curves.plateau import wiggles
from grb_assets.curves.plateau.cells import Cells

MAX_BREAKS = 5
BREAK_CHI2 = 18.0
"""What a break must gain."""
_SCATTER_DEX = 0.01
"""Is added to each cell's error in the search, so that a bright curve's wiggles do not pass for breaks."""
_STEP_DEX = 0.04
_SHORTEST_DEX = 0.1

PLATEAU_ALPHA = 0.8
DROP_ALPHA = 3.0
"""An external shock cannot fade faster."""


@dataclass(frozen=True)
class Segment:
    """`F ∝ t^-alpha` between two log times."""

    start: float
    end: float
    alpha: float
    alpha_err: float
    log_flux: float
    """At `start`."""

    @property
    def length_dex(self) -> float:
        """How long it lasts."""
        return self.end - self.start


def fit_segments(cells: Cells) -> list[Segment]:
    """Needs two cells. Errors hold the wiggles, and the doubt about where the breaks are."""
    log_time, breaks = cells.log_time, _breaks(cells)
    ends = np.array([log_time[0], *breaks, log_time[-1]])
    spans = [-(log_time.clip(start, end) - start) for start, end in pairwise(ends)]
    design = np.column_stack([np.ones(len(cells)), *spans])
    weight = (cells.variance + _SCATTER_DEX**2) ** -0.5
    values = np.linalg.lstsq(design * weight[:, None], cells.log_flux * weight)[0]

    # Moving a break shifts all later cells. In a gap it cannot move by more than about the gap.
    shifts = [(log_time > at) * change for at, change in zip(breaks, np.diff(values[1:]), strict=True)]
    jacobian = np.column_stack([design, *shifts]) * weight[:, None]
    stiffness = np.diag([1e-9] * len(values) + [0.3**-2] * len(breaks))
    inverse = np.linalg.inv(jacobian.T @ jacobian + stiffness)
    response = (inverse @ jacobian.T * weight)[1 : len(values)]
    noise = wiggles.expected_covariance(cells, cells.log_flux - design @ values, len(values) + len(breaks))
    variance = np.sum(response @ noise * response, axis=1) + np.diag(inverse @ stiffness @ inverse)[1 : len(values)]

    log_flux = values[0] - np.append(0, np.cumsum(values[1:] * np.diff(ends)))
    columns = (ends[:-1], ends[1:], values[1:], np.sqrt(variance), log_flux)
    return [Segment(*row) for row in zip(*(column.tolist() for column in columns), strict=False)]


def _breaks(cells: Cells) -> list[float]:
    """Add the best break, or the best two, and move each in turn. Keep the set that is worth its number."""
    log_time = cells.log_time
    if len(cells) < 4:
        return []
    trials = np.arange(log_time[1], log_time[-2] + 1e-9, _STEP_DEX)
    weight = (cells.variance + _SCATTER_DEX**2) ** -0.5
    line = np.linalg.qr(np.column_stack([weight, weight * log_time]))[0]
    columns = np.vstack([np.maximum(log_time - trials[:, None], 0), cells.log_flux - cells.log_flux[0]]) * weight
    columns -= columns @ line @ line.T
    search = _Search(columns @ columns.T, trials, np.searchsorted(log_time, trials))

    found: list[list[int]] = [[]]
    chi2 = [search.chi2([])]
    for count in range(1, min(MAX_BREAKS, (len(cells) - 2) // 2) + 1):
        if chi2[int(np.argmin(chi2 + BREAK_CHI2 * np.arange(count)))] < BREAK_CHI2:
            break
        choices = [search.with_one_more(found[-1]), *([search.with_two_more(found[-2])] if count > 1 else [])]
        if not (choices := [each for each in choices if len(each) == count]):
            break
        found.append(search.settled(min(choices, key=search.chi2)))
        chi2.append(search.chi2(found[-1]))
        if count > 1 and chi2[-3] - chi2[-1] < BREAK_CHI2:
            break
    excess = max(chi2[-1] / max(len(cells) - 2 * len(found), 3), 1)
    best = int(np.argmin(np.divide(chi2, excess) + BREAK_CHI2 * np.arange(len(found))))
    return sorted(trials[found[best]].tolist())


@dataclass(frozen=True)
class _Search:
    """Sets of breaks, as indices of the trials."""

    products: Floats
    """Of each trial's hinge and, last, the data, after a straight line has been taken off."""
    trials: Floats
    cells_before: np.ndarray

    def _given(self, breaks: list[int]) -> Floats:
        products = self.products
        for k in breaks:
            products = products - np.outer(products[k], products[k] / (products[k, k] + 1e-9))
        return products

    def _is_apart(self, first: np.ndarray | int, second: np.ndarray) -> np.ndarray:
        has_cells = abs(self.cells_before[first] - self.cells_before[second]) > 1
        return has_cells & (abs(self.trials[first] - self.trials[second]) > _SHORTEST_DEX)

    def _is_free(self, breaks: list[int]) -> np.ndarray:
        return np.all(self._is_apart(np.array(breaks, int)[:, None], np.arange(len(self.trials))), axis=0)

    def chi2(self, breaks: list[int]) -> float:
        return float(self._given(breaks)[-1, -1])

    def with_one_more(self, breaks: list[int]) -> list[int]:
        products, is_free = self._given(breaks), self._is_free(breaks)
        gain = products[-1, :-1] ** 2 / (abs(np.diag(products)[:-1]) + 1e-6)
        return [*breaks, int(np.argmax(np.where(is_free, gain, -1)))] if is_free.any() else breaks

    def with_two_more(self, breaks: list[int]) -> list[int]:
        products, is_free, every = self._given(breaks), self._is_free(breaks), np.arange(len(self.trials))
        norm = np.sqrt(abs(np.diag(products)[:-1]) + 1e-6)
        gain = gain_of_pairs(products[-1, :-1] / norm, products[:-1, :-1] / np.outer(norm, norm))
        gain = np.where(np.outer(is_free, is_free) & self._is_apart(every[:, None], every), gain, -1)
        return [*breaks, *map(int, np.unravel_index(gain.argmax(), gain.shape))] if gain.max() >= 0 else breaks

    def settled(self, breaks: list[int]) -> list[int]:
        for _ in range(2 * len(breaks) - 1):
            breaks = self.with_one_more(breaks[1:])
        return breaks


def gain_of_pairs(pull: Floats, overlap: Floats) -> Floats:
    """The chi-square (m, m) that two columns of unit length gain, from their products with the data and each other."""
    return (pull**2 + pull[:, None] ** 2 - 2 * overlap * pull * pull[:, None]) / np.maximum(1 - overlap**2, 1e-4)
