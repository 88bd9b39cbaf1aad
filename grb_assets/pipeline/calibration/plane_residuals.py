"""`plane_residuals`: each burst's luminosities, and how far it lies from the default plane."""

from typing import Any

import numpy as np

from grb_assets.cosmology.analyses import Analysis
from grb_assets.cosmology.plane import OUTLIER_SIGMAS, Plane
from grb_assets.pipeline.calibration.distances import RECONSTRUCTED_DISTANCES, stored_distances
from grb_assets.pipeline.calibration.plateau_sample import PLATEAU_SAMPLE, stored_sample
from grb_assets.pipeline.calibration.posteriors import MAIN_CHAINS, default_rows
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.engine.asset import Asset
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output


def _compute(inputs: Inputs, output: Output) -> None:
    sample, distances, summary = stored_sample(inputs), stored_distances(inputs), default_rows(inputs)
    plane = Plane.of(tuple(summary), np.array([[row["median"] for row in summary.values()]]))
    log_lx, log_lpeak = sample.log_luminosities(distances.log_dl_cm)
    (residual,) = plane.residuals(sample, distances.log_dl_cm)
    columns = {
        "grb": sample.grb,
        "z": sample.z,
        "log_lx": log_lx,
        "log_lpeak": log_lpeak,
        "log_t_rest": sample.log_t_rest,
    }
    columns |= {"residual": residual, "residual_sigmas": plane.residual_sigmas(sample, distances)[0]}
    output.table(
        "plane_residuals", [columns | {"sample": inputs.key, "is_calibrator": Analysis().calibrators(distances)}]
    )


def _shows(inputs: Inputs) -> dict[str, Any]:
    far = [row["grb"] for row in inputs.rows(PLANE_RESIDUALS) if abs(row["residual_sigmas"]) > OUTLIER_SIGMAS]
    return {f"beyond {OUTLIER_SIGMAS} sigma": ", ".join(far) or "none"}


PLANE_RESIDUALS = Asset(
    name="plane_residuals",
    group="calibration",
    scope=SAMPLES,
    reads=(PLATEAU_SAMPLE, RECONSTRUCTED_DISTANCES, MAIN_CHAINS),
    compute=_compute,
    shows=_shows,
)
