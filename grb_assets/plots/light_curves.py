"""A light curve in the field's conventions."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator

from grb_assets.curves.light_curve import CGS_FLUX, LightCurve
from grb_assets.curves.plateau.fit import PlateauFit
from grb_assets.curves.reconstruction import Reconstruction
from grb_assets.plots import style

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MODEL_NAMES = {
    "willingale": "Willingale",
    "bpl": "Broken power law",
    "sbpl": "Smooth break",
    "magnetar": "Magnetar",
    "two-component": "Prompt + afterglow",
}
_LINES = {"willingale": "--", "bpl": ":", "sbpl": "-.", "magnetar": (0, (6, 1, 1, 1, 1, 1)), "two-component": "-"}
_UNITS = {CGS_FLUX: "erg cm⁻² s⁻¹", "ct / s": "counts s⁻¹"}


Filled = dict[str, Reconstruction]
"""Reconstructions by method. The first is drawn with its bands."""


def figure(curve: LightCurve, filled: Filled, fits: Sequence[PlateauFit] = ()) -> Figure:
    """One curve with its reconstructions and its fits."""
    return panels("", [(curve, filled, fits)])


def panels(heading: str, scenes: Sequence[tuple[LightCurve, Filled, Sequence[PlateauFit]]]) -> Figure:
    """Up to four curves, two to a row."""
    columns, rows = min(len(scenes), 2), -(-len(scenes) // 2)
    made = Figure(figsize=(6.6 * columns, 4.6 * rows), layout="constrained")
    for k, (curve, filled, fits) in enumerate(scenes):
        log_axes(axes := made.add_subplot(rows, columns, k + 1))
        axes.tick_params(which="both", direction="in", top=True, right=True)
        draw_points(axes, curve)
        draw_models(axes, filled, fits)
        axes.set_title(title(curve, fits), parse_math=False, fontsize=11)
        axes.legend(loc="lower left", fontsize=8, frameon=False)
    if heading:
        made.suptitle(heading, fontsize=14)
    return made


def log_axes(axes: Axes) -> None:
    """Make both axes logarithmic, with time along the bottom."""
    axes.set(xscale="log", yscale="log", autoscale_on=False, xlabel="Time since trigger (s)")
    for axis in (axes.xaxis, axes.yaxis):
        # Superscript characters, since mathtext would take most of a figure's time.
        axis.set_major_locator(LogLocator(numticks=9))
        axis.set_major_formatter(FuncFormatter(lambda v, _: "10" + str(round(np.log10(v))).translate(_SUPERSCRIPTS)))
        axis.set_minor_formatter(FuncFormatter(lambda *_: ""))


def title(curve: LightCurve, fits: Sequence[PlateauFit]) -> str:
    """The burst and its band, and the end of its plateau by the first model that has one."""
    name = (curve.name or "").replace("GRB", "GRB ", 1)
    if curve.band != "unknown":
        name = f"{name} ({curve.band.replace('keV', ' keV')})"
    for fit in fits:
        if fit.solution:
            log_ta = f"{fit.solution['log_ta']:.2f} ± {fit.solution.error('log_ta'):.2f}"
            described = "internal plateau" if fit.kind == "internal" else _MODEL_NAMES[fit.model]
            return f"{name}: log Tₐ = {log_ta}, {described}"
        if fit.intervals:
            return f"{name}: still flat at its end, log Tₐ > {fit.intervals['log_ta'][0]:.2f}"
    return f"{name}: no plateau fit" if fits else name


def draw_points(axes: Axes, curve: LightCurve, reach: Sequence[float] = ()) -> None:
    """The measured points, on axes that `log_axes` has prepared. They set the limits, with the point `reach`."""
    axes.set_xlim(_limits(np.r_[curve.time_s, reach[:1]], 0.1))
    axes.set_ylim(_limits(np.r_[curve.flux, reach[1:]], 0.3))
    quantity, unit = curve.quantity.replace("_", " ").capitalize(), _UNITS.get(curve.unit, curve.unit)
    axes.set_ylabel(f"{quantity} ({unit})" if unit else quantity, parse_math=False)
    _points(axes, curve)


def draw_models(axes: Axes, filled: Filled, fits: Sequence[PlateauFit]) -> None:
    """Reconstructions and fits, over the points."""
    first = next(iter(filled.values()), None)
    for colour, (method, each) in zip(style.SERIES, filled.items(), strict=False):
        for sigmas in (1.96, 1) if each is first else ():
            low, high = (10 ** (each.log_flux + sign * sigmas * each.log_flux_err) for sign in (-1, 1))
            axes.fill_between(each.time_s, low, high, color=colour, alpha=0.2, lw=0)
        label = f"{method} (68%, 95%)" if each is first else method
        axes.plot(each.time_s, 10**each.log_flux, color=colour, lw=1.1, label=label, zorder=3)
    if fits:
        _fits(axes, fits, first)


def _limits(values: np.ndarray, margin_dex: float) -> tuple[float, float]:
    """In half decades, and at least two decades apart, so that every axis has two labels."""
    low, high = np.log10([values.min(), values.max()])
    margin_dex = max(margin_dex, (2.05 - high + low) / 2)
    return 10 ** (np.floor(2 * (low - margin_dex)) / 2), 10 ** (np.ceil(2 * (high + margin_dex)) / 2)


def _points(axes: Axes, curve: LightCurve) -> None:
    time_s, flux, is_limit = curve.time_s, curve.flux, curve.is_upper_limit
    early_s, late_s = np.maximum(time_s - curve.time_err_lo, time_s / 100), time_s + curve.time_err_hi
    low, high = (
        np.where(is_limit, flux / 1.8, np.maximum(flux - curve.flux_err_lo, flux / 1e3)),
        flux + curve.flux_err_hi,
    )
    # A limit's arrow is its bar and a marker. All bars are one broken line, which draws far faster than errorbar.
    gap = np.full(len(flux), np.nan)
    bars_x = np.column_stack([early_s, late_s, gap, time_s, time_s, gap])
    bars_y = np.column_stack([flux, flux, gap, low, high, gap])
    axes.plot(bars_x.ravel(), bars_y.ravel(), color="#444444", lw=0.5)
    axes.plot(time_s[~is_limit], flux[~is_limit], ".", color="black", ms=2.5, label="Measured")
    if is_limit.any():
        axes.plot(time_s[is_limit], low[is_limit], "v", color="#444444", ms=4, label="Upper limit")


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
    for fit in {each.solution.model.name: each for each in reversed(fits) if each.solution}.values():
        if fit.solution and fit.selection:
            start = np.log10(axes.get_xlim()[0]) if fit.model == "two-component" else fit.selection.start
            log_time, log_ta = np.linspace(start, fit.selection.end, 200), fit.solution["log_ta"]
            flux, label = 10 ** fit.solution.log_flux(log_time), _MODEL_NAMES[fit.solution.model.name]
            axes.plot(
                10**log_time, flux, linestyle=_LINES[fit.solution.model.name], color=style.RED, label=label, zorder=4
            )
            if fit.model == "willingale":
                axes.plot(10**log_ta, 10 ** fit.solution["log_fa"], "*", color=style.RED, mec="white", ms=13, zorder=5)
