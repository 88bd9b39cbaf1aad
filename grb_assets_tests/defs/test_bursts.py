import dagster as dg
import pytest
from dagster._core.definitions.data_version import CachingStaleStatusResolver, StaleStatus
from dagster._core.loader import LoadingContextForTest

from grb_assets.defs.build import definitions
from grb_assets.defs.home import dagster_home
from grb_assets.defs.launch import materialize
from grb_assets.defs.resources import LakeResource
from grb_assets.errors import GrbError
from grb_assets.lake.tables import TABLES
from grb_assets.pipeline.burst_steps import UPSTREAM
from grb_assets_tests.helpers import name_of, sql

NAMES = [name_of(k) for k in (1, 2, 3)]
CURVES = dg.AssetKey("reconstructed_curves")


@pytest.fixture
def defs(archive):
    return definitions(LakeResource(path=str(archive.lake.root), mirror=archive.mirror))


@pytest.fixture
def instance(archive):
    with dg.DagsterInstance.from_config(str(dagster_home(archive.lake))) as made:
        made.add_dynamic_partitions("bursts", NAMES)
        yield made


def backfill(defs, instance, first=NAMES[0], last=NAMES[-1], **options):
    tags = {"dagster/asset_partition_range_start": first, "dagster/asset_partition_range_end": last}
    config = {"ops": {"bursts": {"config": {"method": "linear"}}}}
    job = defs.resolve_job_def("process_bursts")
    return job.execute_in_process(config, instance=instance, tags=tags, raise_on_error=False, **options)


def statuses(defs, instance):
    found = instance.get_status_by_partition(CURVES, NAMES, defs.resolve_assets_def(CURVES).partitions_def)
    return [found[name] and found[name].value for name in NAMES]


def test_every_asset_has_a_described_table(defs):
    dg.Definitions.validate_loadable(defs)
    for spec in defs.resolve_all_asset_specs():
        columns = spec.metadata["dagster/column_schema"].columns
        assert [column.name for column in columns] == [column.name for column in TABLES[spec.key.path[0]].columns]
        assert spec.description


def test_one_bad_burst_fails_alone(defs, instance, mirror, archive):
    assert backfill(defs, instance).success
    assert statuses(defs, instance) == ["MATERIALIZED"] * 3
    mirror.path(2).write_text("<html>Service unavailable</html>")
    assert not backfill(defs, instance).success
    assert statuses(defs, instance) == ["MATERIALIZED", "FAILED", "MATERIALIZED"]
    assert sql(archive.lake, "SELECT status FROM burst_status ORDER BY grb") == [("ok",), ("failed",), ("ok",)]


def test_a_command_leaves_true_partitions_too(defs, instance, mirror, archive):
    mirror.path(3).write_text("not a curve")
    with pytest.raises(GrbError, match="1 of 2 bursts failed"):
        materialize(archive, "test", list(UPSTREAM), {"bursts": {"method": "linear", "bursts": NAMES[::2]}})
    assert statuses(defs, instance) == ["MATERIALIZED", None, "FAILED"]


def test_reconstruction_shows_rows_and_a_figure_and_is_fresh(defs, instance, archive):
    materialize(archive, "test", ["swift_catalogue", "population_bilstm"], {})
    backfill(defs, instance, last=NAMES[0])
    shown = instance.get_latest_materialization_event(CURVES).asset_materialization.metadata
    assert [(shown["dagster/row_count"].value,)] == sql(archive.lake, "SELECT count(*) FROM reconstructed_curves")
    assert shown["figure linear"].value.startswith("![figure](data:image/png;base64,iVBOR")
    resolver = CachingStaleStatusResolver(instance, defs.resolve_asset_graph(), LoadingContextForTest(instance))
    assert {resolver.get_status(dg.AssetKey(asset), NAMES[0]) for asset in UPSTREAM} == {StaleStatus.FRESH}


def test_a_subset_makes_what_it_needs_and_no_more(defs, instance, archive):
    instance.add_dynamic_partitions("bursts", ["600102"])
    assert backfill(defs, instance, "600102", "600102", asset_selection=[dg.AssetKey("plateau_fits")]).success
    made = sql(archive.lake, f"SELECT asset FROM provenance WHERE grb = '{NAMES[0]}' ORDER BY 1")
    assert made == [("plateau_fits",), ("raw_light_curves",)]
