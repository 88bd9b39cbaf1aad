"""The Dainotti plane, seen edge on, and the Hubble diagram that follows from it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from grb_assets.arrays import Floats, Strings
from grb_assets.cosmology.background import distance_modulus, log_distance_cm
from grb_assets.cosmology.distances import Distances
from grb_assets.cosmology.hubble import is_too_near_one
from grb_assets.cosmology.plane import Plane, furthest
from grb_assets.cosmology.sample import PlateauSample
from grb_assets.plots import style
from grb_assets.plots.calibration import Columns
from grb_assets.plots.charts import Colour

_GROUPS = ((True, "Calibrators", "o", Colour.BLUE), (False, "Beyond the anchor", "s", Colour.ORANGE))
_MOST_NAMES = 12
_NAME_SPACING, _NAME_OFFSET = 0.045, 0.07
"""Between two names, and from a name to its burst, as shares of the axes."""


def edge_on(sample: PlateauSample, found: Distances, medians: dict[str, float], given: Axes | None = None) -> Figure:
    """The default calibration, with the bursts that lie furthest from it named."""
    plane = Plane.of(tuple(medians), np.array([list(medians.values())]))
    log_lx = sample.log_luminosities(found.log_dl_cm)[0]
    predicted = log_lx - plane.residuals(sample, found.log_dl_cm)[0]
    y_err = np.hypot(sample.log_fx_err, sample.log_k_plateau_err)
    x_err = np.hypot(
        medians["a"] * sample.log_t_err, medians["b"] * np.hypot(sample.log_fpeak_err, sample.log_k_prompt_err)
    )

    axes, room = style.new_axes(given), 0.3 + 0.1 * np.ptp(predicted)
    ends, scatter = np.array([predicted.min() - room, predicted.max() + room]), medians["sigma_int"]
    grey = style.colour(Colour.GREY)
    axes.fill_between(ends, ends - scatter, ends + scatter, color=grey, alpha=0.3, lw=0, label="Intrinsic scatter")
    axes.plot(ends, ends, color=style.colour(Colour.INK), lw=1)
    for is_calibrator, label, marker, role in _GROUPS:
        if (rows := found.is_extrapolated != is_calibrator).any():
            axes.errorbar(predicted[rows], log_lx[rows], y_err[rows], x_err[rows], label=label, **_points(marker, role))
    formula = rf"$C_0 + a\,\log T^* + b\,\log L_\mathrm{{peak}}$, $a = {medians['a']:.2f}$, $b = {medians['b']:.2f}$"
    axes.set(xlabel=formula, ylabel=r"$\log\,(L_X\ /\ \mathrm{erg\ s^{-1}})$", xlim=tuple(ends))

    (sigmas,) = plane.residual_sigmas(sample, found)
    named = furthest(sigmas)[:_MOST_NAMES]
    for side in (1, -1):
        rows = named[side * sigmas[named] > 0]
        _name(axes, sample.grb[rows], np.column_stack([predicted[rows], log_lx[rows]]), side)
    style.legend(axes, is_alone=not given)
    return style.figure_of(axes)


def _points(marker: str, role: Colour) -> dict[str, Any]:
    colour = style.colour(role)
    return {"fmt": marker, "color": colour, "ecolor": to_rgba(colour, 0.35), "ms": 3.5, "lw": 0.7}


def _name(axes: Axes, names: Strings, places: Floats, side: int) -> None:
    """Bursts above the plane (`side` 1) are named to their upper left, and the others to their lower right."""
    axes.autoscale_view()
    shares, taken = axes.transLimits.transform(places), -np.inf
    for k in np.argsort(side * shares[:, 1]):
        taken = max(side * shares[k, 1] + _NAME_OFFSET / 2, taken + _NAME_SPACING)
        axes.annotate(
            str(names[k]).removeprefix("GRB"),
            tuple(places[k]),
            (shares[k, 0] - side * _NAME_OFFSET, side * taken),
            textcoords="axes fraction",
            ha="right" if side > 0 else "left",
            va="center",
            fontsize="x-small",
            parse_math=False,
            usetex=False,
            arrowprops={"arrowstyle": "-", "lw": 0.5, "color": style.colour(Colour.INK), "shrinkA": 1},
        )


def hubble_diagram(bursts: Columns, supernovae: Columns, b: float, b_err: float, given: Axes | None = None) -> Figure:
    """Distance moduli of supernovae and of every burst, with the bursts' means in bins of equal numbers."""
    axes, z = style.new_axes(given), np.geomspace(0.01, max(3, 1.2 * bursts["z"].max()), 200)
    ink, grey, red = map(style.colour, (Colour.INK, Colour.GREY, Colour.RED))
    of_supernovae, modulus = distance_modulus(supernovae["log_dl_cm"]), bursts["distance_modulus"]
    axes.plot(supernovae["z"], of_supernovae, ".", color=grey, ms=2, label="Pantheon+", rasterized=True)
    axes.plot(z, distance_modulus(log_distance_cm(z)), color=ink, lw=1, label=r"Flat $\Lambda$CDM (70, 0.3)", zorder=4)
    for is_calibrator, label, marker, role in _GROUPS:
        if (rows := bursts["is_calibrator"] == is_calibrator).any():
            errors = [5 * bursts[f"log_dl_err_{side}"][rows] for side in ("lo", "hi")]
            axes.errorbar(bursts["z"][rows], modulus[rows], errors, label=label, **_points(marker, role))
    bins = np.array_split(np.argsort(bursts["z"]), np.clip(len(modulus) // 8, 1, 8))
    middle, mean, error = np.transpose(
        [
            (np.median(bursts["z"][rows]), modulus[rows].mean(), modulus[rows].std(ddof=1) / len(rows) ** 0.5)
            for rows in bins
        ]
    )
    axes.errorbar(middle, mean, error, fmt="D", color=red, mec="white", ms=7, label="Binned means", zorder=5)
    low, high = min(modulus.min(), of_supernovae.min()), max(modulus.max(), of_supernovae.max())
    axes.set(xscale="log", xlabel="Redshift", ylabel="Distance modulus (mag)")
    axes.set_ylim(low - 0.05 * (high - low), high + 0.05 * (high - low))
    if is_too_near_one(b, b_err):
        warning = rf"$b = {b:.2f} \pm {b_err:.2f}$ is too near 1 for these distances to mean anything"
        axes.set_title(warning, color=red, fontsize="small", wrap=True)
    style.legend(axes, is_alone=not given)
    return style.figure_of(axes)
