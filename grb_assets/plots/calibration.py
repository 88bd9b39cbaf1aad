"""Figures of a calibration's distances and chains. Tables come as columns by name."""

import warnings
from typing import Any

import numpy as np
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from grb_assets.cosmology.background import log_distance_cm
from grb_assets.cosmology.distances import Distances
from grb_assets.digits import rounded
from grb_assets.plots import style
from grb_assets.plots.charts import SERIES, Colour

Columns = dict[str, Any]
LABELS = {
    "a": "$a$", "b": "$b$", "c0": "$C_0$", "k": "$k$", "sigma_int": r"$\sigma_\mathrm{int}$",
    "omega_m": r"$\Omega_m$", "w": "$w$",
}  # fmt: skip
_MOST_PIXELS = 500


def distances(curve: Distances, bursts: Distances, supernovae: Columns, z_max: float) -> Figure:
    """Fig. 2 of Mukherjee et al. (2024), with a panel of residuals, since the band is thinner than the line."""
    figure = style.new_figure(1.6, 0.9)
    blue, orange, grey, ink = map(style.colour, (Colour.BLUE, Colour.ORANGE, Colour.GREY, Colour.INK))
    panels = figure.subplot_mosaic(
        [["curve", "matrix"], ["residual", "matrix"]], height_ratios=[2, 1], width_ratios=[1.2, 1]
    )
    for name in ("curve", "residual"):
        axes, middle, points = style.with_ticks(panels[name]), curve.log_dl_cm, supernovae["log_dl_cm"]
        if name == "residual":
            middle, points = middle - log_distance_cm(curve.z), points - log_distance_cm(supernovae["z"])
        axes.plot(supernovae["z"], points, ".", color=grey, ms=2, alpha=0.5, label="Pantheon+", rasterized=True)
        axes.plot(curve.z, middle, color=blue, lw=1.2, label="Reconstruction")
        axes.fill_between(
            curve.z,
            middle - curve.log_dl_err,
            middle + curve.log_dl_err,
            color=blue,
            alpha=0.3,
            lw=0,
            label=r"68$\%$",
            zorder=3,
        )
        axes.axvspan(z_max, curve.z.max(), color=orange, alpha=0.12, lw=0, label="Extrapolated")
        axes.set_xlim(0, curve.z.max())
    panels["curve"].plot(bursts.z, bursts.log_dl_cm, "|", color=ink, label="Bursts' redshifts")
    panels["curve"].set(ylabel=r"$\log\,(D_L\ /\ \mathrm{cm})$", xticklabels=[])
    style.legend(panels["curve"])
    panels["residual"].axhline(0, color=ink, lw=0.5)
    panels["residual"].set(xlabel="Redshift", ylabel=r"Less $\Lambda$CDM (70, 0.3)", ylim=(-0.12, 0.12))

    order, axes = np.argsort(bursts.z)[:: 1 + len(bursts.z) // _MOST_PIXELS], panels["matrix"]
    image = axes.imshow(
        bursts.covariance[order][:, order],
        origin="lower",
        cmap="cividis",
        norm="asinh" if bursts.covariance.any() else None,
    )
    if bursts.covariance.any():
        image.norm.linear_width = np.median(np.diag(bursts.covariance)) / 10  # type: ignore[attr-defined]
    ticks = np.linspace(0, len(order) - 1, 6).round().astype(int)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ticks, [f"{z:.1f}" for z in bursts.z[order][ticks]])
        axis.set_label_text("Bursts, in order of redshift")
    marks = np.unique(np.diag(bursts.covariance).max() * np.array([0, 0.1, 1]))
    figure.colorbar(image, label=r"Covariance of $\log D_L$", shrink=0.85, ticks=marks, format="%.2g")
    return figure


def corner_plot(chain: Columns, summary: list[dict[str, Any]]) -> Figure:
    """The 68% and 95% contours of a chain, under the medians and errors of its rows in the summary table."""
    with warnings.catch_warnings(
        action="ignore", category=FutureWarning
    ):  # ArviZ, which corner tries, announces its plans.
        import corner

    names = [row["parameter"] for row in summary]
    figure = Figure(figsize=(max(0.27 * len(names) + 0.09, 0.57) * style.setting("figure.figsize")[0],) * 2)
    figure.subplots(len(names), len(names))
    unit = summary[0].get("sigma_unit", "log L_X").removeprefix("log ")
    labels = [rf"{LABELS[name]} in $\log {unit}$" if name == "sigma_int" else LABELS[name] for name in names]
    draws = np.column_stack([chain[name].ravel() for name in names])
    # The margin keeps the smoothing from piling up at the edges.
    ranges = np.column_stack([draws.min(axis=0) - draws.std(axis=0), draws.max(axis=0) + draws.std(axis=0)])
    corner.corner(
        draws, bins=32, range=ranges, labels=labels, fig=figure,
        color=to_hex(style.colour(Colour.BLUE)), levels=(0.68, 0.95), smooth=1,
        plot_datapoints=False, plot_density=False, fill_contours=True, max_n_ticks=4, quiet=True,
    )  # fmt: skip
    for axes, row in zip(figure.axes[:: len(names) + 1], summary, strict=True):
        digits = rounded(row["median"], row["sd"])
        value = r" \pm ".join([digits.value, *digits.errors])
        value = rf"({value}) \times 10^{{{digits.exponent}}}" if digits.exponent else value
        axes.set_title(f"{LABELS[row['parameter']]} $= {value}$", fontsize="medium")
    figure.subplots_adjust(left=0.11, bottom=0.11, top=0.91)
    return figure


def grid(summary: list[dict[str, Any]]) -> Figure:
    """The paper's study at a glance: each parameter's 68% interval against the prior."""
    priors = list(dict.fromkeys((row["prior"], row["prior_width"]) for row in summary))
    series = list(dict.fromkeys((row["likelihood"], row["burst_errors"]) for row in summary))
    figure = style.new_figure(1.6, 1.6)
    panels = figure.subplots(4, 2, sharex=True)
    for (parameter, dimensions), axes in zip(
        [(p, d) for p in ("a", "b", "c0", "sigma_int") for d in (3, 2)], panels.flat, strict=True
    ):
        for k, (likelihood, errors) in enumerate(series):
            wanted = parameter, dimensions, likelihood, errors
            rows = [
                r for r in summary if (r["parameter"], r["dimensions"], r["likelihood"], r["burst_errors"]) == wanted
            ]
            x = [priors.index((row["prior"], row["prior_width"])) + 0.17 * (k - 1.5) for row in rows]
            median, low, high = (np.array([row[name] for row in rows]) for name in ("median", "q16", "q84"))
            space = "L_X" if likelihood == "luminosity" else "D_L"
            label = rf"In $\log {space}$, bursts {'as nuisance parameters' if errors else 'fixed'}"
            axes.errorbar(
                x,
                median,
                [median - low, high - median],
                fmt="os^v"[k],
                color=style.colour(SERIES[k]),
                ms=3.5,
                lw=1,
                label=label,
            )
        unit = "\n(in each likelihood's unit)" if parameter == "sigma_int" else ""
        axes.set_ylabel(f"{LABELS[parameter]}, {dimensions}D{unit}")
        axes.set_xticks(
            range(len(priors)), [f"{p} {w}$\\sigma$" if w else p for p, w in priors], rotation=60, ha="right"
        )
    panels[1, 1].clear()
    panels[1, 1].set_axis_off()
    panels[1, 1].legend(*panels[0, 0].get_legend_handles_labels(), loc="center", frameon=False)
    panels[3, 0].set_xticks(
        range(len(priors)), [f"{p} {w}$\\sigma$" if w else p for p, w in priors], rotation=60, ha="right"
    )
    figure.supxlabel("Prior")
    return figure
