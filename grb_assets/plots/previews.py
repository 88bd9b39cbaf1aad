"""Small PNG files of light curves, for Dagster and the report.

A catalogue needs thousands, and laying out axes costs far more than drawing on them. So all previews share one
figure, and its ticks, labels and legends are each drawn once and then copied as pixels.
"""

from collections.abc import Callable, Sequence
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import get_data_path
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from matplotlib.transforms import Bbox
from PIL import Image, ImageDraw, ImageFont

from grb_assets.curves.forecasting.forecast import Forecast
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau.fit import PlateauFit
from grb_assets.plots import forecasts, light_curves, style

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
    return _canvas().render(
        curve, light_curves.title(curve, fits), lambda axes: light_curves.draw_models(axes, filled, fits)
    )


def forecast_preview(curve: LightCurve, made: Sequence[Forecast]) -> bytes:
    """One curve with its forecasts, which are in order of time."""
    return _canvas().render(
        curve, light_curves.title(curve, ()), lambda axes: forecasts.draw(axes, made), forecasts.reach(made)
    )


class _Canvas:
    def __init__(self) -> None:
        self.figure = Figure(figsize=(6.6, 4.5), dpi=90)
        self.canvas = FigureCanvasAgg(self.figure)
        self.axes = self.figure.add_axes((_LEFT, _BOTTOM, _RIGHT - _LEFT, _TOP - _BOTTOM))
        light_curves.log_axes(self.axes)
        for axis, place in ((self.axes.xaxis, (0.5, -0.085)), (self.axes.yaxis, (-0.105, 0.5))):
            axis.set_minor_locator(NullLocator())
            axis.set_label_coords(*place)
        for artist in (self.figure.patch, *self.axes.spines.values()):
            self.figure.draw_artist(artist)
        self.frame = self.canvas.copy_from_bbox(self.figure.bbox)
        self.font = ImageFont.truetype(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 13)
        self.palette = _palette()
        self.strips: dict[tuple[Any, ...], Any] = {}
        self.curve_key: tuple[Any, ...] = ()
        self.with_points: Any = None
        self.points: list[Artist] = []

    def render(
        self, curve: LightCurve, title: str, draw: Callable[[Axes], None], reach: tuple[float, ...] = ()
    ) -> bytes:
        self._hold(curve, reach)
        for artist in self._content():
            if artist not in self.points:
                artist.remove()
        draw(self.axes)
        labels = [str(artist.get_label()) for artist in self._content() if not str(artist.get_label()).startswith("_")]
        for region in (self.with_points, self._strip("legend", *labels)):
            self.canvas.restore_region(region)
        for artist in self._content():
            if artist not in self.points:
                self.figure.draw_artist(artist)

        image, sink = Image.fromarray(np.asarray(self.canvas.buffer_rgba())).convert("RGB"), BytesIO()
        ImageDraw.Draw(image).text((0.55 * image.width, 0.045 * image.height), title, "black", self.font, "mm")
        image.quantize(palette=self.palette, dither=Image.Dither.NONE).save(sink, "png", compress_level=2)
        return sink.getvalue()

    def _content(self) -> list[Artist]:
        return sorted([*self.axes.collections, *self.axes.patches, *self.axes.lines], key=Artist.get_zorder)

    def _hold(self, curve: LightCurve, reach: tuple[float, ...]) -> None:
        """Draw a curve's axes and points, unless they are those of the last preview."""
        key = reach + tuple(
            value.tobytes() if isinstance(value, np.ndarray) else value for value in vars(curve).values()
        )
        if key == self.curve_key:
            return
        self.curve_key = ()
        for artist in self._content():
            artist.remove()
        light_curves.draw_points(self.axes, curve, reach)
        self.points = self._content()
        y_strip = self._strip("y", self.axes.get_ylim(), self.axes.get_ylabel())
        for region in (self.frame, y_strip, self._strip("x", self.axes.get_xlim())):
            self.canvas.restore_region(region)
        for artist in self.points:
            self.figure.draw_artist(artist)
        self.with_points, self.curve_key = self.canvas.copy_from_bbox(self.figure.bbox), key

    def _strip(self, part: str, *content: Any) -> Any:
        """The pixels of one margin, which depend only on `content`."""
        if (part, *content) not in self.strips:
            self.canvas.restore_region(self.frame)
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


def _palette() -> Image.Image:
    """Each colour, blended towards white and towards black. A fixed palette is far quicker than finding one."""
    greys = np.linspace(0, 1, 64)[:, None] * np.ones(3)
    colours = np.array([to_rgb(colour) for colour in style.SERIES[:6]])[:, None]
    tints = 1 - (1 - colours) * np.linspace(0.05, 1, 20)[:, None]
    shades = colours * np.linspace(0.1, 0.9, 9)[:, None]
    image = Image.new("P", (1, 1))
    image.putpalette((255 * np.vstack([greys, *tints, *shades])).round().astype(np.uint8).tobytes())
    return image


@cache
def _canvas() -> _Canvas:
    return _Canvas()
