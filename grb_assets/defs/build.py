"""All definitions, for one lake."""

from collections.abc import Sequence
from typing import Any

import dagster as dg

from grb_assets.defs import assets, automation, jobs
from grb_assets.defs.resources import LakeResource


def definitions(lake: LakeResource, only_jobs: Sequence[Any] | None = None) -> dg.Definitions:
    """Ops run in the run's own process: they spread their bursts over the cores themselves.

    A command names its one job, since resolving every job and sensor would take longer than its work.
    """
    return dg.Definitions(
        assets=assets.all_assets(),
        jobs=only_jobs or jobs.JOBS,
        sensors=None if only_jobs else [automation.new_bursts, automation.inbox, automation.lake_changes],
        schedules=None if only_jobs else [automation.changed_curves, automation.daily_catalogue],
        resources={"lake": lake},
        executor=dg.in_process_executor,
    )
