"""A light curve in the field's conventions, with its reconstructions and fits."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.curves.light_curve import CGS_FLUX, LightCurve
from grb_assets.curves.plateau.fit import PlateauFit
from grb_assets.curves.plateau.window import Selection
from grb_assets.curves.reconstruction import Reconstruction
from grb_assets.plots.charts import Chart, Colour, Mark, Panel, broken, log_limits

MODEL_NAMES = {
    "willingale": "Willingale",
    "bpl": "Broken power law",
    "sbpl": "Smooth break",
    "magnetar": "Magnetar",
    "two-component": "Prompt + afterglow",
}
_MODEL_LINES: dict[str, tuple[Colour, tuple[float, ...]]] = {
    "willingale": (Colour.RED, ()),
    "bpl": (Colour.GREEN, (4, 2)),
    "sbpl": (Colour.PURPLE, (6, 2, 1, 2)),
    "magnetar": (Colour.ORANGE, (1, 1.5)),
    "two-component": (Colour.WINE, (8, 2)),
}
_METHOD_COLOURS = (Colour.BLUE, Colour.SKY, Colour.OLIVE, Colour.GREY)
_UNITS = {CGS_FLUX: "erg cm⁻² s⁻¹", "ct / s": "counts s⁻¹"}
_LEAST_RESIDUAL_DEX = 0.25
_ARROW = 1.8
"""A limit's arrow ends this many times below it."""

Filled = dict[str, Reconstruction]
"""Reconstructions by method. The first is drawn with its bands."""


def chart(curve: LightCurve, filled: Filled, fits: Sequence[PlateauFit] = ()) -> Chart:
    """The window and the residuals are those of the first fit."""
    selection = fits[0].selection if fits else None
    window = _window(selection) if selection else []
    # An internal plateau's Willingale row holds the broken power law, which is drawn once.
    solved = list({fit.solution.model.name: fit for fit in reversed(fits) if fit.solution}.values())[::-1]
    time_limits = log_limits(curve.time_s, 0.1)
    models = [_model(fit, time_limits) for fit in solved]
    marks = [*window, *reconstructions(filled), *points(curve, selection), *models]
    residuals = None
    if fits and (solution := fits[0].solution) and selection:
        end = 10 ** solution.values[:2]
        marks.append(Mark("star", end[:1], end[1:], _MODEL_LINES[solution.model.name][0], "End of the plateau"))
        residuals = _residuals(curve, fits[0], window, [_model(fit, time_limits, fits[0]) for fit in solved])
    main = Panel(marks, flux_label(curve), log_limits(curve.flux, 0.3))
    return Chart(title(curve), main, time_limits, _result(fits), residuals)


def spaced(name: str) -> str:
    """A burst or a band as papers write it: GRB 060418, 0.3-10 keV."""
    return (f"GRB {name[3:]}" if name.startswith("GRB") and name[3:4].isdigit() else name).replace("keV", " keV")


def title(curve: LightCurve) -> str:
    """The burst and its band."""
    return spaced(curve.name or "") + ("" if curve.band == "unknown" else f" ({spaced(curve.band)})")


def unit_label(unit: str) -> str:
    """A flux's unit, as it is printed."""
    return _UNITS.get(unit, unit)


def flux_label(curve: LightCurve) -> str:
    """The quantity, with its unit."""
    quantity = curve.quantity.replace("_", " ").capitalize()
    return f"{quantity} ({unit_label(curve.unit)})" if curve.unit else quantity


def points(curve: LightCurve, selection: Selection | None = None) -> list[Mark]:
    """The measurements. Those that `selection` leaves out are grey."""
    low = np.where(
        curve.is_upper_limit, curve.flux / _ARROW, np.maximum(curve.flux - curve.flux_err_lo, curve.flux / 1e3)
    )
    return _with_bars(curve, selection, curve.flux, low, curve.flux + curve.flux_err_hi)


def reconstructions(filled: Filled) -> list[Mark]:
    """A line for each method."""
    marks = []
    for k, (method, each) in enumerate(filled.items()):
        colour, dashes = _METHOD_COLOURS[k % len(_METHOD_COLOURS)], (2, 2) if k >= len(_METHOD_COLOURS) else ()
        for sigmas in () if k else (1.96, 1):
            sides = 10 ** (each.log_flux + np.outer([-sigmas, sigmas], each.log_flux_err))
            marks.append(Mark("band", each.time_s, sides, colour, weight=0.18))
        label = method if k else f"{method} (68%, 95%)"
        marks.append(Mark("line", each.time_s, 10**each.log_flux, colour, label, 0.7, dashes))
    return marks


def _with_bars(curve: LightCurve, selection: Selection | None, value: Floats, low: Floats, high: Floats) -> list[Mark]:
    time_s, is_limit = curve.time_s, curve.is_upper_limit
    early_s, late_s = np.maximum(time_s - curve.time_err_lo, time_s / 100), time_s + curve.time_err_hi
    is_cut = ~is_limit & ~selection.covers(np.log10(time_s)) if selection else np.zeros(len(time_s), bool)
    groups = (
        (Mark("dots", time_s, value, Colour.GREY, "Cut"), is_cut),
        (Mark("dots", time_s, value, Colour.INK, "Fitted" if selection else "Measured"), ~is_cut & ~is_limit),
        (Mark("limits", time_s, low, Colour.INK, "Upper limit"), is_limit),
    )
    marks = []
    for mark, rows in groups:
        if rows.any() and mark.y is not None:
            bars_x = np.r_[broken(early_s[rows], late_s[rows]), broken(time_s[rows], time_s[rows])]
            bars_y = np.r_[broken(value[rows], value[rows]), broken(low[rows], high[rows])]
            marks += [
                Mark("line", bars_x, bars_y, mark.colour, weight=0.35),
                replace(mark, x=mark.x[rows], y=mark.y[rows]),
            ]
    return marks


def _window(selection: Selection) -> list[Mark]:
    shaded = (("Flares, cut", Colour.ORANGE, selection.flares), ("Bumps, fitted", Colour.GREEN, selection.bumps))
    return [
        *(Mark("spans", 10 ** np.array(spans), None, colour, label, 0.15) for label, colour, spans in shaded if spans),
        Mark("edges", 10 ** np.array([selection.start, selection.end]), None, Colour.INK, "Window", 0.5, (2, 4)),
    ]


def _model(fit: PlateauFit, time_limits: tuple[float, float], less: PlateauFit | None = None) -> Mark:
    """A model's flux in its window, or how many dex it lies above the fit `less`."""
    assert fit.solution and fit.selection
    name = fit.solution.model.name
    start = np.log10(time_limits[0]) if name == "two-component" and not less else fit.selection.start
    log_time = np.linspace(start, fit.selection.end, 120)
    log_flux = fit.solution.log_flux(log_time)
    values = log_flux - less.solution.log_flux(log_time) if less and less.solution else 10**log_flux
    colour, dashes = _MODEL_LINES[name]
    return Mark("line", 10**log_time, values, colour, MODEL_NAMES[name], dashes=dashes)


def _residuals(curve: LightCurve, fit: PlateauFit, window: list[Mark], models: list[Mark]) -> Panel:
    assert fit.solution and fit.selection
    detected = curve.chosen(~curve.is_upper_limit)
    measured = detected.detections()
    miss = (measured.log_flux - fit.solution.log_flux(measured.log_time)).clip(-100, 100)
    fitted = abs(miss[fit.selection.covers(measured.log_time)])
    reach = float(1.25 * fitted.max(initial=_LEAST_RESIDUAL_DEX))
    marks = _with_bars(detected, fit.selection, miss, miss - measured.log_err, miss + measured.log_err)
    return Panel([*window, *marks, *models], "Residual (dex)", (-reach, reach), is_log=False)


def _result(fits: Sequence[PlateauFit]) -> str:
    """The end of the plateau, by the first model that has one."""
    for fit in fits:
        if fit.solution:
            log_ta = f"{fit.solution['log_ta']:.2f} ± {fit.solution.error('log_ta'):.2f}"
            return f"log Tₐ = {log_ta}, {'internal plateau' if fit.kind == 'internal' else MODEL_NAMES[fit.model]}"
        if fit.intervals:
            return f"still flat at its end, log Tₐ > {fit.intervals['log_ta'][0]:.2f}"
    return "no plateau fit" if fits else ""
