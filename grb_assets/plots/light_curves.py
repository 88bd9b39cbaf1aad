"""A light curve in the field's conventions."""

from collections.abc import Sequence
from functools import cache
from io import BytesIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from PIL import Image

from grb_assets.curves.light_curve import CGS_FLUX, LightCurve
from grb_assets.curves.plateau.fit import PlateauFit
from grb_assets.curves.reconstruction import Reconstruction
from grb_assets.plots import style

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_UNITS = {CGS_FLUX: "erg cm⁻² s⁻¹", "ct / s": "counts s⁻¹"}


Filled = dict[str, Reconstruction]
"""Reconstructions by method. The first is drawn with its bands."""


def figure(curve: LightCurve, filled: Filled, fits: Sequence[PlateauFit] = ()) -> Figure:
    """One curve with its reconstructions and its fits."""
    return panels("", [(curve, filled, fits)])


def panels(title: str, scenes: Sequence[tuple[LightCurve, Filled, Sequence[PlateauFit]]]) -> Figure:
    """Up to four curves, two to a row."""
    columns, rows = min(len(scenes), 2), -(-len(scenes) // 2)
    made = Figure(figsize=(6.6 * columns, 4.6 * rows), layout="constrained")
    for k, (curve, filled, fits) in enumerate(scenes):
        _log_axes(axes := made.add_subplot(rows, columns, k + 1))
        axes.tick_params(which="both", direction="in", top=True, right=True)
        _content(axes, curve, filled, fits)
        axes.legend(loc="lower left", fontsize=8, frameon=False)
    if title:
        made.suptitle(title, fontsize=14)
    return made


def preview(curve: LightCurve, filled: Filled, fits: Sequence[PlateauFit] = ()) -> bytes:
    """A small PNG, for Dagster and the report. Making axes costs more than drawing on them, so all share one."""
    axes, canvas = _preview_axes()
    for artist in [*axes.lines, *axes.collections, *axes.patches, *filter(None, [axes.get_legend()])]:
        artist.remove()
    _content(axes, curve, filled, fits)
    if fits:
        axes.legend(loc="lower left", fontsize=8, frameon=False)
    else:
        axes.title.set_text(
            f"{axes.get_title()}: {', '.join(filled)}, with 68% and 95% bands" if filled else axes.get_title()
        )
    canvas.draw()
    image, sink = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"), BytesIO()
    image.quantize(128, Image.Quantize.FASTOCTREE).save(sink, "png", compress_level=3)
    return sink.getvalue()


@cache
def _preview_axes() -> tuple[Axes, FigureCanvasAgg]:
    small = Figure(figsize=(6.6, 4.3), dpi=90)
    axes = small.add_axes((0.125, 0.12, 0.855, 0.81))
    _log_axes(axes)
    for axis, place in ((axes.xaxis, (0.5, -0.085)), (axes.yaxis, (-0.105, 0.5))):
        axis.set_minor_locator(NullLocator())
        axis.set_label_coords(*place)
    return axes, FigureCanvasAgg(small)


def _log_axes(axes: Axes) -> None:
    axes.set(xscale="log", yscale="log", autoscale_on=False, xlabel="Time since trigger (s)")
    for axis in (axes.xaxis, axes.yaxis):
        # Superscript characters, since mathtext would take most of a figure's time.
        axis.set_major_locator(LogLocator(numticks=9))
        axis.set_major_formatter(FuncFormatter(lambda v, _: "10" + str(round(np.log10(v))).translate(_SUPERSCRIPTS)))
        axis.set_minor_formatter(FuncFormatter(lambda *_: ""))


def _title(curve: LightCurve) -> str:
    name = (curve.name or "").replace("GRB", "GRB ", 1)
    return f"{name} ({curve.band.replace('keV', ' keV')})" if curve.band != "unknown" else name


def _content(axes: Axes, curve: LightCurve, filled: Filled, fits: Sequence[PlateauFit]) -> None:
    axes.set(xlim=_limits(curve.time_s, 0.25), ylim=_limits(curve.flux, 0.5))
    unit = _UNITS.get(curve.unit, curve.unit)
    axes.set_ylabel(curve.quantity.replace("_", " ").capitalize() + f" ({unit})" * bool(unit), parse_math=False)
    axes.set_title(_title(curve), parse_math=False, fontsize=11, y=1)
    _points(axes, curve)
    for k, (colour, (method, each)) in enumerate(zip(style.SERIES, filled.items(), strict=False)):
        for sigmas in (1.96, 1) if k == 0 else ():
            low, high = (10 ** (each.log_flux + sign * sigmas * each.log_flux_err) for sign in (-1, 1))
            axes.fill_between(each.time_s, low, high, color=colour, alpha=0.2, lw=0)
        axes.plot(
            each.time_s, 10**each.log_flux, color=colour, lw=1.1, label=method + " (68%, 95%)" * (k == 0), zorder=3
        )
    if fits:
        _fits(axes, fits, next(iter(filled.values()), None))


def _limits(values: np.ndarray, margin: float) -> tuple[float, float]:
    """At least two decades, so that every axis has two labels."""
    low, high = np.log10([values.min(), values.max()])
    margin = max(margin, (2.05 - high + low) / 2)
    return 10 ** (low - margin), 10 ** (high + margin)


def _points(axes: Axes, curve: LightCurve) -> None:
    t, f, gap = curve.time_s, curve.flux, np.full(len(curve.flux), np.nan)
    early, late = np.maximum(t - curve.time_err_lo, t / 100), t + curve.time_err_hi
    # A limit's arrow is its bar and a marker. All bars are one broken line, which draws far faster than errorbar.
    low = np.where(curve.is_upper_limit, f / 1.8, np.maximum(f - curve.flux_err_lo, f / 1e3))
    bars = np.c_[early, late, gap, t, t, gap].ravel(), np.c_[f, f, gap, low, f + curve.flux_err_hi, gap].ravel()
    axes.plot(*bars, color="#444444", lw=0.5)
    axes.plot(t[~curve.is_upper_limit], f[~curve.is_upper_limit], ".", color="black", ms=2.5, label="Measured")
    if curve.is_upper_limit.any():
        axes.plot(t[curve.is_upper_limit], low[curve.is_upper_limit], "v", color="#444444", ms=4, label="Upper limit")


def _fits(axes: Axes, fits: Sequence[PlateauFit], filled: Reconstruction | None) -> None:
    if filled is not None:
        strip = axes.get_xaxis_transform()
        axes.fill_between(
            filled.time_s, 0.98, 1, where=filled.in_gap.tolist(), transform=strip, color=style.GREY, lw=0, label="Gaps"
        )
    if selection := fits[0].selection:
        for label, colour, intervals in (
            ("Flares", style.ORANGE, selection.flares),
            ("Bumps", style.GREEN, selection.bumps),
        ):
            for k, (start, end) in enumerate(intervals):
                axes.axvspan(10**start, 10**end, color=colour, alpha=0.15, lw=0, label=None if k else label)
    for fit in fits:
        if fit.solution and fit.selection:
            log_time, log_ta = np.linspace(fit.selection.start, fit.selection.end, 200), fit.solution["log_ta"]
            name, dashes = ("Willingale", "--") if fit.model == "willingale" else ("Broken power law", ":")
            label = f"{name}: log Tₐ = {log_ta:.2f} ± {fit.solution.error('log_ta'):.2f}"
            axes.plot(
                10**log_time, 10 ** fit.solution.log_flux(log_time), dashes, color=style.RED, label=label, zorder=4
            )
            if fit.model == "willingale":
                axes.plot(10**log_ta, 10 ** fit.solution["log_fa"], "*", color=style.RED, mec="white", ms=13, zorder=5)
