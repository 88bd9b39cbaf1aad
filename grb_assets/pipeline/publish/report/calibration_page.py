"""The page of the calibrations. Their figures were drawn when they were made."""

import math
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from grb_assets.cosmology.plane import OUTLIER_SIGMAS, furthest
from grb_assets.lake.database import Connection
from grb_assets.lake.store import Lake
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.survey import Survey
from grb_assets.pipeline.publish import sample_figures
from grb_assets.pipeline.publish.report import listing
from grb_assets.pipeline.publish.tables import rows, unfresh
from grb_assets.plots import site
from grb_assets.sources.names import identity

_MEMBERS = """
    SELECT grb, s.z, s.log_t_rest, log_lx, log_lpeak, residual_sigmas, is_calibrator
    FROM plateau_sample s LEFT JOIN plane_residuals USING (sample, grb) WHERE sample = $1 ORDER BY grb"""
_EXCLUSIONS = """
    SELECT reason, list(grb ORDER BY grb) FROM sample_exclusions WHERE sample = $1
    GROUP BY reason ORDER BY count(*) DESC, reason"""
_TESTS = "FROM calibration_tests WHERE sample = $1 ORDER BY is_warning DESC, rowid"


def write(lake: Lake, connection: Connection, folder: Path, burst_names: list[str]) -> None:
    """`burst_names` have pages to link to."""
    survey, samples = Survey(GRAPH, Environment(lake)), []
    behind, settings = unfresh(connection), listing.sample_settings(connection)
    for name in survey.keys(SAMPLES):
        paths = sample_figures.write(survey, name, folder / "calibration" / name, with_pdf=False, overwrite=True)
        about = {
            "unfresh": behind.get(name),
            "is_own_fits": settings.get(name, {}).get("is_own_fits"),
            "where": settings.get(name, {}).get("condition"),
            "figures": {path.stem: path.relative_to(folder).as_posix() for path in paths if path.suffix == ".png"},
        }
        samples.append(_results(connection, name) | about)
    pages = {identity(name): name for name in burst_names}
    site.write_page(
        folder,
        "calibration.html",
        "calibration",
        title="Calibration",
        samples=samples,
        page_of=lambda name: pages.get(identity(name)),
        outlier_sigmas=OUTLIER_SIGMAS,
    )


def _results(connection: Connection, sample: str) -> dict[str, Any]:
    analyses: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in rows(connection, "FROM posterior_summary WHERE sample = $1 ORDER BY parameter", sample):
        analyses[row["analysis"]][row["parameter"]] = row
    cosmologies: dict[tuple[str, str], dict[str, Any]] = defaultdict(dict)
    for row in rows(connection, "FROM cosmology_summary WHERE sample = $1 ORDER BY model, data DESC", sample):
        cosmologies[row["model"], row["data"]][row["parameter"]] = row
    members = rows(connection, _MEMBERS, sample)
    sigmas = np.array([row["residual_sigmas"] or 0 for row in members])
    return {
        "name": sample,
        "analyses": dict(analyses),
        "cosmologies": dict(cosmologies),
        "tests": rows(connection, _TESTS, sample),
        "members": members,
        "furthest": [members[row] for row in furthest(sigmas)],
        "n_outliers": np.count_nonzero(abs(sigmas) > OUTLIER_SIGMAS),
        "expected_outliers": len(members) * math.erfc(OUTLIER_SIGMAS / 2**0.5),
        "exclusions": dict(connection.execute(_EXCLUSIONS, [sample]).fetchall()),
    }
