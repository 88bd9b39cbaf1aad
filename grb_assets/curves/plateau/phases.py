"""A whole curve's segments, without its flares, and the phase of the canonical light curve that each one is."""

import math
from typing import Literal

import numpy as np

from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau import internal
from grb_assets.curves.plateau.cells import in_selection
from grb_assets.curves.plateau.segments import DROP_ALPHA, PLATEAU_ALPHA, Segment, fit_segments
from grb_assets.curves.plateau.window import Selection, Window, flares_of

Phase = Literal["prompt", "steep_decay", "rise", "plateau", "drop", "normal", "post_jet_break"]
_STEEP_ALPHA = 1.8
_STEEP_DECAY_BEGINS_BY = 3.7
"""A log time."""
_RISE_ALPHA = -0.5
_JET_ALPHA = 1.6
_JET_AFTER_PLATEAU_ALPHA = 2.0
"""A normal decay can be steeper than `_JET_ALPHA`, so it takes more where none has been seen before the break."""


def segments_of(curve: LightCurve, window: Window) -> list[tuple[Segment, Phase]]:
    """In order of time; none for fewer than three detections. Of `window`, only the flares count."""
    points, window = curve.detections(), Window(flares_s=window.flares_s)
    if len(points) < 3:
        return []
    flares = internal.adopt(curve, window, Selection(-np.inf, math.inf, flares_of(points, window)))[0].flares
    whole = Selection(-np.inf, math.inf, flares)
    if len(whole.apply(points)) < 3 or len(cells := in_selection(curve, whole)) < 2:
        return []
    segments = fit_segments(cells)
    return list(zip(segments, label(segments), strict=True))


def label(segments: list[Segment]) -> list[Phase]:
    """By the slopes and their order (Zhang et al. 2006)."""
    n_early = _early_segments(segments)
    phases: list[Phase] = ["steep_decay" if each.alpha > _STEEP_ALPHA else "prompt" for each in segments[:n_early]]
    for k, segment in enumerate(segments[n_early:], n_early):
        before, steepens = phases[-1] if phases else None, k > n_early and segment.alpha > segments[k - 1].alpha
        if segment.alpha < PLATEAU_ALPHA:
            phases.append("rise" if segment.alpha < _RISE_ALPHA else "plateau")
        elif before in ("plateau", "rise") and segment.alpha - segment.alpha_err > DROP_ALPHA:
            phases.append("drop")
        elif segment.alpha > (_JET_AFTER_PLATEAU_ALPHA if before == "plateau" else _JET_ALPHA) and (
            before == "post_jet_break" or (steepens and before != "rise")
        ):
            phases.append("post_jet_break")
        else:
            phases.append("normal")
    return phases


def _early_segments(segments: list[Segment]) -> int:
    """How many belong to the prompt emission and its steep decay, which ends in a flattening or is all there is."""
    count = 0
    for k, segment in enumerate(segments):
        if segment.start > _STEEP_DECAY_BEGINS_BY:
            break
        if segment.alpha > _STEEP_ALPHA:
            flattens = k + 1 < len(segments) and segments[k + 1].alpha < segment.alpha
            is_early = segment.start < internal.EARLIEST_DROP and (flattens or segment.alpha > DROP_ALPHA - 0.5)
            count = k + 1 if is_early or (flattens and count == k) else count
    return count
