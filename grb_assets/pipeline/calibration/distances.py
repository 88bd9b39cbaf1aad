"""`reconstructed_distances` and `distance_covariance`: each network, at a sample's redshifts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from grb_assets.arrays import Ints
from grb_assets.cosmology.distances import Distances
from grb_assets.pipeline.calibration.plateau_sample import PLATEAU_SAMPLE, stored_sample
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.calibration.supernovae import DISTANCE_NETWORK, PANTHEON_PLUS, distances_at
from grb_assets.pipeline.engine.asset import Asset, Check, Read
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.settings import CalibrationSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PAIRS_AT_ONCE = 500_000


def _networks(latest: CalibrationSettings, asked: Sequence[CalibrationSettings]) -> list[CalibrationSettings]:
    """Every network that has been asked for, and the Gaussian process that cross-checks them."""
    has_gp = any(settings.network == "gp" for settings in asked)
    return [*asked, latest] if has_gp else [*asked, latest.model_copy(update={"network": "gp"}), latest]


def _compute(inputs: Inputs, output: Output) -> None:
    sample, keys = stored_sample(inputs), {"sample": inputs.key, "network": inputs.variant}
    found = distances_at(inputs, sample.z)
    columns = ("z", "log_dl_cm", "log_dl_err", "is_extrapolated", "supernova_err")
    output.table("reconstructed_distances", [keys | {"grb": sample.grb} | {c: getattr(found, c) for c in columns}])

    def pairs(rows: Ints) -> dict[str, Any]:
        names = {"grb_i": np.repeat(sample.grb[rows], len(sample)), "grb_j": np.tile(sample.grb, len(rows))}
        return keys | names | {"covariance": found.covariance[rows].ravel()}

    pieces = np.array_split(np.arange(len(sample)), 1 + len(sample) ** 2 // _PAIRS_AT_ONCE)
    output.large_table("distance_covariance", map(pairs, pieces))


def stored_distances(inputs: Inputs) -> Distances:
    """At the sample's redshifts, by the step's network."""
    rows, covariance = inputs.table(RECONSTRUCTED_DISTANCES), inputs.column(DISTANCE_COVARIANCE, "covariance")
    return Distances(rows["z"], rows["log_dl_cm"], covariance.reshape(len(rows["z"]), -1), rows["is_extrapolated"])


def _shows(inputs: Inputs) -> dict[str, Any]:
    rows = inputs.table(RECONSTRUCTED_DISTANCES)
    return {
        "beyond the anchor": int(rows["is_extrapolated"].sum()),
        "median error (dex)": round(float(np.median(rows["log_dl_err"])), 4),
    }


def _draws(inputs: Inputs) -> dict[str, "Figure"]:
    from grb_assets.plots import calibration as plots
    from grb_assets.plots.style import titled

    found, (network,) = stored_distances(inputs), inputs.rows(DISTANCE_NETWORK)
    curve = distances_at(inputs, np.geomspace(0.011, max(1.03 * found.z.max(), 2.5), 200))
    figure = plots.distances(curve, found, inputs.table(PANTHEON_PLUS), network["z_max"])
    return {
        "distances": titled(
            figure, f"Sample: {inputs.key}, network {inputs.variant} on {network['anchor'] or 'pantheon'}"
        )
    }


RECONSTRUCTED_DISTANCES = Asset(
    name="reconstructed_distances",
    group="distances",
    scope=SAMPLES,
    reads=(PLATEAU_SAMPLE, DISTANCE_NETWORK, Read(PANTHEON_PLUS, is_followed=False)),
    variant=lambda settings: settings.network,
    cases=_networks,
    compute=_compute,
    shows=_shows,
    draws=_draws,
    checks=(
        Check(
            "network_matches_gaussian_process",
            "Inside the anchor's redshifts, each network is within 2 sigma of the Gaussian process.",
            """SELECT format('{} differs from gp at z = {}', n.network, n.z)
               FROM reconstructed_distances n JOIN reconstructed_distances g USING (sample, grb)
               WHERE sample = $1 AND g.network = 'gp' AND n.network IN ('ensemble', 'paper') AND NOT n.is_extrapolated
               AND abs(n.log_dl_cm - g.log_dl_cm) > 2 * sqrt(n.log_dl_err ** 2 + g.log_dl_err ** 2) ORDER BY 1""",
        ),
    ),
)
DISTANCE_COVARIANCE = Asset(
    name="distance_covariance", group="distances", scope=SAMPLES, made_with=RECONSTRUCTED_DISTANCES
)
