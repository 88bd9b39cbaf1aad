"""Charts as matplotlib figures."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from grb_assets.plots import style
from grb_assets.plots.charts import Chart, Mark, Panel, broken

_MARKERS = {"dots": (".", 0.55), "limits": ("v", 0.7), "star": ("*", 2.3)}
"""Each one's shape, and its size against the usual one."""
_MATH = {"Tₐ": "$T_a$", "±": r"$\pm$", "%": r"$\%$", ">": "$>$"}


def figure(chart: Chart, given: Sequence[Axes] = ()) -> Figure:
    """Draw in a new figure, or in `given` axes, of which a second takes the residuals."""
    axes = given or _stacked(chart, style.new_figure().add_gridspec()[0])
    _draw(chart, axes)
    style.legend(axes[0], is_alone=not given, title=_math(chart.result) or None)
    return style.figure_of(axes[0])


def panels(heading: str, charts: Sequence[Chart]) -> Figure:
    """Several charts, two to a row."""
    columns, rows = min(len(charts), 2), -(-len(charts) // 2)
    made = style.new_figure(0.9 * columns, 0.9 * rows)
    grid = made.add_gridspec(rows, columns)
    for k, chart in enumerate(charts):
        _draw(chart, axes := _stacked(chart, grid[k]))
        axes[0].set_title(_math(chart.result), loc="right", fontsize=style.setting("legend.fontsize"))
    style.legend(made.axes[0])
    return style.titled(made, heading)


def draw_marks(axes: Axes, marks: Sequence[Mark]) -> list[Artist]:
    """In their order. Artists are added directly, since `Axes.plot` takes longer to make one than to draw it."""
    made = [axes.add_artist(_artist(mark)) for mark in marks]
    for mark, artist in zip(marks, made, strict=True):
        if mark.y is None:
            artist.set_transform(axes.get_xaxis_transform())
    return made


def _artist(mark: Mark) -> Artist:
    look: dict[str, Any] = {"color": style.colour(mark.colour), "label": mark.label or "_", "zorder": 1}
    line: dict[str, Any] = {"lw": mark.weight * mpl.rcParams["lines.linewidth"], "marker": ""}
    line["ls"] = (0, mark.dashes) if mark.dashes else "-"
    if mark.kind == "spans":
        boxes = [[(start, 0), (end, 0), (end, 1), (start, 1)] for start, end in mark.x]
        return PolyCollection(boxes, alpha=mark.weight, lw=0, **look)
    if mark.y is None:
        return Line2D(broken(mark.x, mark.x), np.tile([0, 1, np.nan], len(mark.x)), **look, **line)
    if mark.kind == "band":
        outline = np.column_stack([np.r_[mark.x, mark.x[::-1]], np.r_[mark.y[0], mark.y[1, ::-1]]])
        return Polygon(outline, alpha=mark.weight, lw=0, **look)
    if mark.kind == "line":
        return Line2D(mark.x, mark.y, **look, **line)
    marker, size = _MARKERS[mark.kind]
    look |= {"mec": mpl.rcParams["axes.facecolor"], "mew": 0.6} if mark.kind == "star" else {}
    return Line2D(mark.x, mark.y, ls="", marker=marker, ms=size * mpl.rcParams["lines.markersize"], **look)


def _stacked(chart: Chart, place: SubplotSpec) -> list[Axes]:
    heights = [3.4, 1] if chart.residuals else [1]
    grid = place.subgridspec(len(heights), 1, height_ratios=heights, hspace=0)
    return [style.with_ticks(axes) for axes in grid.subplots(sharex=True, squeeze=False).flat]


def _draw(chart: Chart, axes: Sequence[Axes]) -> None:
    shown: list[Panel] = [chart.main, chart.residuals] if chart.residuals else [chart.main]
    for each, panel in zip(axes, shown, strict=False):
        each.set(xscale="log", yscale="log" if panel.is_log else "linear", xlim=chart.time_limits, ylim=panel.limits)
        each.set_ylabel(_math(panel.label))
        draw_marks(each, [replace(mark, label=_math(mark.label)) for mark in panel.marks])
    axes[min(len(axes), len(shown)) - 1].set_xlabel(chart.time_label)
    axes[0].set_title(chart.title, loc="left", fontsize=style.setting("axes.titlesize"), parse_math=False, usetex=False)


def _math(text: str) -> str:
    """Many fonts lack raised and lowered characters, and TeX stops at some signs."""
    text = re.sub("|".join(_MATH), lambda match: _MATH[match[0]], text.replace("$", r"\$"))
    return re.sub("⁻[¹²]", lambda match: f"$^{{-{unicodedata.digit(match[0][1])}}}$", text)
