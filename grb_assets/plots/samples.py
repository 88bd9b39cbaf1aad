"""Figures of what a sample keeps, and of samples side by side."""

from collections.abc import Mapping

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse

from grb_assets.arrays import Floats
from grb_assets.cosmology.selection import LOG_FA, LOG_FLUENCE_RANGE, LOG_TA
from grb_assets.plots import style
from grb_assets.plots.calibration import LABELS, Columns
from grb_assets.plots.charts import SERIES

_CONTOURS = {1.51: 0.35, 2.49: 0.12}
"""The opacity of the ellipses that hold 68% and 95% of a normal distribution, by their radius in sigma."""


def selection(chance: Floats, sample: Columns) -> Figure:
    """The measured selection function, where plateaus were injected, with the sample on it."""
    figure = style.figure_of(axes := style.new_axes())
    log_fluence = LOG_TA[:, None] + LOG_FA
    is_outside = (log_fluence < LOG_FLUENCE_RANGE[0]) | (log_fluence > LOG_FLUENCE_RANGE[1])
    image = axes.pcolormesh(
        LOG_TA, LOG_FA, np.ma.array(chance, mask=is_outside).T, cmap="cividis", vmin=0, vmax=1, rasterized=True
    )
    log_ta = sample["log_t_rest"] + np.log10(1 + sample["z"])
    axes.plot(log_ta, sample["log_fx"], "o", color="white", mec="black", mew=0.5, ms=4, label="The sample")
    axes.set(
        xlabel=r"$\log\,(T_a\ /\ \mathrm{s})$, observed", ylabel=r"$\log\,(F_a\ /\ \mathrm{erg\ cm^{-2}\ s^{-1}})$"
    )
    style.legend(axes)
    figure.colorbar(image, label="Chance that a plateau is kept")
    return figure


def comparison(chains: Mapping[str, Columns]) -> Figure:
    """Each sample's default posterior, as its 68% and 95% ellipses."""
    figure = style.new_figure(1.45, 0.85)
    colours = [style.colour(SERIES[k % len(SERIES)]) for k in range(len(chains))]
    for axes, pair in zip(figure.subplots(1, 2), (("a", "b"), ("a", "sigma_int")), strict=True):
        for chain, colour in zip(chains.values(), colours, strict=True):
            draws = np.array([chain[name].ravel() for name in pair])
            variances, directions = np.linalg.eigh(np.cov(draws))
            centre, angle = tuple(np.median(draws, axis=1)), np.degrees(np.arctan2(*directions[::-1, 0]))
            for radius, opacity in _CONTOURS.items():
                width, height = 2 * radius * np.sqrt(variances)
                axes.add_patch(
                    Ellipse(centre, width, height, angle=angle, facecolor=to_rgba(colour, opacity), edgecolor=colour)
                )
            axes.plot(*centre, "+", color=colour)
        style.with_ticks(axes).set(xlabel=LABELS[pair[0]], ylabel=LABELS[pair[1]])
    handles = [Line2D([], [], color=colour, lw=6) for colour in colours]
    title = "68 and 95 per cent of each posterior, approximated as normal"
    columns = min(len(chains), 5)
    legend = figure.legend(handles, list(chains), loc="outside upper center", ncols=columns, frameon=False, title=title)
    for text in legend.get_texts():
        text.set(parse_math=False, usetex=False)
    return figure
