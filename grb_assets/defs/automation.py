"""Sensors and schedules. Those that reach the archive or import files start switched off."""

import json
import os
from collections.abc import Iterable

import dagster as dg

from grb_assets.defs import jobs
from grb_assets.defs.assets import PARTITIONS as ALL_PARTITIONS
from grb_assets.defs.mirror import Mirror
from grb_assets.defs.resources import LakeResource
from grb_assets.defs.runs import clear_orphans
from grb_assets.errors import GrbError
from grb_assets.files import digest, sha256
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.bursts import imports, selection, watch
from grb_assets.pipeline.bursts.swift_catalogue import CATALOGUE
from grb_assets.pipeline.engine.runner import Run
from grb_assets.pipeline.engine.survey import Survey
from grb_assets.pipeline.publish import status, tables
from grb_assets.sources.readers import ReadOptions
from grb_assets.sources.swift import curves

PARTITIONS = ALL_PARTITIONS["bursts"]
RUNS_A_TICK = 20
_UNFINISHED = [dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED")]


def _every(seconds: int) -> int:
    return int(os.environ.get("GRB_SENSOR_SECONDS") or seconds)


def _runs(keys: Iterable[tuple[str, str | None]]) -> list[dg.RunRequest]:
    assets = [dg.AssetKey(name) for name in jobs.BURST_ASSETS]
    return [dg.RunRequest(run_key, partition_key=name, asset_selection=assets) for name, run_key in keys]


@dg.sensor(job=jobs.process_bursts, minimum_interval_seconds=_every(600))
def new_bursts(context: dg.SensorEvaluationContext, lake: LakeResource) -> dg.SensorResult:
    """Run each burst that appears in the archive's list. Those already there get a partition, for a backfill."""
    env = lake.environment()
    if env.lake.settings["product"] == "simulated":
        return dg.SensorResult(skip_reason="This lake holds the simulated sample.")
    try:
        listed = list(curves.parse_list(curves.fetch_list(env.remote)))
    except GrbError as error:
        return dg.SensorResult(skip_reason=str(error))
    seen = set(json.loads(context.cursor)) if context.cursor else set(listed)
    new = [name for name in listed if name not in seen][-RUNS_A_TICK:]
    keys = selection.lake_names(env.lake, new if context.cursor else listed)
    for name in keys if context.cursor else ():
        watch.mark_news(env.lake, name)
    # Dagster stores the cursor with the tick and never repeats a run key, so a restart neither loses nor doubles one.
    return dg.SensorResult(
        run_requests=_runs((name, name) for name in keys if context.cursor),
        dynamic_partitions_requests=[PARTITIONS.build_add_request(keys)] if keys else [],
        cursor=json.dumps(sorted({*seen, *new})),
    )


@dg.schedule(job=jobs.process_bursts, cron_schedule=os.environ.get("GRB_RECHECK_CRON") or "*/15 * * * *")
def changed_curves(context: dg.ScheduleEvaluationContext, lake: LakeResource) -> list[dg.RunRequest] | dg.SkipReason:
    """Run a burst again when its curve has changed. Recent bursts are asked about often, and old ones rarely."""
    busy = {run.tags.get("dagster/partition") for run in context.instance.get_runs(dg.RunsFilter(statuses=_UNFINISHED))}
    names = [name for name in watch.changed_curves(lake.environment()) if name not in busy]
    context.instance.add_dynamic_partitions(str(PARTITIONS.name), names)
    return _runs((name, name) for name in names) or dg.SkipReason("No curve has changed.")


daily_catalogue = dg.ScheduleDefinition(
    name="daily_catalogue",
    job=jobs.update_catalogue,
    cron_schedule="17 4 * * *",
    description="Fetch the catalogues, since redshifts and peak fluxes come days after their bursts.",
)


@dg.sensor(job=jobs.process_bursts, minimum_interval_seconds=_every(30))
def inbox(context: dg.SensorEvaluationContext, lake: LakeResource) -> dg.SensorResult:
    """Import each file in LAKE/inbox once it has stopped changing. A refused file gets a note beside it."""
    env, cursor = lake.environment(), json.loads(context.cursor or '{"seen": {}, "done": {}}')
    state = watch.inbox_state(env.lake)
    runs: dict[str, str] = {}
    done = {name: stamp for name, stamp in cursor["done"].items() if name in state}
    for name in [n for n, stamp in state.items() if cursor["seen"].get(n) == stamp != done.get(n)][:RUNS_A_TICK]:
        path, done[name] = env.lake.root / "inbox" / name, state[name]
        result = imports.register(env, [path], ReadOptions())
        runs |= {burst: f"{burst} {content} {state[name]}" for burst, content in result.hashes.items()}
        (rejection := path.with_name(path.name + watch.REJECTION_SUFFIX)).unlink(missing_ok=True)
        if not result.hashes:
            rejection.write_text("\n".join(result.errors + result.notes) + "\n")
        for message in result.errors + result.notes:
            context.log.warning(message)
    return dg.SensorResult(
        run_requests=_runs(runs.items()),
        dynamic_partitions_requests=[PARTITIONS.build_add_request(list(runs))] if runs else [],
        cursor=json.dumps({"seen": state, "done": done}),
    )


@dg.sensor(
    jobs=[jobs.publish, jobs.calibrate],
    minimum_interval_seconds=_every(30),
    default_status=dg.DefaultSensorStatus.RUNNING,
)
def lake_changes(context: dg.SensorEvaluationContext, lake: LakeResource) -> dg.SensorResult:
    """Make Dagster and grb.duckdb show what the lake holds. After bursts have changed, check them and recalibrate."""
    env = lake.environment()
    clear_orphans(env.lake, context.instance)
    if context.instance.get_runs(dg.RunsFilter(statuses=_UNFINISHED), limit=1):
        return dg.SensorResult(skip_reason="Waiting for runs to end.")
    if not env.lake.record(GRAPH["population_bilstm"].scope.folder).entries:
        # Without it, the UI would warn that runs of bursts may fail.
        Run(GRAPH, env, frozenset(["population_bilstm"])).complete()
    with env.lake.lock("mirror"):
        Mirror(context.instance, env).reconcile(tables.publish(env.lake).statuses)

    watched = env.lake.manifests("bursts/") | env.lake.manifests(CATALOGUE.folder)
    version = digest({owner: sha256(data) for owner, data in watched.items()})
    if not watched or version == context.cursor:
        return dg.SensorResult(skip_reason="No burst has changed.")
    requests = [dg.RunRequest(job_name=jobs.publish.name)]
    for sample in status.samples_behind(Survey(GRAPH, env)):
        requests.append(dg.RunRequest(job_name=jobs.calibrate.name, partition_key=sample))
    return dg.SensorResult(run_requests=requests, cursor=version)
