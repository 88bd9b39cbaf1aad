import shutil

import dagster as dg
import numpy as np
import pandas as pd
import pytest

from grb_assets.defs import automation, launch
from grb_assets.lake.tables import TABLES
from grb_assets.pipeline.assets import GRAPH
from grb_assets_tests.helpers import BURST_ASSETS, SAMPLE_ASSETS, mock_sample, name_of, process, raised, sql

NAMES = [name_of(k) for k in (1, 2, 3)]
PNG = "![figure](data:image/png;base64,iVBOR"


def of_bursts(dagster, asset):
    return [dagster.state(asset, name) for name in NAMES]


def test_every_asset_has_a_described_table(dagster):
    dg.Definitions.validate_loadable(dagster.defs)
    specs = {spec.key.path[0]: spec for spec in dagster.defs.resolve_all_asset_specs()}
    assert all(spec.description for spec in specs.values())
    for asset in GRAPH.assets:
        columns = specs[asset.name].metadata["dagster/column_schema"].columns
        assert [column.name for column in columns] == [column.name for column in TABLES[asset.name].columns]


@pytest.mark.parametrize(
    ("asset", "parents"),
    [
        ("hubble_diagram", "plateau_sample reconstructed_distances mcmc_posteriors pantheon_plus"),
        ("reconstructed_curves", "raw_light_curves symlog_batches bilstm_models population_bilstm overrides"),
        ("population_bilstm", "raw_light_curves"),
        ("plateau_fits", "raw_light_curves overrides"),
        ("plateau_sample", "platinum_table sample_files lake_plateaus overrides"),
        ("burst_physics", "plateau_fits curve_segments burst_spectra swift_catalogue"),
        ("lake_plateaus", "plateau_fits swift_catalogue raw_light_curves"),
        ("selection_function", "plateau_sample lake_plateaus lake_coverage overrides"),
    ],
)
def test_the_lineage_has_every_edge(dagster, asset, parents):
    node = dagster.repository.asset_graph.get(dg.AssetKey(asset))
    assert {key.path[0] for key in node.parent_keys} == set(parents.split())


def test_no_job_needs_an_asset_that_a_new_lake_lacks(dagster):
    """The UI warns that a run may fail if a parent outside it has never been materialised."""
    dagster.tick(automation.lake_changes)
    graph = dagster.repository.asset_graph
    for job in ("process_bursts", "calibrate"):
        own = dagster.repository.get_job(job).asset_layer.executable_asset_keys
        for parent in {parent for key in own for parent in graph.get(key).parent_keys} - own:
            assert not graph.get(parent).is_materializable or dagster.state(parent.path[0]) == "fresh"


def test_one_bad_burst_fails_alone_and_only_where_it_failed(dagster, mirror, env):
    assert dagster.launch(BURST_ASSETS, *NAMES, method="linear").success
    mirror.path(2).write_text("<html>Service unavailable</html>")
    assert not dagster.launch(BURST_ASSETS, *NAMES).success
    assert of_bursts(dagster, "raw_light_curves") == ["fresh", "failed", "fresh"]
    assert of_bursts(dagster, "reconstructed_curves") == ["fresh"] * 3
    assert sql(env.lake, "SELECT status FROM burst_status ORDER BY grb") == [("ok",), ("failed",), ("ok",)]


def test_a_command_leaves_true_partitions_and_a_run_of_its_job(dagster, mirror, env):
    mirror.path(3).write_text("not a curve")
    outcome = launch.execute(env, "process_bursts", keys=NAMES[::2], config={"method": "linear"}, assets=BURST_ASSETS)
    assert [failure.key for failure in outcome.failures] == [NAMES[2]]
    assert of_bursts(dagster, "raw_light_curves") == ["fresh", "missing", "failed"]
    assert of_bursts(dagster, "plateau_fits") == ["fresh", "missing", "missing"]
    of_job = dg.RunsFilter(
        job_name="process_bursts", tags={".dagster/repository": "__repository__@grb_assets.definitions"}
    )
    (run,) = dagster.instance.get_runs(of_job)
    assert run.tags["bursts"] == f"{NAMES[0]}, {NAMES[2]}"


def test_a_burst_shows_its_numbers_and_figures(dagster, env):
    dagster.launch(BURST_ASSETS, NAMES[0], method="linear")
    curves, fit = (dagster.shown(asset, NAMES[0]) for asset in ("reconstructed_curves", "plateau_fits"))
    assert [(curves["dagster/row_count"],)] == sql(env.lake, "SELECT count(*) FROM reconstructed_curves")
    ((log_ta,),) = sql(env.lake, "SELECT log_ta FROM plateau_fits WHERE model = 'willingale'")
    assert fit["log Ta (s)"].startswith(f"{log_ta:.2f} ±")
    assert curves["figure linear"].startswith(PNG) and fit["figure fit"].startswith(PNG)


def test_a_subset_makes_and_reports_what_it_needs_under_the_bursts_own_name(dagster, env):
    assert dagster.launch(["plateau_fits"], "600102").success
    made = sql(env.lake, f"SELECT asset FROM provenance WHERE grb = '{NAMES[0]}' ORDER BY 1")
    assert made == [("plateau_fits",), ("raw_light_curves",)]
    assert dagster.instance.get_dynamic_partitions("bursts") == [NAMES[0]]
    assert [dagster.state(asset, NAMES[0]) for asset in BURST_ASSETS[:3]] == ["fresh", "fresh", "missing"]


def test_a_mistyped_partition_fails_and_is_not_kept(dagster):
    assert not dagster.launch(BURST_ASSETS, "699999").success
    assert dagster.instance.get_dynamic_partitions("bursts") == []


@pytest.mark.parametrize("config", [{"method": "bilstn"}, {"product": "bat"}])
def test_the_launchpad_refuses_a_mistyped_choice(dagster, config):
    with pytest.raises(dg.DagsterInvalidConfigError):
        dg.validate_run_config(dagster.repository.get_job("process_bursts"), {"ops": {"bursts": {"config": config}}})


def test_skipped_bursts_can_be_found(dagster, mirror):
    mirror.path(2).unlink()
    result = dagster.launch(BURST_ASSETS, *NAMES, method="linear")
    messages = [entry.user_message for entry in dagster.instance.all_logs(result.run_id)]
    assert f"1 skipped, since the archive has no curve for this burst yet: {NAMES[1]}" in messages
    assert [row.data["grb"] for row in dagster.shown("burst_status")["skipped bursts"].records] == [NAMES[1]]


def test_shared_inputs_make_only_their_readers_stale(dagster, env, mirror):
    dagster.launch(BURST_ASSETS, NAMES[0], method="bilstm")
    dagster.launch(BURST_ASSETS, NAMES[1], method="linear")
    mirror.add(4)
    assert dagster.launch(["swift_catalogue"]).success
    assert dagster.launch(["population_bilstm"], origin="retrained", steps=2, networks=1, hold_out=0.0).success
    assert of_bursts(dagster, "raw_light_curves") == ["fresh", "fresh", "missing"]
    assert of_bursts(dagster, "reconstructed_curves") == ["stale", "fresh", "missing"]
    assert len(dagster.instance.get_dynamic_partitions("bursts")) == 4


def test_a_change_of_state_is_not_a_new_materialisation(dagster, env):
    dagster.launch(BURST_ASSETS, NAMES[0], method="linear")
    with raised("plateau_fits"):
        dagster.tick(automation.lake_changes)
        assert dagster.state("uncertainty_tables", NAMES[0]) == "stale"
        assert dagster.shown("plateau_fits", NAMES[0])["reason"] == "the code of plateau_fits has changed"
    dagster.tick(automation.lake_changes)
    assert dagster.state("uncertainty_tables", NAMES[0]) == "fresh"
    assert len(dagster.instance.fetch_materializations(dg.AssetKey("plateau_fits"), limit=9).records) == 1


def test_a_new_history_is_filled_from_the_lake(dagster, env, mirror):
    mirror.path(2).write_text("not a curve")
    process(env, NAMES)
    shutil.rmtree(env.lake.root / "bursts" / NAMES[2])
    dagster.tick(automation.lake_changes)
    assert of_bursts(dagster, "raw_light_curves") == ["fresh", "failed", "missing"]


def test_a_later_op_of_the_same_run_is_not_skipped(dagster, env):
    dagster.instance.add_dynamic_partitions("bursts", NAMES[:1])
    selection = [dg.AssetKey(name) for name in ("raw_light_curves", "gap_benchmark")]
    config = {"ops": {"gap_benchmark": {"config": {"methods": "linear"}}}}
    job = dagster.repository.get_job("__ASSET_JOB")
    job.execute_in_process(config, instance=dagster.instance, partition_key=NAMES[0], asset_selection=selection)
    assert sql(env.lake, "SELECT method, n_bursts FROM gap_benchmark") == [("linear", 1)]


def test_a_calibration_keeps_its_settings_and_shows_its_result(dagster, env, tmp_path):
    sample = pd.DataFrame(vars(mock_sample(20, np.random.default_rng(0))))
    sample.assign(z=sample.z / 2.5).to_csv(tmp_path / "mine.csv")
    assert dagster.launch(SAMPLE_ASSETS[:5], "mine", sample="mine.csv", network="lcdm", members=5).success
    chains = sql(env.lake, "FROM posterior_summary")
    assert dagster.launch(["hubble_diagram"], "mine").success
    assert sql(env.lake, "FROM posterior_summary") == chains
    ((a, network),) = sql(
        env.lake, "SELECT median, network FROM posterior_summary WHERE analysis = 'default' AND parameter = 'a'"
    )
    shown = dagster.shown("posterior_summary", "mine")
    assert network == "lcdm" and shown["a"].startswith(f"{a:.3f} ±") and shown["figure plane"].startswith(PNG)
    assert dagster.shown("plateau_sample", "mine")["made from"] == "sample_files"
    assert [dagster.state(asset) for asset in ("pantheon_plus", "distance_network")] == ["fresh"] * 2
    assert [dagster.state(asset, "mine") for asset in SAMPLE_ASSETS[-3:]] == ["fresh", "missing", "missing"]
