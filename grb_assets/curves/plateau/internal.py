"""Internal plateaus, which end in a drop too steep for an external shock. To the flare scorer they look like flares."""

from dataclasses import dataclass, replace

import numpy as np

from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau.cells import Cells, in_selection
from grb_assets.curves.plateau.segments import DROP_ALPHA, PLATEAU_ALPHA, fit_segments
from grb_assets.curves.plateau.window import Selection, Window

EARLIEST_DROP = 2.7
"""A log time. What is flat and then drops before 500 s cannot be told from the prompt emission."""
_SHORTEST_DEX = 0.3
_LEAST_FALL_DEX = 0.7
_STEEPEST_RISE = -0.5
_LEAST_CELLS, _LEAST_CELLS_AFTER = 5, 3


@dataclass(frozen=True)
class InternalPlateau:
    """Log times."""

    start: float
    drop_start: float
    drop_end: float


def adopt(curve: LightCurve, window: Window, selection: Selection) -> tuple[Selection, bool]:
    """The window of the curve's internal plateau and True, or else `selection` and False. What a user has set stays."""
    searched = Selection(
        -np.inf if window.start_s is None else selection.start,
        selection.end,
        () if window.flares_s is None else selection.flares,
    )
    if not len(searched.apply(curve.detections())):
        return selection, False
    cells = in_selection(curve, searched)
    if (found := find_internal(cells)) is None or (window.end_s and found.drop_end < cells.log_time[-1]):
        return selection, False
    if window.flares_s is None:
        others = [
            each
            for each in selection.flares + selection.bumps
            if not each[0] < found.drop_end or each[1] < found.drop_start
        ]
        selection = replace(selection, flares=tuple(others), bumps=())
    start = found.start if window.start_s is None else selection.start
    end = float(cells.last_log_time[np.searchsorted(cells.log_time, found.drop_end + 1e-9) - 1])
    return replace(selection, start=start, end=end, other_starts=()), True


def _may_drop(cells: Cells) -> bool:
    """A quick test, which most curves fail."""
    late = cells.log_time > EARLIEST_DROP - 0.1
    span, fall = (values[late] - values[late, None] for values in (cells.log_time, -cells.log_flux))
    is_drop = (span > 0) & (fall > np.maximum(0.8 * _LEAST_FALL_DEX, DROP_ALPHA * span))
    # Over the stretch before the drop, the curve must have been shallow.
    earlier = np.interp(cells.log_time[late] - _SHORTEST_DEX, cells.log_time, cells.log_flux)
    return bool(np.any(is_drop.any(axis=1) & (earlier - cells.log_flux[late] < 1.5 * PLATEAU_ALPHA * _SHORTEST_DEX)))


def find_internal(cells: Cells) -> InternalPlateau | None:
    """The last flat stretch that ends in a drop. A flare differs in that it rises first."""
    segments = fit_segments(cells) if _may_drop(cells) else []
    for k in reversed(range(1, len(segments))):
        drop, first = segments[k], k
        if drop.start < EARLIEST_DROP or drop.alpha - drop.alpha_err < DROP_ALPHA:
            continue
        while first and _STEEPEST_RISE < segments[first - 1].alpha < PLATEAU_ALPHA:
            first -= 1
        start = segments[first].start
        has_risen = first > 0 and segments[first - 1].alpha < 0 and drop.start - start < 2 * _SHORTEST_DEX
        n_cells = np.count_nonzero((cells.log_time >= start) & (cells.log_time <= drop.start))
        is_seen = drop.start - start >= _SHORTEST_DEX and n_cells >= _LEAST_CELLS
        is_seen = is_seen and np.count_nonzero(cells.log_time > drop.start + 0.05) >= _LEAST_CELLS_AFTER
        if is_seen and not has_risen and drop.alpha * drop.length_dex >= _LEAST_FALL_DEX:
            return InternalPlateau(start, drop.start, drop.end)
    return None
