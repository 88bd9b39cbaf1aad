"""Results are kept until better ones exist, and settings until the user changes them."""

import numpy as np
import pandas as pd
import pytest

from grb_assets.curves.plateau import scorer
from grb_assets.errors import ArchiveError
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.bursts import selection
from grb_assets.pipeline.bursts.selection import BURSTS
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.engine import removal
from grb_assets.sources.anchors import pantheon
from grb_assets_tests.helpers import make, mock_sample, name_of, process, results, simulated_lake, sql, states

NAME = name_of(1)
QUICK = {"network": "gp", "members": 20, "max_steps": 10}


def fail(*_):
    raise ArchiveError("the archive answered 500")


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr("grb_assets.pipeline.engine.displays.bring_up_to_date", lambda *_: None)


@pytest.fixture
def table(tmp_path, no_figures):
    sample = pd.DataFrame(vars(mock_sample(20, np.random.default_rng(0))))
    sample.assign(z=sample.z / 2.5).to_csv(path := tmp_path / "one.csv")
    return path


def test_failed_fetches_leave_the_lakes_sample_whole(tmp_path, monkeypatch, no_figures):
    env = simulated_lake(tmp_path, 16)
    process(env, names := selection.listed(env))
    make(env, ["posterior_summary"], sample="lake", **QUICK)
    before = sql(tmp_path, "FROM posterior_summary")
    monkeypatch.setattr("grb_assets.sources.simulator.flux_qdp", fail)
    assert {record.status for record in process(env, names).values()} == {"failed"}
    assert not make(env, ["posterior_summary"], ["lake"], force=True).failures
    assert before and sql(tmp_path, "FROM posterior_summary") == before
    assert states(env, "plateau_sample") == {"simulated": "fresh"}


def test_a_method_that_raises_blocks_no_other_and_can_be_removed(env, mirror, monkeypatch):
    monkeypatch.setattr("grb_assets.curves.methods.gp.train", fail)
    assert process(env, [NAME], method="gp")[NAME].status == "failed"
    mirror.write(1, 40)
    process(env, [NAME], method="linear")
    assert [states(env)["uncertainty_tables", NAME, method] for method in ("linear", "gp")] == ["fresh", "missing"]
    assert removal.remove_variant(GRAPH, env, BURSTS, NAME, "gp")
    assert sql(env.lake, "SELECT DISTINCT status, method FROM burst_status, symlog_batches") == [("ok", "linear")]


def test_a_plotting_error_costs_only_the_figure(env, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr("grb_assets.plots.previews.preview", fail)
        record = process(env, [NAME])[NAME]
    entry = record.entries["reconstructed_curves/linear"]
    assert record.status == "ok" and entry.rows["reconstructed_curves"] and not entry.figure_files
    assert process(env, [NAME])[NAME].entries["reconstructed_curves/linear"].figure_files


def test_settings_stay_until_they_are_changed(env):
    stored = """SELECT variant, settings ->> 'seed', settings ->> 'rise' FROM provenance
                WHERE asset IN ('plateau_fits', 'uncertainty_tables') ORDER BY ALL"""
    process(env, [NAME], rise=True, seed=3)
    process(env, [NAME], method="gp")
    process(env, [NAME], method="linear")
    assert sql(env.lake, stored) == [("gp", "0", "true"), ("linear", "3", "true"), (None, None, "true")]
    process(env, [NAME], rise=False)
    assert sql(env.lake, stored)[-1] == (None, None, "false")


def test_making_only_the_raw_curve_removes_nothing_downstream(env, mirror):
    process(env, [NAME])
    before = sql(env.lake, "FROM reconstructed_curves")
    mirror.write(1, 40)
    make(env, ["raw_light_curves"], [NAME])
    assert sql(env.lake, "FROM reconstructed_curves") == before
    assert states(env, "raw_light_curves") == {NAME: "fresh"} and states(env, "reconstructed_curves") == {NAME: "stale"}


def test_a_curve_that_becomes_too_short_takes_its_reconstruction_along(env, mirror):
    process(env, [NAME])
    mirror.write(1, 1)
    assert process(env, [NAME])[NAME].status == "skipped"
    assert [asset for _, asset, _, _ in results(env.lake)] == [
        "burst_physics",
        "curve_segments",
        "forecasts",
        "plateau_fits",
        "raw_light_curves",
    ]


def test_samples_of_different_m_b_each_keep_their_network(env, table):
    (other := table.with_name("other.csv")).write_bytes(table.read_bytes())
    make(env, ["reconstructed_distances"], sample=str(table), m_b=-19.0, **QUICK)
    make(env, ["reconstructed_distances"], sample=str(other), **QUICK)
    assert states(env, "reconstructed_distances") == {"one": "fresh", "other": "fresh"}
    one, two = (
        mean
        for (mean,) in sql(
            env.lake, "SELECT avg(log_dl_cm) FROM reconstructed_distances GROUP BY sample ORDER BY sample"
        )
    )
    assert two - one == pytest.approx(0.35 / 5, abs=1e-4)

    removal.remove_partition(GRAPH, env, SAMPLES, "one")
    assert sql(env.lake, "SELECT m_b, (SELECT count(*) FROM pantheon_plus) FROM distance_network") == [(-19.35, 1590)]


def test_a_setting_that_fails_is_not_kept(env, table, monkeypatch):
    make(env, ["reconstructed_distances"], sample=str(table), **QUICK)
    monkeypatch.setattr("grb_assets.cosmology.networks.gp.train", fail)
    assert make(env, ["reconstructed_distances"], ["one"], device="cuda").failures
    assert not make(env, ["reconstructed_distances"], ["one"]).failures
    assert states(env, "distance_network") == {"": "fresh"}


@pytest.mark.parametrize("is_first", [False, True])
def test_a_new_network_that_fails_blocks_nothing(env, table, monkeypatch, is_first):
    monkeypatch.setattr("grb_assets.cosmology.networks.paper.train", fail)
    if not is_first:
        make(env, ["reconstructed_distances"], sample=str(table), **QUICK)
    assert make(env, ["reconstructed_distances"], sample=str(table), network="paper", device="cuda").failures
    assert not make(env, ["reconstructed_distances"], ["one"], network="lcdm", members=20).failures
    assert env.lake.record("shared/sample-one").settings["device"] == "cpu"


def test_a_setting_that_fails_downstream_leaves_the_calibration_whole(env, table, monkeypatch):
    make(env, ["posterior_summary"], sample=str(table), **QUICK)
    everything = "SELECT asset, variant, data_version FROM provenance ORDER BY ALL"
    before = sql(env.lake, everything)
    with monkeypatch.context() as patched:
        patched.setitem(vars(GRAPH["mcmc_posteriors"]), "compute", fail)
        assert make(env, ["posterior_summary"], ["one"], m_b=-19.0).failures
    assert sql(env.lake, everything) == before
    assert not make(env, ["posterior_summary"], ["one"]).failures
    assert sql(env.lake, everything) == before


def test_the_cross_check_keeps_the_settings_that_it_was_asked_with(env, table):
    make(env, ["reconstructed_distances"], sample=str(table), **QUICK)
    make(env, ["reconstructed_distances"], ["one"], network="lcdm")
    assert sql(env.lake, "SELECT members FROM distance_network WHERE network = 'gp'") == [(20,)]


def test_force_trains_the_network_again_only_if_it_is_asked_for(env, table, monkeypatch):
    make(env, ["reconstructed_distances"], sample=str(table), **QUICK)
    monkeypatch.setattr("grb_assets.cosmology.networks.gp.train", fail)
    assert not make(env, ["reconstructed_distances"], ["one"], force=True).failures
    assert make(env, ["distance_network", "reconstructed_distances"], ["one"], force=True).failures


def test_a_group_of_analyses_stays_until_it_is_switched_off(env, table):
    count = "SELECT count(DISTINCT analysis) FROM posterior_summary"
    make(env, ["posterior_summary"], sample=str(table), evolution=True, **QUICK)
    make(env, ["posterior_summary"], ["one"], seed=1)
    assert sql(env.lake, count) == [(5,)]
    make(env, ["posterior_summary"], ["one"], evolution=False)
    assert sql(env.lake, count) == [(4,)]


@pytest.mark.parametrize(
    ("path", "stale"), [(scorer.FILES["window"], "plateau_fits"), (pantheon.TABLE, "pantheon_plus")]
)
def test_a_changed_data_file_makes_its_readers_stale(env, monkeypatch, path, stale):
    process(env, [NAME])
    make(env, ["pantheon_plus"])
    read_bytes, stat = type(path).read_bytes, type(path).stat
    # The package's own file stays as it is: it is made to look like another.
    monkeypatch.setattr(type(path), "read_bytes", lambda self: b"new" if self == path else read_bytes(self))
    monkeypatch.setattr(type(path), "stat", lambda self, **k: stat(path.parent if self == path else self, **k))
    assert set(states(env, stale).values()) == {"stale"} and states(env, "symlog_batches") == {NAME: "fresh"}
