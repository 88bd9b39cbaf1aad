"""The per-burst assets. They are one multi-asset so that, in a run of many bursts, each can fail alone."""

import os
from collections.abc import Iterator
from typing import Any, cast

import dagster as dg
from dagster._core.events import AssetMaterializationPlannedData
from pydantic import Field

from grb_assets.defs import metadata
from grb_assets.defs.resources import LakeResource
from grb_assets.lake import database
from grb_assets.lake.store import Lake
from grb_assets.pipeline import population, selection
from grb_assets.pipeline.burst_steps import CODE_VERSIONS, RAW, UPSTREAM
from grb_assets.pipeline.bursts import Result, Run
from grb_assets.pipeline.settings import BurstSettings

PARTITIONS = dg.DynamicPartitionsDefinition(name="bursts")
_PER_RUN = int(os.environ.get("GRB_BURSTS_PER_RUN") or 0)
"""On one machine a backfill is one run. A cluster sets this, to have many runs to share out."""
_SHARED = {RAW: ("swift_catalogue",), "bilstm_models": ("population_bilstm",)}
_GROUPS = {RAW: "archive", "plateau_fits": "plateaus", "uncertainty_tables": "plateaus"}


class BurstConfig(dg.Config, BurstSettings):
    """The Launchpad's settings."""

    product: str = Field(
        default="", description="xrt or burst-analyser, for the whole lake from now on; empty keeps it."
    )
    keep_settings: bool = Field(default=False, description="Let bursts that have run before keep their own settings.")
    bursts: list[str] = Field(default=[], description="Bursts to run when the run has no partitions.")


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            asset,
            deps=[*upstream, *_SHARED.get(asset, ())],
            group_name=_GROUPS.get(asset, "reconstruction"),
            code_version=CODE_VERSIONS[asset],
            partitions_def=PARTITIONS,
            skippable=True,
            **metadata.described(asset),
        )
        for asset, upstream in UPSTREAM.items()
    ],
    can_subset=True,
    backfill_policy=dg.BackfillPolicy.multi_run(_PER_RUN) if _PER_RUN else dg.BackfillPolicy.single_run(),
)
def bursts(context: dg.AssetExecutionContext, config: BurstConfig, lake: LakeResource) -> Iterator[Any]:
    """Fetch, reconstruct and fit each burst, redoing only what has changed."""
    archive = lake.archive()
    selection.set_product(archive.lake, config.product)
    population.install(archive.lake)
    is_partitioned = context.has_partition_key or context.has_partition_key_range
    keys = list(context.partition_keys) if is_partitioned else config.bursts
    keys_of, problems = selection.partitions(archive, keys)

    assets = frozenset(key.to_user_string() for key in context.selected_asset_keys)
    run = Run(archive, BurstSettings.checked(**config.only(*BurstSettings.model_fields)), config.keep_settings, assets)
    shared = _shared_versions(context.instance)
    with database.publishing(archive.lake):
        for result in run.process(list(keys_of)):
            for key in keys_of[result.record.name]:
                yield from _events(context, archive.lake, result, key, assets, shared)
                if result.record.status == "failed":
                    problems.append(f"{key}: {result.record.reason}")
                for asset in result.failed & assets if not is_partitioned else ():
                    _plan(context, asset, key)
            run.unreported(result.record.name).unlink(missing_ok=True)
    if problems:
        # Dagster shows a partition as failed when its run fails without having materialised it.
        raise dg.Failure(
            f"{len(problems)} of {len(keys)} bursts failed:\n" + "\n".join(problems[:50]), allow_retries=False
        )


def _shared_versions(instance: dg.DagsterInstance) -> dict[str, str]:
    versions = {}
    for (asset,) in _SHARED.values():
        event = instance.get_latest_materialization_event(dg.AssetKey(asset))
        tags = event.asset_materialization.tags if event and event.asset_materialization else None
        versions[asset] = (tags or {}).get("dagster/data_version", "INITIAL")
    return versions


def _events(
    context: dg.AssetExecutionContext,
    lake: Lake,
    result: Result,
    key: str,
    assets: frozenset[str],
    shared: dict[str, str],
) -> Iterator[dg.AssetMaterialization | dg.AssetObservation]:
    record = result.record
    status = {"status": record.status} | ({"reason": record.reason} if record.reason else {})
    versions = shared | {asset: metadata.data_version(record.of_asset(asset).values()) for asset in UPSTREAM}
    for asset in (asset for asset in UPSTREAM if asset in assets):
        if asset in result.failed:
            yield dg.AssetObservation(asset, partition=key, metadata=status)
            continue
        # Events yielded by hand carry their own provenance, or Dagster would show everything downstream as stale.
        tags = {"dagster/code_version": CODE_VERSIONS[asset], "dagster/data_version": versions[asset]}
        pointer = str(context.instance.event_log_storage.get_maximum_record_id())
        for upstream in (*UPSTREAM[asset], *_SHARED.get(asset, ())):
            tags[f"dagster/input_data_version/{upstream}"] = versions[upstream]
            tags[f"dagster/input_event_pointer/{upstream}"] = pointer
        shown = metadata.made(lake, record, asset, record.of_asset(asset)) | status
        yield dg.AssetMaterialization(asset, partition=key, metadata=cast(Any, shown), tags=tags)


def _plan(context: dg.AssetExecutionContext, asset: str, key: str) -> None:
    """Tell Dagster that this run was to make a partition. A range can only be contiguous, so commands use none."""
    planned = AssetMaterializationPlannedData(dg.AssetKey(asset), partition=key)
    event = dg.DagsterEvent.build_asset_materialization_planned_event(context.job_name, "bursts", planned)
    context.instance.report_dagster_event(event, context.run.run_id)
