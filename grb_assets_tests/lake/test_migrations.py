"""Lakes that release 0.1.0 wrote."""

import json
import zipfile
from pathlib import Path

import pytest

from grb_assets.curves.population import shipped
from grb_assets.files import sha256
from grb_assets.lake import store
from grb_assets.lake.store import Lake
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.sources.anchors import pantheon
from grb_assets.weights import to_bytes
from grb_assets_tests.helpers import make, process, sql, states


def unpack(name, root):
    with zipfile.ZipFile(Path(__file__).with_name(name)) as stored:
        stored.extractall(root)


@pytest.fixture
def old(tmp_path):
    """Bursts by three methods, imports, an override, a benchmark, and a calibration by two networks.

    `row_counts.json` is what 0.1.0 itself found in its tables. Two large files are made again from the package's data.
    """
    unpack("lake_v1_calibrated.zip", tmp_path)
    Lake(tmp_path).put(
        "shared/supernovae", "weights.safetensors", to_bytes({"log_dl_cm": pantheon.supernovae().covariance})
    )
    Lake(tmp_path).put("shared/population_bilstm", "weights.safetensors", to_bytes(shipped.weights()))
    return tmp_path


def assert_whole(root):
    for table, count in json.loads((root / "row_counts.json").read_text()).items():
        assert sql(root, f"SELECT count(*) FROM {table}") == [(count,)], table


def test_a_lake_with_its_database_opens_and_can_grow(tmp_path):
    unpack("lake_v1.zip", tmp_path)
    counts = sql(tmp_path, "SELECT asset, sum(n_rows) FROM provenance GROUP BY 1")
    assert len(counts) == 7 and all(
        sql(tmp_path, f"SELECT count(*) FROM {asset}") == [(rows,)] for asset, rows in counts
    )
    assert sql(tmp_path, "SELECT count(DISTINCT grb), count(DISTINCT method) FROM reconstructed_curves") == [(3, 2)]
    assert process(Environment(Lake.open(tmp_path)), ["SIMULATED00001"], method="gp")["SIMULATED00001"].status == "ok"
    assert sql(tmp_path, "SELECT count(DISTINCT method) FROM reconstructed_curves") == [(3,)]


def test_every_row_and_setting_survives_and_no_reconstruction_of_a_fetched_curve_is_redone(old):
    env = Environment(Lake.open(old), folder=old)
    assert env.lake.settings["format_version"] == 2
    assert_whole(old)
    of_bursts = {key: state for key, state in states(env).items() if key[1] not in ("", "mock")}
    assert len(of_bursts) == 40
    for (asset, name, _), state in of_bursts.items():  # Imports are read again, and plateaus have a new fitter.
        record = env.lake.record(f"bursts/{name}")
        is_redone = record.is_imported or (GRAPH[asset].group in ("plateaus", "forecasts") and bool(record.sources))
        assert (state in ("stale", "missing")) == is_redone
    assert states(env, "distance_network") == {"": "fresh"} and states(env, "swift_catalogue") == {"": "stale"}
    record = env.lake.record("bursts/SIMULATED00002")
    assert record.settings["rise"] and record.variants["willingale"]["seed"] == 3

    chains = env.lake.record("shared/sample-mock").entries["mcmc_posteriors/main"].files
    make(env, ["plateau_sample"], sample="mock.csv")
    assert states(env)["mcmc_posteriors", "mock", "main"] == "stale"  # They stay until they are made again.
    assert env.lake.record("shared/sample-mock").entries["mcmc_posteriors/main"].files == chains
    assert_whole(old)


@pytest.mark.parametrize("writes", [0, 1, 2, 5, 9])
def test_a_kill_during_the_migration_loses_nothing(old, monkeypatch, writes):
    allowed, write = iter(range(writes)), store.write_atomically

    def until_killed(path, data, **options):
        if next(allowed, None) is None:
            raise SystemExit
        write(path, data, **options)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(store, "write_atomically", until_killed)
        Lake.open(old)
    assert_whole(old)


def test_a_lake_that_cannot_be_migrated_is_read_as_it_is(old, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Lake, "lock", refuse)
    assert Lake.open(old).settings["format_version"] == 1
    assert_whole(old)


def test_a_curve_from_a_truncated_download_is_made_again(old):
    (source,) = json.loads((old / "bursts/SIMULATED00001/manifest.json").read_text())["sources"]
    (download := old / "downloads" / source["sha256"]).write_bytes(download.read_bytes()[:3000])
    env = Environment(Lake.open(old))
    assert states(env, "plateau_fits")["SIMULATED00001"] == "stale"
    process(env, ["SIMULATED00001"], method="bilstm")
    assert (
        sha256(download.read_bytes()) == source["sha256"] and states(env, "plateau_fits")["SIMULATED00001"] == "fresh"
    )


def test_new_columns_are_filled_from_the_settings(old):
    query = "SELECT DISTINCT p.m_b, n.m_b, seed FROM pantheon_plus p, distance_network n"
    assert sql(old, query) == [(-19.35, -19.35, 0)]


def test_each_network_keeps_the_settings_that_it_was_trained_with(old):
    sample = json.loads((path := old / "shared/sample-mock/manifest.json").read_text())
    last = list(sample["requests"].values())[-1]
    earlier, members = last["network"], last["members"]
    last |= {"network": "gp", "members": members + 1}
    path.write_text(json.dumps(sample))
    env = Environment(Lake.open(old), folder=old)
    make(env, ["plateau_sample"], sample="mock.csv")
    assert env.lake.record("shared/sample-mock").variants[earlier]["members"] == members
    assert states(env)["distance_network", "", f"{earlier} members={members}"] == "fresh"
