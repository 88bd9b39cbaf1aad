"""Materialising assets from a command, in this process, with the history that the UI shows."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import dagster as dg
from sqlalchemy.exc import DBAPIError

from grb_assets.defs.build import definitions
from grb_assets.defs.bursts import PARTITIONS
from grb_assets.defs.home import opening
from grb_assets.defs.resources import LakeResource
from grb_assets.defs.runs import alive
from grb_assets.errors import GrbError
from grb_assets.lake.store import Lake
from grb_assets.pipeline.archive import Archive
from grb_assets.pipeline.calibration import UPSTREAM, Calibration


class BurstsFailedError(GrbError):
    """The run has ended, and some of its bursts failed. Their records say why."""


@dataclass(frozen=True)
class Finding:
    """A check that did not pass."""

    text: str
    is_error: bool


def run_calibration(study: Calibration, progress: Callable[[str], None] = lambda _: None) -> list[Finding]:
    """Materialise all of a calibration's assets."""
    return materialize(
        study.archive, "calibrate", list(UPSTREAM), {"calibration": study.settings.model_dump()}, progress
    )


def materialize(
    archive: Archive,
    job: str,
    assets: Sequence[str],
    config: dict[str, dict[str, Any]],
    progress: Callable[[str], None] = lambda _: None,
) -> list[Finding]:
    """Run `assets`, with `config` by op. `progress` is told each burst or unpartitioned asset that ends."""
    everything = definitions(LakeResource(path=str(archive.lake.root), mirror=archive.mirror or ""))
    chosen = dg.Definitions(
        assets=everything.assets,
        asset_checks=everything.asset_checks,
        jobs=[dg.define_asset_job(job, list(assets))],
        resources=everything.resources,
    ).resolve_job_def(job)
    try:
        result = _execute(archive.lake, chosen, config, progress)
    except dg.Failure as failure:
        raise BurstsFailedError(failure.description) from failure
    except dg.DagsterExecutionInterruptedError as error:
        raise KeyboardInterrupt from error
    except DBAPIError as error:
        raise GrbError(
            f"cannot write Dagster's history ({error.orig}); is the disk full? Run again to resume"
        ) from error
    failed = [check for check in result.get_asset_check_evaluations() if not check.passed]
    return [Finding(check.description or "", check.severity == dg.AssetCheckSeverity.ERROR) for check in failed]


def _execute(
    lake: Lake, job: dg.JobDefinition, config: dict[str, dict[str, Any]], progress: Callable[[str], None]
) -> dg.ExecuteInProcessResult:
    def listen(entry: dg.EventLogEntry) -> None:
        if (event := entry.dagster_event) and (event.is_step_materialization or event.is_asset_observation):
            progress(event.partition or (event.asset_key.to_user_string() if event.asset_key else ""))

    run_id = str(uuid.uuid4())
    run_config = {
        "ops": {op: {"config": values} for op, values in config.items()},
        "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
    }
    with opening(lake) as home:
        instance = dg.DagsterInstance.from_config(str(home))
        instance.add_dynamic_partitions(str(PARTITIONS.name), config.get("bursts", {}).get("bursts", []))
    with instance, alive(lake, instance, run_id):
        instance.add_event_listener(run_id, listen)
        return job.execute_in_process(run_config, instance=instance, run_id=run_id)
