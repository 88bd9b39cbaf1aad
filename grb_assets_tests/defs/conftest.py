import dagster as dg
import pytest
from dagster._core.definitions.data_version import CachingStaleStatusResolver
from dagster._core.loader import LoadingContextForTest

from grb_assets.defs.build import definitions
from grb_assets.defs.home import dagster_home
from grb_assets.defs.resources import LakeResource
from grb_assets.pipeline.assets import GRAPH

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Dagster:
    """A lake's instance, driven as the UI and the daemon drive it, and read as the UI reads it."""

    def __init__(self, env, instance):
        self.resource = LakeResource(path=str(env.lake.root), mirror=env.mirror, folder=str(env.lake.root.parent))
        self.defs, self.instance, self.cursors = definitions(self.resource), instance, {}
        self.repository = self.defs.get_repository_def()

    def launch(self, assets, *keys, **config):
        """Materialise assets for one partition, or for the range from the first key to the last."""
        scope, tags = GRAPH[assets[-1]].scope, {}
        if keys:
            self.instance.add_dynamic_partitions(scope.name, list(keys))
            tags = {"dagster/asset_partition_range_start": keys[0], "dagster/asset_partition_range_end": keys[-1]}
        return self.repository.get_job("__ASSET_JOB").execute_in_process(
            QUIET | {"ops": {scope.op: {"config": config}}},
            instance=self.instance,
            tags={"dagster/partition": keys[0]} if len(keys) == 1 else tags,
            asset_selection=[dg.AssetKey(asset) for asset in assets],
            raise_on_error=False,
        )

    def evaluate(self, definition):
        """One tick of a sensor or schedule."""
        common = {
            "instance_ref": self.instance.get_ref(),
            "repository_def": self.repository,
            "resources": {"lake": self.resource},
        }
        if isinstance(definition, dg.ScheduleDefinition):
            with dg.build_schedule_context(**common) as context:
                return definition.evaluate_tick(context)
        with dg.build_sensor_context(cursor=self.cursors.get(definition.name), **common) as context:
            result = definition.evaluate_tick(context)
        self.cursors[definition.name] = result.cursor
        return result

    def tick(self, definition):
        """Evaluate a sensor or schedule, carry its runs out, and give their partitions or jobs."""
        requests = self.evaluate(definition).run_requests or ()
        for request in requests:
            self.carry_out(request)
        return [request.partition_key or request.job_name for request in requests]

    def carry_out(self, request):
        job = self.repository.get_job(request.job_name)
        return job.execute_in_process(
            QUIET, self.instance, tags=request.tags, asset_selection=request.asset_selection, raise_on_error=False
        )

    def abandon(self, request, status):
        """Leave a request's run as Ctrl-C or `kill -9` does."""
        run = dg.DagsterRun(request.job_name, tags=request.tags, status=dg.DagsterRunStatus[status])
        return self.instance.add_run(run)

    def state(self, asset, key=None):
        """failed, missing, stale or fresh."""
        asset_key = dg.AssetKey(asset)
        if key:
            partitions = self.repository.asset_graph.get(asset_key).partitions_def
            if key not in self.instance.get_dynamic_partitions(partitions.name):
                return "missing"
            status = (self.instance.get_status_by_partition(asset_key, [key], partitions) or {}).get(key)
            if status is None or status.value != "MATERIALIZED":
                return status.value.lower() if status else "missing"
        elif records := self.instance.get_asset_records([asset_key]):
            entry = records[0].asset_entry
            run = self.instance.get_run_by_id(entry.last_run_id) if entry.last_run_id else None
            if (
                run
                and run.is_failure
                and run.run_id != (entry.last_materialization and entry.last_materialization.run_id)
            ):
                return "failed"
        resolver = CachingStaleStatusResolver(
            self.instance, self.repository.asset_graph, LoadingContextForTest(self.instance)
        )
        return resolver.get_status(asset_key, key).value.lower()

    def shown(self, asset, key=None):
        """The metadata of the latest materialisation."""
        query = dg.AssetRecordsFilter(dg.AssetKey(asset), asset_partitions=[key] if key else None)
        (record,) = self.instance.fetch_materializations(query, limit=1).records
        return {name: value.value for name, value in record.asset_materialization.metadata.items()}


@pytest.fixture
def dagster(env):
    with dg.DagsterInstance.from_config(str(dagster_home(env.lake))) as instance:
        yield Dagster(env, instance)
