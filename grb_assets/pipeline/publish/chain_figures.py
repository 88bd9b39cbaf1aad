"""Figures of the lake's chains that are drawn on request: any analysis, and all samples side by side."""

from typing import TYPE_CHECKING

from grb_assets.errors import InputError
from grb_assets.lake import products
from grb_assets.lake.database import Connection
from grb_assets.pipeline.publish.tables import rows

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUMMARY = """
    SELECT sample, parameter, median, sd, coalesce(sigma_unit, 'log L_X') AS sigma_unit
    FROM (FROM posterior_summary UNION ALL BY NAME SELECT *, model || '_' || data AS analysis FROM cosmology_summary)
    WHERE sample = coalesce($1, sample) AND analysis = $2"""


def corner(connection: Connection, sample: str | None, analysis: str) -> tuple[str, "Figure"]:
    """A file's stem, and the corner plot."""
    from grb_assets.plots import calibration as plots
    from grb_assets.plots.style import titled

    chain, summary = products.chain(connection, sample, analysis), rows(connection, _SUMMARY, sample, analysis)
    figure = titled(plots.corner_plot(chain, summary), f"Sample: {summary[0]['sample']}, analysis {analysis}")
    return f"corner_{summary[0]['sample']}_{analysis}", figure


def comparison(connection: Connection) -> "Figure":
    """Of the rows of `sample_comparison`."""
    from grb_assets.plots import samples

    if not (calibrated := rows(connection, "FROM sample_comparison")):
        raise InputError("the lake has no calibration to draw; run `grb calibrate` first")
    return samples.comparison(
        {
            f"{row['sample']} ({row['calibrators']})": products.chain(connection, row["sample"], "default")
            for row in calibrated
        }
    )
