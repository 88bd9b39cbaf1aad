"""Charts as paths and places for `chart.html`. Shapes stretch with the page, while text and dots keep their size."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.plots.charts import Chart, Mark, Panel, power_of_ten

SIDE = 2000
"""A panel's width and height in its own units."""
_MOST_LABELS = 8


class Shape(NamedTuple):
    """A mark, as a path, or as the places of its symbols in percent from the left and the top."""

    mark: Mark
    path: str = ""
    places: tuple[tuple[float, float], ...] = ()


@dataclass(frozen=True)
class Drawn:
    """A panel. Ticks are labels by their place in percent from the left or the top."""

    label: str
    shapes: list[Shape]
    x_ticks: dict[float, str]
    y_ticks: dict[float, str]


def drawn(chart: Chart) -> list[Drawn]:
    """The main panel, and then any residuals."""
    return [_panel(panel, chart.time_limits) for panel in (chart.main, chart.residuals) if panel]


def _panel(panel: Panel, time_limits: tuple[float, float]) -> Drawn:
    def down(values: Floats) -> Floats:
        return _shares(values, panel.limits[::-1], is_log=panel.is_log)

    shapes = []
    for mark in panel.marks:
        shapes.append(_shape(mark, _shares(mark.x, time_limits), None if mark.y is None else down(mark.y)))
    if panel.is_log:
        y_ticks = _decades(panel.limits[::-1])
    else:
        step = float(f"{0.6 * panel.limits[1]:.1g}")
        values = np.array([-step, 0, step])
        y_ticks = {100 * share: f"{value:g}" for share, value in zip(down(values).round(3), values, strict=True)}
    return Drawn(panel.label, shapes, _decades(time_limits), y_ticks)


def _shares(values: Floats, limits: tuple[float, ...], *, is_log: bool = True) -> Floats:
    with np.errstate(divide="ignore"):
        start, end = np.log10(limits) if is_log else limits
        return (((np.log10(values) if is_log else values) - start) / (end - start)).clip(-10, 10)


def _decades(limits: tuple[float, ...]) -> dict[float, str]:
    start, end = np.log10(limits)
    exponents = range(math.ceil(min(start, end) - 1e-9), math.floor(max(start, end) + 1e-9) + 1)
    shown = exponents[:: 1 + (len(exponents) - 1) // _MOST_LABELS]
    return {round(100 * (each - start) / (end - start), 2): power_of_ten(each) for each in shown}


def _shape(mark: Mark, x: Floats, y: Floats | None) -> Shape:
    if y is None:
        form = "M{0} 0V{side}H{1}V0z" if mark.kind == "spans" else "M{0} 0V{side}"
        rows = np.rint(SIDE * x).astype(int).reshape(len(x), -1).tolist()
        return Shape(mark, "".join(form.format(*row, side=SIDE) for row in rows))
    if mark.kind in ("limits", "star"):
        return Shape(mark, places=tuple(zip((100 * x).round(2).tolist(), (100 * y).round(2).tolist(), strict=True)))
    if mark.kind == "band":
        x, y = np.r_[x, x[::-1]], np.r_[y[0], y[1, ::-1]]
    is_drawn = ~np.isnan(x + y)
    corners = np.rint(SIDE * np.column_stack([x, y])[is_drawn]).astype(int)
    is_start = np.r_[True, ~is_drawn[:-1]][is_drawn]
    forms = ["M%d %dh.1"] * len(corners) if mark.kind == "dots" else np.where(is_start, "M%d %d", " %d %d").tolist()
    return Shape(mark, "".join(forms) % tuple(corners.ravel().tolist()))
