"""Charts as matplotlib figures."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec

from grb_assets.plots import style
from grb_assets.plots.charts import Chart, Mark, Panel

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


def draw_marks(axes: Axes, marks: Sequence[Mark]) -> None:
    """In their order."""
    for mark in marks:
        look: dict[str, Any] = {"color": style.colour(mark.colour), "label": mark.label or None, "zorder": 1}
        line = {"lw": mark.weight * mpl.rcParams["lines.linewidth"], "ls": (0, mark.dashes) if mark.dashes else "-"}
        if mark.kind == "spans":
            heights = axes.get_xaxis_transform()
            spans = [(start, end - start) for start, end in mark.x]
            axes.broken_barh(spans, (0, 1), transform=heights, alpha=mark.weight, lw=0, **look)
        elif mark.y is None:
            axes.vlines(mark.x, 0, 1, transform=axes.get_xaxis_transform(), **look, **line)
        elif mark.kind == "band":
            axes.fill_between(mark.x, *mark.y, alpha=mark.weight, lw=0, **look)
        elif mark.kind == "line":
            axes.plot(mark.x, mark.y, marker="", **look, **line)
        else:
            marker, size = _MARKERS[mark.kind]
            edge = {"mec": mpl.rcParams["axes.facecolor"], "mew": 0.6} if mark.kind == "star" else {}
            axes.plot(mark.x, mark.y, ls="", marker=marker, ms=size * mpl.rcParams["lines.markersize"], **look, **edge)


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
