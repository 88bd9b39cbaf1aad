"""All definitions, for one lake."""

import dagster as dg

from grb_assets.defs import automation, bursts, calibration, checks, jobs, shared
from grb_assets.defs.resources import LakeResource

ASSETS = [
    shared.swift_catalogue,
    shared.population_bilstm,
    bursts.bursts,
    shared.gap_benchmark,
    shared.burst_status,
    calibration.calibration,
]


def definitions(lake: LakeResource) -> dg.Definitions:
    """Steps run in the run's own process: they spread their bursts over the cores themselves."""
    return dg.Definitions(
        assets=ASSETS,
        asset_checks=[checks.burst_checks],
        jobs=jobs.JOBS,
        sensors=[automation.new_bursts, automation.inbox, automation.lake_changes],
        schedules=[automation.changed_curves, automation.daily_catalogue],
        resources={"lake": lake},
        executor=dg.in_process_executor,
    )
