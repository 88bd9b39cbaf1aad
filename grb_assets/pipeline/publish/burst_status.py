"""`burst_status`: how each burst's last run ended. The checks across all bursts sit here."""

from collections import Counter
from typing import Any

from grb_assets.pipeline.bursts.burst_physics import BURST_PHYSICS
from grb_assets.pipeline.bursts.forecasts import FORECASTS
from grb_assets.pipeline.bursts.plateau_fits import PLATEAU_FITS
from grb_assets.pipeline.bursts.raw_light_curves import RAW_LIGHT_CURVES
from grb_assets.pipeline.bursts.reconstruction import RECONSTRUCTED_CURVES
from grb_assets.pipeline.bursts.uncertainty_tables import UNCERTAINTY_TABLES
from grb_assets.pipeline.engine.asset import Asset, Check
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.scope import Scope

WHOLE_LAKE = Scope(name="lake", folder="shared/burst_status", op="burst_status")


def _shows(inputs: Inputs) -> dict[str, Any]:
    records = [record for record in inputs.records(RAW_LIGHT_CURVES).values() if record.status]
    counts = Counter(record.status for record in records)
    shown: dict[str, Any] = {
        "rows": len(records),
        "ok": counts["ok"],
        "skipped": counts["skipped"],
        "failed": counts["failed"],
    }
    for status in ("skipped", "failed"):
        if counts[status]:
            shown[f"{status} bursts"] = [{"grb": r.name, "reason": r.reason} for r in records if r.status == status]
    return shown


BURST_STATUS = Asset(
    name="burst_status",
    group="lake",
    scope=WHOLE_LAKE,
    reads=(RAW_LIGHT_CURVES, PLATEAU_FITS, BURST_PHYSICS, RECONSTRUCTED_CURVES, UNCERTAINTY_TABLES, FORECASTS),
    shows=_shows,
    checks=(
        Check(
            "no_burst_failed",
            "No burst's last run failed.",
            "SELECT grb || ': ' || reason FROM burst_status WHERE status = 'failed' ORDER BY 1",
            is_error=True,
        ),
        Check(
            "no_burst_is_stale",
            "Every burst's results follow from its curve, its settings and this release.",
            """SELECT format('{}: {}', partition, min(reason)) FROM asset_status
               SEMI JOIN burst_status ON partition = grb WHERE state = 'stale' GROUP BY partition ORDER BY 1""",
        ),
        Check(
            "reconstructions_are_finite",
            "Every reconstructed row has a finite flux and band.",
            """SELECT DISTINCT grb || ', ' || method FROM reconstructed_curves
               WHERE NOT coalesce(isfinite(log_flux) AND isfinite(log_flux_err), false) ORDER BY 1""",
            is_error=True,
        ),
        Check(
            "one_flux_scale",
            "All X-ray fluxes are on one scale, so that their plateaus can be compared.",
            """SELECT format('{} bursts are on the scale {}', count(DISTINCT grb), flux_scale) FROM raw_light_curves
               WHERE quantity = 'flux' GROUP BY flux_scale QUALIFY count(*) OVER () > 1 ORDER BY 1""",
        ),
        Check(
            "plateau_fits_are_good",
            "No Willingale fit has a reduced chi-square over 5.",
            """SELECT format('{} has a reduced chi-square of {:.1f}', grb, chi2 / dof) FROM plateau_fits
               WHERE model = 'willingale' AND chi2 > 5 * dof ORDER BY chi2 / dof DESC""",
        ),
    ),
)
