"""Figures of a calibration. Tables come as columns by name."""

import warnings
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from grb_assets.cosmology.background import distance_modulus, log_distance_cm
from grb_assets.cosmology.distances import Distances
from grb_assets.cosmology.hubble import is_too_near_one
from grb_assets.cosmology.plane import Plane
from grb_assets.cosmology.sample import PlateauSample
from grb_assets.plots import style

Columns = dict[str, Any]
LABELS = {
    "a": "$a$", "b": "$b$", "c0": "$C_0$", "k": "$k$", "sigma_int": r"$\sigma_\mathrm{int}$",
    "omega_m": r"$\Omega_m$", "w": "$w$",
}  # fmt: skip
_MOST_PIXELS = 500
_GROUPS = ((True, "Calibrators", "o", style.BLUE), (False, "Beyond the anchor", "s", style.ORANGE))


def titled(figure: Figure, title: str) -> Figure:
    """`figure`, with a title that is shown as it is typed."""
    figure.suptitle(title, fontsize=10, parse_math=False)
    return figure


def distances(curve: Distances, bursts: Distances, supernovae: Columns, z_max: float) -> Figure:
    """Fig. 2 of Mukherjee et al. (2024), with a panel of residuals, since the band is thinner than the line."""
    figure = Figure(figsize=(11, 4.8), layout="constrained")
    panels = figure.subplot_mosaic(
        [["curve", "matrix"], ["residual", "matrix"]], height_ratios=[2, 1], width_ratios=[1.2, 1]
    )
    for name in ("curve", "residual"):
        axes, middle, points = panels[name], curve.log_dl_cm, supernovae["log_dl_cm"]
        if name == "residual":
            middle, points = middle - log_distance_cm(curve.z), points - log_distance_cm(supernovae["z"])
        axes.plot(supernovae["z"], points, ".", color=style.GREY, ms=2, alpha=0.5, label="Pantheon+", rasterized=True)
        axes.plot(curve.z, middle, color=style.BLUE, lw=1.2, label="Reconstruction")
        axes.fill_between(
            curve.z,
            middle - curve.log_dl_err,
            middle + curve.log_dl_err,
            color=style.BLUE,
            alpha=0.3,
            lw=0,
            label="68%",
            zorder=3,
        )
        axes.axvspan(z_max, curve.z.max(), color=style.ORANGE, alpha=0.12, lw=0, label="Extrapolated")
        axes.set_xlim(0, curve.z.max())
    panels["curve"].plot(bursts.z, bursts.log_dl_cm, "|", color="black", label="Bursts' redshifts")
    panels["curve"].set(ylabel=r"$\log\,(D_L\ /\ \mathrm{cm})$", xticklabels=[])
    panels["curve"].legend(frameon=False, loc="lower right")
    panels["residual"].axhline(0, color="black", lw=0.5)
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
    figure = Figure(figsize=(max(1.9 * len(names) + 0.6, 4),) * 2)
    figure.subplots(len(names), len(names))
    unit = summary[0].get("sigma_unit", "log L_X").removeprefix("log ")
    labels = [rf"{LABELS[name]} in $\log {unit}$" if name == "sigma_int" else LABELS[name] for name in names]
    draws = np.column_stack([chain[name].ravel() for name in names])
    # The margin keeps the smoothing from piling up at the edges.
    ranges = np.column_stack([draws.min(axis=0) - draws.std(axis=0), draws.max(axis=0) + draws.std(axis=0)])
    corner.corner(
        draws, bins=32, range=ranges, labels=labels, fig=figure,
        color=style.BLUE, levels=(0.68, 0.95), smooth=1,
        plot_datapoints=False, plot_density=False, fill_contours=True, max_n_ticks=4, quiet=True,
    )  # fmt: skip
    for axes, row in zip(figure.axes[:: len(names) + 1], summary, strict=True):
        axes.set_title(f"{LABELS[row['parameter']]} = {row['median']:.3f} ± {row['sd']:.3f}", fontsize=10)
    figure.subplots_adjust(left=0.11, bottom=0.11, top=0.91)
    return figure


def plane_edge_on(sample: PlateauSample, found: Distances, medians: dict[str, float]) -> Figure:
    """The default calibration, seen along the plane."""
    plane = Plane.of(tuple(medians), np.array([list(medians.values())]))
    log_lx = sample.log_luminosities(found.log_dl_cm)[0]
    predicted = log_lx - plane.residuals(sample, found.log_dl_cm)[0]
    y_err = np.hypot(sample.log_fx_err, sample.log_k_plateau_err)
    x_err = np.sqrt(
        (medians["a"] * sample.log_t_err) ** 2
        + medians["b"] ** 2 * (sample.log_fpeak_err**2 + sample.log_k_prompt_err**2)
    )

    figure = Figure(figsize=(6, 5.2), layout="constrained")
    axes, ends = figure.add_subplot(), np.array([predicted.min() - 0.3, predicted.max() + 0.3])
    axes.fill_between(
        ends,
        ends - medians["sigma_int"],
        ends + medians["sigma_int"],
        color=style.GREY,
        alpha=0.2,
        lw=0,
        label="Intrinsic scatter",
    )
    axes.plot(ends, ends, color="black", lw=1)
    for is_calibrator, label, marker, colour in _GROUPS:
        if (rows := found.is_extrapolated != is_calibrator).any():
            axes.errorbar(
                predicted[rows], log_lx[rows], y_err[rows], x_err[rows], marker, color=colour, ms=4, lw=0.7, label=label
            )
    formula = (
        r"$C_0 + a\,\log T^* + b\,\log L_\mathrm{peak}$, with " + f"$a = {medians['a']:.2f}$, $b = {medians['b']:.2f}$"
    )
    axes.set(xlabel=formula, ylabel=r"$\log\,(L_X\ /\ \mathrm{erg\ s^{-1}})$", xlim=tuple(ends))
    axes.legend(frameon=False, loc="upper left")
    return figure


def hubble_diagram(bursts: Columns, supernovae: Columns, b: float, b_err: float) -> Figure:
    """Distance moduli of supernovae and of every burst, with the bursts' means in bins of equal numbers."""
    figure = Figure(figsize=(7.5, 5), layout="constrained")
    axes, z = figure.add_subplot(), np.geomspace(0.01, max(3, 1.2 * bursts["z"].max()), 200)
    of_supernovae, modulus = distance_modulus(supernovae["log_dl_cm"]), bursts["distance_modulus"]
    axes.plot(supernovae["z"], of_supernovae, ".", color=style.GREY, ms=2, label="Pantheon+", rasterized=True)
    axes.plot(
        z, distance_modulus(log_distance_cm(z)), color="black", lw=1, label=r"Flat $\Lambda$CDM (70, 0.3)", zorder=4
    )
    for is_calibrator, label, marker, colour in _GROUPS:
        if (rows := bursts["is_calibrator"] == is_calibrator).any():
            errors = [5 * bursts[f"log_dl_err_{side}"][rows] for side in ("lo", "hi")]
            look: dict[str, Any] = {"fmt": marker, "color": colour, "ecolor": (colour, 0.25), "ms": 3, "lw": 0.7}
            axes.errorbar(bursts["z"][rows], modulus[rows], errors, label=label, **look)
    bins = np.array_split(np.argsort(bursts["z"]), np.clip(len(modulus) // 8, 1, 8))
    middle, mean, error = np.transpose(
        [
            (np.median(bursts["z"][rows]), modulus[rows].mean(), modulus[rows].std(ddof=1) / len(rows) ** 0.5)
            for rows in bins
        ]
    )
    axes.errorbar(middle, mean, error, fmt="D", color=style.RED, mec="white", ms=7, label="Binned means", zorder=5)
    low, high = min(modulus.min(), of_supernovae.min()), max(modulus.max(), of_supernovae.max())
    axes.set(xscale="log", xlabel="Redshift", ylabel="Distance modulus (mag)")
    axes.set_ylim(low - 0.05 * (high - low), high + 0.05 * (high - low))
    if is_too_near_one(b, b_err):
        axes.set_title(
            f"b = {b:.2f} ± {b_err:.2f} is too near 1 for these distances to mean anything",
            color=style.RED,
            fontsize=10,
        )
    axes.legend(frameon=False, loc="upper left")
    return figure


def grid(summary: list[dict[str, Any]]) -> Figure:
    """The paper's study at a glance: each parameter's 68% interval against the prior."""
    priors = list(dict.fromkeys((row["prior"], row["prior_width"]) for row in summary))
    series = list(dict.fromkeys((row["likelihood"], row["burst_errors"]) for row in summary))
    figure = Figure(figsize=(11, 9), layout="constrained")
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
                color=style.SERIES[k],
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
