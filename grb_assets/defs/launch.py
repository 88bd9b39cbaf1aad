"""Materialising assets from a command, in this process, with the history that the UI shows."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import dagster as dg

from grb_assets.defs.build import definitions
from grb_assets.defs.bursts import PARTITIONS
from grb_assets.defs.home import dagster_home
from grb_assets.defs.resources import LakeResource, alive
from grb_assets.errors import GrbError
from grb_assets.pipeline.archive import Archive
from grb_assets.pipeline.calibration import UPSTREAM, Calibration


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
    resource = LakeResource(path=str(archive.lake.root), mirror=archive.mirror or "")
    everything = definitions(resource)
    chosen = dg.Definitions(
        assets=everything.assets,
        asset_checks=everything.asset_checks,
        jobs=[dg.define_asset_job(job, list(assets))],
        resources=everything.resources,
    ).resolve_job_def(job)

    def listen(entry: dg.EventLogEntry) -> None:
        if (event := entry.dagster_event) and (event.is_step_materialization or event.is_asset_observation):
            progress(event.partition or (event.asset_key.to_user_string() if event.asset_key else ""))

    with archive.lake.lock("instance"):  # Two first runs would both create its tables.
        instance = dg.DagsterInstance.from_config(str(dagster_home(archive.lake)))
    run_id = str(uuid.uuid4())
    with instance, alive(archive.lake, instance, run_id):
        with archive.lake.lock("instance"):
            instance.add_dynamic_partitions(str(PARTITIONS.name), config.get("bursts", {}).get("bursts", []))
        instance.add_event_listener(run_id, listen)
        run_config = {
            "ops": {op: {"config": values} for op, values in config.items()},
            "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
        }
        try:
            result = chosen.execute_in_process(run_config, instance=instance, run_id=run_id)
        except dg.Failure as failure:
            raise GrbError(failure.description) from failure
    failed = [check for check in result.get_asset_check_evaluations() if not check.passed]
    return [Finding(check.description or "", check.severity == dg.AssetCheckSeverity.ERROR) for check in failed]
