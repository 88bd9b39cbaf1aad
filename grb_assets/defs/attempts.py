"""What a tick needs to know of runs: which are under way, which are stuck, and which keep dying."""

import time
from itertools import takewhile

import dagster as dg

from grb_assets.defs import jobs, runs
from grb_assets.lake.store import Lake

INPUTS_TAG = "grb/inputs"
"""The version of what a sensor's run is for."""
ENDED_TAG = "grb/ended"
"""Marks a run that tried all its steps, whether or not some failed."""
STARTING_LIMIT_S = 60.0
UNSUBMITTED_LIMIT_S = 900.0
_QUICK_ATTEMPTS = 3
_LONGEST_PAUSE_S = 6 * 3600.0
_Status = dg.DagsterRunStatus
_UNFINISHED = [_Status.QUEUED, _Status.NOT_STARTED, _Status.STARTING, _Status.STARTED, _Status.CANCELING]


def under_way(lake: Lake, instance: dg.DagsterInstance) -> list[dg.DagsterRun]:
    """The unfinished runs, after failing those whose process is dead or never came."""
    runs.clear_orphans(lake, instance)
    living = []
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNFINISHED)):
        if _never_started(lake, instance, record):
            instance.report_run_failed(record.dagster_run, "The run's process never started.")
        else:
            living.append(record.dagster_run)
    return living


def _never_started(lake: Lake, instance: dg.DagsterInstance, record: dg.RunRecord) -> bool:
    run, waited_s = record.dagster_run, time.time() - record.update_timestamp.timestamp()
    is_ours = run.job_name in {"__ASSET_JOB", *(job.name for job in jobs.JOBS)}
    # In a cluster a run is STARTING for as long as it waits for a worker.
    is_local = isinstance(instance.run_launcher, dg.DefaultRunLauncher)
    if not is_ours or run.status == _Status.QUEUED or (run.status == _Status.STARTING and not is_local):
        return False
    limit_s = UNSUBMITTED_LIMIT_S if run.status == _Status.NOT_STARTED else STARTING_LIMIT_S
    return waited_s > limit_s and not runs.is_marked(lake, run.run_id) and not instance.get_run_step_stats(run.run_id)


def partitions_of(running: list[dg.DagsterRun]) -> set[str]:
    """The bursts and samples that some runs are for."""
    return {run.tags["dagster/partition"] for run in running if "dagster/partition" in run.tags}


def earlier(instance: dg.DagsterInstance, job: str, partition: str | None, version: str) -> list[dg.RunRecord]:
    """The runs that sensors have made of one job and partition since its inputs became `version`, the latest first."""
    tags = {"dagster/partition": partition} if partition else None
    records = instance.get_run_records(dg.RunsFilter(job_name=job, tags=tags), limit=20)
    of_sensors = (record for record in records if INPUTS_TAG in record.dagster_run.tags)
    return list(takewhile(lambda record: record.dagster_run.tags[INPUTS_TAG] == version, of_sensors))


def last_ended(instance: dg.DagsterInstance, job: str, partition: str | None, version: str) -> dg.DagsterRun | None:
    """The latest of `earlier`, if it tried all its steps."""
    found = earlier(instance, job, partition, version)
    return found[0].dagster_run if found and ENDED_TAG in found[0].dagster_run.tags else None


def must_pause(attempts: list[dg.RunRecord]) -> bool:
    """Work that has not come off in three runs is asked for after pauses that double."""
    if len(attempts) < _QUICK_ATTEMPTS:
        return False
    pause_s = min(60.0 * 2 ** (len(attempts) - _QUICK_ATTEMPTS), _LONGEST_PAUSE_S)
    return time.time() - attempts[0].update_timestamp.timestamp() < pause_s
