"""Small PNG files of light curves, for Dagster.

A catalogue needs thousands, and laying out axes costs far more than drawing on them. So all previews share one
figure, and its ticks, labels and legends are each drawn once and then copied as pixels.
"""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator
from matplotlib.transforms import Bbox
from PIL import Image, ImageDraw, ImageFont

from grb_assets.plots.charts import SERIES, Chart, power_of_ten
from grb_assets.plots.drawing import draw_marks

_LEFT, _BOTTOM, _RIGHT, _TOP = 0.125, 0.12, 0.98, 0.85
_LEGEND_TOP = 0.94
_STRIPS = {
    "x": (0.08, 0, 1, _BOTTOM),
    "y": (0, _BOTTOM - 0.02, _LEFT, _TOP + 0.02),
    "legend": (_LEFT, _TOP + 0.005, 1, _LEGEND_TOP),
}
"""Left, bottom, right and top, as shares of the figure."""


def preview(chart: Chart) -> bytes:
    """A chart's main panel. Its layout is fixed in pixels, so no matplotlibrc applies."""
    with _default_settings():
        return _canvas().render(chart)


class _Canvas:
    def __init__(self) -> None:
        self.figure = Figure(figsize=(6.6, 4.5), dpi=90)
        self.canvas = FigureCanvasAgg(self.figure)
        self.axes = self.figure.add_axes((_LEFT, _BOTTOM, _RIGHT - _LEFT, _TOP - _BOTTOM))
        self.axes.set(xscale="log", yscale="log", autoscale_on=False)
        for axis, place in ((self.axes.xaxis, (0.5, -0.085)), (self.axes.yaxis, (-0.105, 0.5))):
            axis.set_major_locator(LogLocator(numticks=9))
            axis.set_major_formatter(lambda value, _: power_of_ten(round(np.log10(value))))
            axis.set_minor_locator(NullLocator())
            axis.set_label_coords(*place)
        for artist in (self.figure.patch, *self.axes.spines.values()):
            self.figure.draw_artist(artist)
        self.frame = self.canvas.copy_from_bbox(self.figure.bbox)
        self.font = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 13)
        self.palette = _palette()
        self.content: list[Artist] = []
        self.strips: dict[tuple[Any, ...], Any] = {}

    def render(self, chart: Chart) -> bytes:
        for artist in self.content:
            artist.remove()
        self.axes.set_xlim(chart.time_limits)
        self.axes.set_ylim(chart.main.limits)
        self.axes.set_xlabel(chart.time_label)
        self.axes.set_ylabel(chart.main.label, parse_math=False)
        self.content = draw_marks(self.axes, chart.main.marks)
        margins = (
            self._strip("y", chart.main.limits, chart.main.label),
            self._strip("x", chart.time_limits, chart.time_label),
            self._strip("legend", *((mark.label, mark.colour) for mark in chart.main.marks)),
        )
        for region in (self.frame, *margins):
            self.canvas.restore_region(region)
        for artist in self.content:
            self.figure.draw_artist(artist)

        image, sink = Image.fromarray(np.asarray(self.canvas.buffer_rgba())).convert("RGB"), BytesIO()
        title = ": ".join(filter(None, (chart.title, chart.result)))
        ImageDraw.Draw(image).text((0.55 * image.width, 0.035 * image.height), title, "black", self.font, "mm")
        image.quantize(palette=self.palette, dither=Image.Dither.NONE).save(sink, "png", compress_level=2)
        return sink.getvalue()

    def _strip(self, part: str, *content: Any) -> Any:
        """The pixels of one margin, which depend only on `content`."""
        if (part, *content) not in self.strips:
            self.canvas.restore_region(self.frame)
            if part == "legend":
                place: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "borderaxespad": 0.2}
                spacing: dict[str, Any] = {"ncols": 6, "columnspacing": 0.8, "handletextpad": 0.3, "handlelength": 1.6}
                legend = self.axes.legend(fontsize=7, frameon=False, **place, **spacing)
                self.figure.draw_artist(legend)
                legend.remove()
            else:
                self.figure.draw_artist(self.axes.xaxis if part == "x" else self.axes.yaxis)
            box = Bbox.from_extents(*_STRIPS[part]).transformed(self.figure.transFigure)
            self.strips[part, *content] = self.canvas.copy_from_bbox(box)
        return self.strips[part, *content]


def _default_settings() -> AbstractContextManager[object]:
    """Plain dictionaries are compared, since rcParams' own look-ups would take a tenth of a preview's time."""
    own, defaults = dict.items(matplotlib.rcParams), dict(dict.items(matplotlib.rcParamsDefault))
    changed: Any = {key: defaults[key] for key, value in own if value != defaults[key] and key != "backend"}
    return matplotlib.rc_context(changed) if changed else nullcontext()


def _palette() -> Image.Image:
    """Each colour, blended towards white and towards black. A fixed palette is far quicker than finding one."""
    greys = np.linspace(0, 1, 64)[:, None] * np.ones(3)
    colours = np.array([to_rgb(colour.value) for colour in SERIES[:6]])[:, None]
    tints = 1 - (1 - colours) * np.linspace(0.05, 1, 20)[:, None]
    shades = colours * np.linspace(0.1, 0.9, 9)[:, None]
    image = Image.new("P", (1, 1))
    image.putpalette((255 * np.vstack([greys, *tints, *shades])).round().astype(np.uint8).tobytes())
    return image


@cache
def _canvas() -> _Canvas:
    return _Canvas()
