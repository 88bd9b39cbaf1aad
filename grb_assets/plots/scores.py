"""The methods' scores on hidden stretches."""

from typing import Any

from matplotlib.figure import Figure

from grb_assets.plots import style
from grb_assets.plots.charts import Colour

_PANELS = {
    "median_excess": ("Median excess error (dex²)", None),
    "crps": ("CRPS (dex)", None),
    "cover_68": ("Inside the 68% band", 0.68),
    "cover_95": ("Inside the 95% band", 0.95),
}


def gap_benchmark(rows: list[dict[str, Any]]) -> Figure:
    """Rows of `gap_benchmark` as bars. Lower is better on the left; the dashed line is right on the right."""
    figure = Figure(figsize=(10, 1.4 + 0.35 * len(rows)), layout="constrained")
    for axes, (column, (label, ideal)) in zip(figure.subplots(1, 4, sharey=True), _PANELS.items(), strict=True):
        bars = axes.barh(
            [row["method"] for row in rows][::-1], [row[column] for row in rows][::-1], color=style.colour(Colour.SKY)
        )
        axes.bar_label(bars, fmt="{:.0%}" if ideal else "{:.4f}", label_type="center", fontsize=8)
        axes.set_xlabel(label)
        axes.locator_params(axis="x", nbins=4)
        if ideal:
            axes.axvline(ideal, color="black", ls="--", lw=1)
    figure.suptitle(f"{rows[0]['n_gaps']} stretches hidden from {rows[0]['n_bursts']} bursts" if rows else "No scores")
    return figure
