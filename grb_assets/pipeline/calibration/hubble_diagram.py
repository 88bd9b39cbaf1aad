"""`hubble_diagram`: each burst's distance, from the default calibration."""

from typing import TYPE_CHECKING, Any

import numpy as np

from grb_assets.arrays import generator
from grb_assets.cosmology import hubble
from grb_assets.cosmology.analyses import Analysis
from grb_assets.pipeline.calibration.distances import RECONSTRUCTED_DISTANCES, stored_distances
from grb_assets.pipeline.calibration.plateau_sample import PLATEAU_SAMPLE, stored_sample
from grb_assets.pipeline.calibration.posteriors import MAIN_CHAINS, MCMC_POSTERIORS, default_rows
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.calibration.supernovae import PANTHEON_PLUS
from grb_assets.pipeline.engine.asset import Asset, Read
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def _compute(inputs: Inputs, output: Output) -> None:
    sample, chains, default = stored_sample(inputs), inputs.table(MCMC_POSTERIORS), Analysis()
    draws = np.column_stack([chains[name][chains["analysis"] == default.name] for name in default.parameters])
    found = hubble.distances(sample, default.parameters, draws, generator(inputs.settings.seed, "hubble"))
    keys = {"sample": inputs.key, "grb": sample.grb, "z": sample.z}
    output.table(
        "hubble_diagram", [keys | vars(found) | {"is_calibrator": default.calibrators(stored_distances(inputs))}]
    )


def _shows(inputs: Inputs) -> dict[str, Any]:
    rows = inputs.table(HUBBLE_DIAGRAM)
    error_mag = 5 * (rows["log_dl_err_lo"] + rows["log_dl_err_hi"]) / 2
    return {"highest redshift": float(rows["z"].max()), "median error (mag)": round(float(np.median(error_mag)), 2)}


def draw(inputs: Inputs, axes: "Axes | None" = None) -> "Figure":
    """In `axes`, or in a new figure."""
    from grb_assets.plots import plane

    b = default_rows(inputs)["b"]
    return plane.hubble_diagram(inputs.table(HUBBLE_DIAGRAM), inputs.table(PANTHEON_PLUS), b["median"], b["sd"], axes)


def _draws(inputs: Inputs) -> dict[str, "Figure"]:
    from grb_assets.plots.style import titled

    return {"hubble_diagram": titled(draw(inputs), f"Sample: {inputs.key}")}


HUBBLE_DIAGRAM = Asset(
    name="hubble_diagram",
    group="calibration",
    scope=SAMPLES,
    reads=(
        PLATEAU_SAMPLE,
        RECONSTRUCTED_DISTANCES,
        MAIN_CHAINS,
        Read(PANTHEON_PLUS, is_followed=False),
    ),
    settings=("seed",),
    compute=_compute,
    shows=_shows,
    draws=_draws,
)
