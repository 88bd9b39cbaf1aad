"""Sensors and schedules. Each tick asks for what the lake lacks, so whatever was cut short is asked for again."""

import json
import os
from collections.abc import Iterable, Sequence

import dagster as dg

from grb_assets.defs import attempts, jobs
from grb_assets.defs.assets import PARTITIONS
from grb_assets.defs.mirror import Mirror
from grb_assets.defs.resources import LakeResource
from grb_assets.files import digest, sha256
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.bursts.burst_physics import BURST_PHYSICS, BURST_SPECTRA
from grb_assets.pipeline.bursts.selection import BURSTS
from grb_assets.pipeline.bursts.swift_catalogue import CATALOGUE
from grb_assets.pipeline.engine.runner import Run
from grb_assets.pipeline.engine.status import Status
from grb_assets.pipeline.engine.survey import Survey
from grb_assets.pipeline.population.networks import POPULATION
from grb_assets.pipeline.publish import status, tables
from grb_assets.pipeline.watch import archive, marks
from grb_assets.pipeline.watch import inbox as inbox_files
from grb_assets.pipeline.watch.look import MAX_RUNS, Look

Context = dg.SensorEvaluationContext | dg.ScheduleEvaluationContext


def _every(seconds: int) -> int:
    return int(os.environ.get("GRB_SENSOR_SECONDS") or seconds)


def _request(
    context: Context, job: str, partition: str | None, version: str, assets: list[str] | None = None
) -> list[dg.RunRequest]:
    """One request, or none if the same work has just failed to come off several times."""
    if attempts.must_pause(attempts.earlier(context.instance, job, partition, version)):
        context.log.warning(f"{partition or job} waits, since its last runs did not finish the work")
        return []
    selection = [dg.AssetKey(name) for name in assets] if assets else None
    tags = {attempts.INPUTS_TAG: version}
    return [dg.RunRequest(job_name=job, partition_key=partition, asset_selection=selection, tags=tags)]


def _of_bursts(context: Context, look: Look, assets: list[str] | None = None) -> list[dg.RunRequest]:
    """Log what a tick has found, add its partitions, and give its runs."""
    for note in look.notes:
        context.log.info(note)
    for problem in look.problems:
        context.log.warning(problem)
    keys = str(PARTITIONS[BURSTS.name].name)
    known = set(context.instance.get_dynamic_partitions(keys))
    if added := [name for name in dict.fromkeys([*look.partitions, *look.wanted]) if name not in known]:
        context.instance.add_dynamic_partitions(keys, added)
    return [
        request
        for name, version in look.wanted.items()
        for request in _request(context, jobs.process_bursts.name, name, version[:20], assets)
    ]


def _why_no_run(look: Look, when_well: str) -> str:
    if look.problems:
        more = f" (and {len(look.problems) - 1} more, in the tick's log)" if len(look.problems) > 1 else ""
        return f"Could not check everything: {look.problems[0]}{more}"
    return "Waiting to try again; see the tick's log." if look.wanted else " ".join(look.notes[:1]) or when_well


def _result(requests: list[dg.RunRequest], why_none: str, problems: Sequence[str] = ()) -> dg.SensorResult:
    """The lake holds all state. The list of ticks shows each one's cursor, so that says whether all was well."""
    cursor = "trouble: see logs" if problems else "ok"
    return dg.SensorResult(requests, skip_reason=None if requests else why_none, cursor=cursor)


@dg.sensor(
    jobs=[jobs.process_bursts, jobs.update_catalogue],
    minimum_interval_seconds=_every(600),
    description="Runs each burst that appears in the archive's list, and again as its curve arrives and grows, until "
    "it has been quiet for 30 days. Bursts that were listed before get a partition, for a backfill.",
)
def new_bursts(context: dg.SensorEvaluationContext, lake: LakeResource) -> dg.SensorResult:
    """Follow the archive's newest bursts."""
    env = lake.environment()
    if context.cursor and context.cursor.startswith("["):  # A lake of format 1 has its history there.
        marks.start_watching(env.lake)
        marks.history(env.lake, json.loads(context.cursor))
    running = attempts.under_way(env.lake, context.instance)
    busy = attempts.partitions_of(running)
    look = archive.Comparison(env=env, busy=busy, new=True, unsettled=True, settled=False).run()
    requests = _of_bursts(context, look)
    if look.list_version and not (requests or running):  # A burst's run would also update the catalogue.
        requests = _request(context, jobs.update_catalogue.name, None, look.list_version[:20])
    return _result(
        requests, _why_no_run(look, f"No new burst, and no change in the {look.answers} that were due."), look.problems
    )


@dg.schedule(
    job=jobs.process_bursts,
    cron_schedule=os.environ.get("GRB_RECHECK_CRON") or "*/15 * * * *",
    description="Runs a burst again when the archive's curve is not the lake's. Recent bursts are asked about often, "
    "and old ones at least every 90 days.",
)
def changed_curves(context: dg.ScheduleEvaluationContext, lake: LakeResource) -> list[dg.RunRequest] | dg.SkipReason:
    """Follow the bursts that `new_bursts` does not."""
    env = lake.environment()
    busy = attempts.partitions_of(attempts.under_way(env.lake, context.instance))
    states = context.instance.all_instigator_state()
    is_helped = any(state.instigator_name == new_bursts.name and state.is_running for state in states)
    look = archive.Comparison(env=env, busy=busy, new=False, unsettled=not is_helped, settled=True).run()
    # A schedule must give run keys, which hold for one tick only.
    requests = [request.with_replaced_attrs(run_key=request.partition_key) for request in _of_bursts(context, look)]
    return requests or dg.SkipReason(_why_no_run(look, f"No change in the {look.answers} curves that were due."))


daily_catalogue = dg.ScheduleDefinition(
    name="daily_catalogue",
    job=jobs.update_catalogue,
    cron_schedule="17 4 * * *",
    description="Fetches the catalogues, since redshifts and peak fluxes come days after their bursts.",
)


@dg.sensor(
    job=jobs.process_bursts,
    minimum_interval_seconds=_every(30),
    description="Imports each file in the lake's folder `inbox` once it has stopped changing. A refused file gets a "
    "note beside it.",
)
def inbox(context: dg.SensorEvaluationContext, lake: LakeResource) -> dg.SensorResult:
    """Follow the user's own files."""
    env = lake.environment()
    look = inbox_files.compare(env, attempts.partitions_of(attempts.under_way(env.lake, context.instance)))
    why_none = f"Refused: {look.problems[0]}" if look.problems else _why_no_run(look, "No new file.")
    return _result(_of_bursts(context, look, jobs.BURST_ASSETS), why_none, look.problems)


def _with_new_spectra(statuses: Iterable[Status], version: str) -> Look:
    """The bursts whose physics only lacks a redshift or spectrum that has come since."""
    names = [each.key for each in statuses if each.cause == BURST_SPECTRA.name and each.state == "stale"]
    return Look(wanted=dict.fromkeys(names[:MAX_RUNS], version))


@dg.sensor(
    jobs=[jobs.publish, jobs.calibrate, jobs.process_bursts],
    minimum_interval_seconds=_every(30),
    default_status=dg.DefaultSensorStatus.RUNNING,
    description="Clears dead runs, and makes this UI and grb.duckdb show what the lake holds. After bursts have "
    "changed, it checks them and recalibrates the lake's own sample. It gives burst_physics any new redshift.",
)
def lake_changes(context: dg.SensorEvaluationContext, lake: LakeResource) -> dg.SensorResult:
    """Follow the lake."""
    env = lake.environment()
    if attempts.under_way(env.lake, context.instance):
        return _result([], "Waiting for runs to end.")
    if not env.lake.record(POPULATION.folder).entries:
        # Without the networks, the UI would warn that runs of bursts may fail.
        Run(GRAPH, env, frozenset(GRAPH.names(POPULATION))).complete()
    with env.lake.lock("mirror"):
        Mirror(context.instance, env).reconcile(statuses := tables.publish(env.lake).statuses)

    watched = env.lake.manifests(BURSTS.folder) | env.lake.manifests(CATALOGUE.folder)
    version = digest({owner: sha256(data) for owner, data in watched.items()})
    if requests := _of_bursts(context, _with_new_spectra(statuses, version), [BURST_PHYSICS.name]):
        return _result(requests, "")
    if watched and not attempts.last_ended(context.instance, jobs.publish.name, None, version):
        requests += _request(context, jobs.publish.name, None, version)
    for sample in status.samples_behind(Survey(GRAPH, env)):
        # A calibration that has failed on these very fits would fail again.
        if not (
            (last := attempts.last_ended(context.instance, jobs.calibrate.name, sample, version)) and last.is_failure
        ):
            requests += _request(context, jobs.calibrate.name, sample, version)
    return _result(requests, "No burst has changed.")
