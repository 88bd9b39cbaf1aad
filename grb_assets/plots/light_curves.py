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


def figure(
    curve: LightCurve, filled: dict[str, Reconstruction], fits: Sequence[PlateauFit] = (), *, legend: bool = True
) -> Figure:
    """One curve with its reconstructions, by method, and its fits."""
    made = Figure(figsize=(7, 4.6))
    made.subplots_adjust(0.12, 0.12, 0.98, 0.93)
    draw(made.add_subplot(), curve, filled, fits, legend=legend)
    return made


def draw(
    axes: Axes, curve: LightCurve, filled: dict[str, Reconstruction], fits: Sequence[PlateauFit], *, legend: bool
) -> None:
    """`figure`, on given axes."""
    _log_axes(axes)
    axes.tick_params(which="both", direction="in", top=True, right=True)
    _content(axes, curve, filled, fits)
    axes.set_title(_title(curve), parse_math=False)
    if legend:
        axes.legend(loc="lower left", fontsize=8, frameon=False)


def preview(curve: LightCurve, filled: Reconstruction, method: str) -> bytes:
    """A small PNG for Dagster. Making axes costs more than drawing on them, so all previews share one."""
    axes, canvas = _preview_axes()
    for artist in [*axes.lines, *axes.collections]:
        artist.remove()
    _content(axes, curve, {method: filled}, ())
    axes.set_title(f"{_title(curve)}: {method}, with its 68% and 95% bands", parse_math=False, fontsize=10, y=1)
    canvas.draw()
    image, sink = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"), BytesIO()
    image.quantize(64, Image.Quantize.FASTOCTREE).save(sink, "png", compress_level=3)
    return sink.getvalue()


@cache
def _preview_axes() -> tuple[Axes, FigureCanvasAgg]:
    small = Figure(figsize=(6, 3.8), dpi=90)
    axes = small.add_axes((0.135, 0.13, 0.845, 0.79))
    _log_axes(axes)
    for axis, place in ((axes.xaxis, (0.5, -0.1)), (axes.yaxis, (-0.115, 0.5))):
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


def _content(axes: Axes, curve: LightCurve, filled: dict[str, Reconstruction], fits: Sequence[PlateauFit]) -> None:
    axes.set(xlim=_limits(curve.time_s, 0.25), ylim=_limits(curve.flux, 0.5))
    unit = _UNITS.get(curve.unit, curve.unit)
    axes.set_ylabel(curve.quantity.replace("_", " ").capitalize() + f" ({unit})" * bool(unit), parse_math=False)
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
    for k, (start, end) in enumerate(fits[0].selection.flares if fits[0].selection else ()):
        axes.axvspan(10**start, 10**end, color=style.ORANGE, alpha=0.18, lw=0, label=None if k else "Flares")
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
