"""Small PNG files of light curves, for Dagster and the report.

A catalogue needs thousands, and laying out axes costs far more than drawing on them. So all previews share one
figure, and its ticks, labels and legends are each drawn once and then copied as pixels.
"""

from collections.abc import Sequence
from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from matplotlib.transforms import Bbox
from PIL import Image

from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau.fit import PlateauFit
from grb_assets.plots import light_curves

_LEFT, _BOTTOM, _RIGHT, _TOP = 0.125, 0.12, 0.98, 0.86
_LEGEND_TOP = 0.925
_STRIPS = {
    "x": (0.08, 0, 1, _BOTTOM),
    "y": (0, _BOTTOM - 0.02, _LEFT, _TOP + 0.02),
    "legend": (_LEFT, _TOP + 0.005, 1, _LEGEND_TOP),
}
"""Left, bottom, right and top, as shares of the figure."""


def preview(curve: LightCurve, filled: light_curves.Filled, fits: Sequence[PlateauFit] = ()) -> bytes:
    """One curve with its reconstructions and its fits."""
    return _canvas().render(curve, filled, fits)


class _Canvas:
    def __init__(self) -> None:
        self.figure = Figure(figsize=(6.6, 4.5), dpi=90)
        self.canvas = FigureCanvasAgg(self.figure)
        self.canvas.draw()
        self.blank = self.canvas.copy_from_bbox(self.figure.bbox)
        self.axes = self.figure.add_axes((_LEFT, _BOTTOM, _RIGHT - _LEFT, _TOP - _BOTTOM))
        light_curves.log_axes(self.axes)
        for axis, place in ((self.axes.xaxis, (0.5, -0.085)), (self.axes.yaxis, (-0.105, 0.5))):
            axis.set_minor_locator(NullLocator())
            axis.set_label_coords(*place)
        self.title = self.figure.text(0.55, 0.945, "", ha="center", fontsize=10, parse_math=False)
        self.strips: dict[tuple[Any, ...], Any] = {}

    def render(self, curve: LightCurve, filled: light_curves.Filled, fits: Sequence[PlateauFit]) -> bytes:
        axes = self.axes
        for artist in [*axes.lines, *axes.collections, *axes.patches]:
            artist.remove()
        light_curves.draw(axes, curve, filled, fits)
        content = sorted([*axes.collections, *axes.patches, *axes.lines], key=Artist.get_zorder)
        labels = [str(artist.get_label()) for artist in content if not str(artist.get_label()).startswith("_")]
        strips = [self._strip("y", axes.get_ylim(), axes.get_ylabel()), self._strip("x", axes.get_xlim())]
        strips.append(self._strip("legend", *labels))

        self.canvas.restore_region(self.blank)
        for strip in strips:
            self.canvas.restore_region(strip)
        self.title.set_text(light_curves.title(curve, fits))
        for artist in [*content, *axes.spines.values(), self.title]:
            self.figure.draw_artist(artist)
        image, sink = Image.fromarray(np.asarray(self.canvas.buffer_rgba())).convert("RGB"), BytesIO()
        image.quantize(128, Image.Quantize.FASTOCTREE).save(sink, "png", compress_level=3)
        return sink.getvalue()

    def _strip(self, part: str, *content: Any) -> Any:
        """The pixels of one margin, which depend only on `content`."""
        if (part, *content) not in self.strips:
            self.canvas.restore_region(self.blank)
            if part == "legend":
                place: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "borderaxespad": 0.2}
                spacing: dict[str, Any] = {"ncols": 9, "columnspacing": 0.8, "handletextpad": 0.3, "handlelength": 1.6}
                legend = self.axes.legend(fontsize=7, frameon=False, **place, **spacing)
                self.figure.draw_artist(legend)
                legend.remove()
            else:
                self.figure.draw_artist(self.axes.xaxis if part == "x" else self.axes.yaxis)
            box = Bbox.from_extents(*_STRIPS[part]).transformed(self.figure.transFigure)
            self.strips[part, *content] = self.canvas.copy_from_bbox(box)
        return self.strips[part, *content]


@cache
def _canvas() -> _Canvas:
    return _Canvas()
