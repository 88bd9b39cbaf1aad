"""The body of every op: carry a run out, publish the tables, check them, and tell Dagster."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

import dagster as dg

from grb_assets.defs import attempts, private
from grb_assets.defs.history import Author
from grb_assets.defs.mirror import Mirror
from grb_assets.errors import GrbError
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.partition import Progress
from grb_assets.pipeline.engine.runner import Run
from grb_assets.pipeline.engine.scope import Scope
from grb_assets.pipeline.engine.survey import Survey
from grb_assets.pipeline.publish import sample_figures, tables

ON_PROGRESS: ContextVar[Callable[[Progress], None]] = ContextVar("on_progress", default=lambda _: None)
"""A command sets this, to follow the run that it executes in its own process."""
_MOST_LINES = 50


class StepsFailedError(dg.Failure):
    """The run has ended, and some of its steps failed. The lake's records say which."""


def run_op(context: dg.AssetExecutionContext, scopes: list[Scope]) -> Iterator[Any]:
    """Make the selected assets of `scopes`."""
    run, step = _requested(context, scopes), context.get_step_execution_context()
    env = run.env
    mirror = Mirror(context.instance, env, Author(context.run.run_id, context.job_name, step.step.key))
    try:
        _carry_out(context, run, mirror)
    except Exception:
        with suppress(OSError, GrbError):
            _publish(env, mirror, will_fail=True)
        raise
    for warning in run.warnings:
        context.log.warning(warning)
    problems = list(dict.fromkeys([*run.problems, *(failure.text for failure in run.failures)]))
    _publish(env, mirror, will_fail=bool(problems))
    for sample in set(run.keys.values()) if SAMPLES in scopes else ():
        sample_figures.refresh(Survey(GRAPH, env), sample)
    if context.selected_asset_check_keys and not problems:
        yield from _checks(context, env, sorted(set(run.keys.values())))
    if attempts.INPUTS_TAG in context.run.tags:
        context.instance.add_run_tags(context.run.run_id, {attempts.ENDED_TAG: "true"})
    if problems:
        raise StepsFailedError("\n".join([f"{len(problems)} failed:", *problems[:_MOST_LINES]]), allow_retries=False)
    # An output would materialise every partition. This only lets the run's later ops start.
    for key in context.selected_asset_keys:
        handle = private.StepOutputHandle(step.step.key, context.assets_def.get_output_name_for_asset_key(key))
        yield dg.DagsterEvent.step_output_event(step, private.StepOutputData(handle))


def _requested(context: dg.AssetExecutionContext, scopes: list[Scope]) -> Run:
    changes = dict(context.op_execution_context.op_config or {})
    keys = [key for scope in scopes for key in changes.pop(scope.name, ())]
    assets = frozenset(key.to_user_string() for key in context.selected_asset_keys)
    is_partitioned = any(GRAPH[name].scope.partitions for name in assets)
    if is_partitioned and not keys and (context.has_partition_key or context.has_partition_key_range):
        keys = list(context.partition_keys)
    env: Environment = context.resources.lake.environment()
    env, force = replace(env, mirror=changes.pop("mirror", env.mirror)), changes.pop("force", False)
    return Run(GRAPH, env, assets, keys, changes, force)


def _carry_out(context: dg.AssetExecutionContext, run: Run, mirror: Mirror) -> None:
    is_backfill = "dagster/backfill" in context.run.tags
    skipped: dict[str, set[str]] = defaultdict(set)
    aliases: dict[str, list[str]] | None = None
    try:
        for progress in run:
            if aliases is None and progress.key:
                aliases = _add_partitions(context.instance, run, progress.scope)
            mirror.report(progress.statuses, run.assets, (aliases or {}).get(progress.key, ()) if is_backfill else ())
            if not (partitions := GRAPH.scopes[progress.scope].partitions) or not partitions.is_many:
                mirror.flush()
            for failure in progress.failures:
                context.log.error(f"{failure.text}\n{failure.trace}".strip())
            for warning in progress.warnings:
                context.log.warning(warning)
            for status in progress.statuses:
                if status.state == "skipped":
                    skipped[status.reason].add(status.key)
            ON_PROGRESS.get()(progress)
    finally:
        mirror.flush()
    _log_skipped(context, skipped)
    for scope in GRAPH.scopes.values():
        # Making only what lists a scope's partitions, as `update_catalogue` does, readies them for a backfill.
        if scope.partitions and run.assets == {scope.partitions.listed_by}:
            context.instance.add_dynamic_partitions(scope.name, scope.partitions.listed(run.env))


def _add_partitions(instance: dg.DagsterInstance, run: Run, scope: str) -> dict[str, list[str]]:
    """Add each partition under its own key, and give the other spellings that it was typed in."""
    instance.add_dynamic_partitions(scope, list(dict.fromkeys(run.keys.values())))
    aliases = defaultdict(list)
    for typed, key in run.keys.items():
        if typed != key:
            aliases[key].append(typed)
    return aliases


def _log_skipped(context: dg.AssetExecutionContext, skipped: dict[str, set[str]]) -> None:
    """Skipped partitions count as materialised, so the run's log and tags say which they are."""
    for reason, of_reason in skipped.items():
        context.log.warning(f"{len(of_reason)} skipped, since {reason}: {', '.join(sorted(of_reason))}")
    if keys := {key for of_reason in skipped.values() for key in of_reason}:
        context.instance.add_run_tags(context.run.run_id, {"skipped": str(len(keys))})


def _publish(env: Environment, mirror: Mirror, *, will_fail: bool) -> None:
    with env.lake.lock("mirror"):
        mirror.reconcile(tables.publish(env.lake).statuses, will_fail=will_fail)


def _checks(context: dg.AssetExecutionContext, env: Environment, keys: list[str]) -> Iterator[dg.AssetCheckResult]:
    with tables.connect(env.lake) as connection:
        for asset in GRAPH.assets:
            for check in asset.checks:
                if dg.AssetCheckKey(dg.AssetKey(asset.name), check.name) not in context.selected_asset_check_keys:
                    continue
                partitions = keys or env.lake.names(asset.scope.folder)
                parameters = [[key] for key in partitions] if asset.scope.partitions else [[]]
                findings = [line for each in parameters for (line,) in connection.execute(check.query, each).fetchall()]
                yield dg.AssetCheckResult(
                    passed=not findings,
                    asset_key=asset.name,
                    check_name=check.name,
                    severity=dg.AssetCheckSeverity.ERROR if check.is_error else dg.AssetCheckSeverity.WARN,
                    description="; ".join(findings[:20]) or check.meaning,
                    metadata={"findings": len(findings)}
                    | ({"of": ", ".join(partitions)} if asset.scope.partitions else {}),
                )
