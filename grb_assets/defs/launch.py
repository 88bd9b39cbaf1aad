"""Runs that a command executes in its own process. The UI lists, stops and repeats them like its own."""

import os
import signal
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import dagster as dg
from sqlalchemy.exc import DBAPIError

from grb_assets.defs import home, jobs, private
from grb_assets.defs.build import definitions
from grb_assets.defs.execution import ON_PROGRESS, StepsFailedError
from grb_assets.defs.instance import COMMAND_TAG
from grb_assets.defs.mirror import Mirror
from grb_assets.defs.resources import LakeResource
from grb_assets.defs.runs import alive, clear_orphans
from grb_assets.errors import GrbError
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.partition import Failure, Progress
from grb_assets.pipeline.engine.scope import Changes
from grb_assets.pipeline.publish import tables

_POLL_SECONDS = 0.5
_NAMED_IN_TAG = 5


@dataclass
class Outcome:
    """How a run ended."""

    failures: list[Failure] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """What the checks that count as errors found."""
    warnings: list[str] = field(default_factory=list)

    def raise_failure(self) -> None:
        """Raise the first step's error, if any failed."""
        if self.failures:
            raise self.failures[0].error or GrbError(self.failures[0].text)


def execute(
    env: Environment,
    job_name: str,
    *,
    keys: Sequence[str] = (),
    config: Changes | None = None,
    assets: Sequence[str] | None = None,
    on_progress: Callable[[Progress], None] = lambda _: None,
) -> Outcome:
    """Run a job, or some `assets` of it, for some partitions. `config` holds the settings that the user gave."""
    resource = LakeResource(path=str(env.lake.root), mirror=env.mirror or "", folder=str(env.folder))
    job = definitions(resource, [job for job in jobs.JOBS if job.name == job_name]).resolve_job_def(job_name)
    scope = GRAPH[
        max((key.to_user_string() for key in job.asset_layer.executable_asset_keys), key=GRAPH.position)
    ].scope
    of_op = dict(config or {})
    if len(keys) > 1:
        of_op[scope.name] = list(keys)
    if env.mirror:
        of_op["mirror"] = env.mirror  # Re-executing the run must not ask the live archive instead.
    run_config = {"ops": {scope.op: {"config": of_op}}, "loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    outcome = Outcome()

    def follow(progress: Progress) -> None:
        outcome.failures += progress.failures
        on_progress(progress)

    ON_PROGRESS.set(follow)
    with _opened(env) as instance, alive(env.lake, instance, run_id := str(uuid.uuid4())):
        with env.lake.lock("instance"):
            instance.add_dynamic_partitions(scope.name, list(keys))
        origin = private.RemoteRepositoryOrigin(private.RegisteredCodeLocationOrigin(home.LOCATION), "__repository__")
        run = instance.create_run_for_job(
            job,
            run_id=run_id,
            run_config=run_config,
            tags={COMMAND_TAG: "true"} | _naming(scope.name, keys),
            asset_selection=frozenset(map(dg.AssetKey, assets)) if assets else None,
            remote_job_origin=private.RemoteJobOrigin(origin, job_name),
        )
        try:
            with _stoppable(instance, run_id):
                result = private.execute_run(private.InMemoryJob(job), run, instance, raise_on_error=True)
        except StepsFailedError:
            return outcome
    for check in result.all_events:
        if isinstance(found := check.event_specific_data, dg.AssetCheckEvaluation) and not found.passed:
            is_error = found.severity == dg.AssetCheckSeverity.ERROR
            (outcome.errors if is_error else outcome.warnings).append(found.description or "")
    return outcome


def synchronise(env: Environment) -> None:
    """Publish the lake's tables and tell Dagster, after a change that no run made."""
    with _opened(env) as instance, env.lake.lock("mirror"):
        clear_orphans(env.lake, instance)
        Mirror(instance, env).reconcile(tables.publish(env.lake).statuses)


@contextmanager
def _opened(env: Environment) -> Iterator[dg.DagsterInstance]:
    try:
        with home.opening(env.lake) as folder:
            instance = dg.DagsterInstance.from_config(str(folder))
        with instance:
            yield instance
    except dg.DagsterExecutionInterruptedError as error:
        raise KeyboardInterrupt from error
    except DBAPIError as error:
        raise GrbError(
            f"cannot write Dagster's history ({error.orig}); is the disk full? Run again to resume"
        ) from error


def _naming(scope: str, keys: Sequence[str]) -> dict[str, str]:
    """The tags that name a run's partitions. Dagster's own ranges are contiguous, and a sample's bursts are not."""
    if len(keys) < 2:
        return {"dagster/partition": keys[0]} if keys else {}
    more = f" and {len(keys) - _NAMED_IN_TAG} more" if len(keys) > _NAMED_IN_TAG else ""
    return {scope: ", ".join(keys[:_NAMED_IN_TAG]) + more}


@contextmanager
def _stoppable(instance: dg.DagsterInstance, run_id: str) -> Iterator[None]:
    """Turn the UI's Terminate into Ctrl-C."""
    has_ended = threading.Event()

    def watch() -> None:
        while not has_ended.wait(_POLL_SECONDS):
            run = instance.get_run_by_id(run_id)
            if run and run.status in (dg.DagsterRunStatus.CANCELING, dg.DagsterRunStatus.CANCELED):
                os.kill(os.getpid(), signal.SIGINT)
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        has_ended.set()
        watcher.join()
