"""Samples of the user's choosing, their selection, and the verdicts on them."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table

import grb_assets
from grb_assets.cosmology.distances import Distances
from grb_assets.cosmology.robustness import Study
from grb_assets.errors import GrbError, InputError
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.bursts import selection
from grb_assets.pipeline.calibration import calibration_tests, conditions
from grb_assets.pipeline.engine.survey import Survey
from grb_assets.pipeline.publish.status import samples_behind
from grb_assets_tests.helpers import grb, make, mock_sample, name_of, process, raised, simulated_lake, sql

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK = {"network": "lcdm"}


@pytest.fixture
def table():
    bursts = mock_sample(300, np.random.default_rng(0))
    return pd.DataFrame(vars(bursts[bursts.z < 2.2]))


def verdicts(lake, sample):
    return dict(sql(lake, f"SELECT test, verdict FROM calibration_tests WHERE sample = '{sample}'"))


def test_samples_of_the_lake_stand_side_by_side_and_follow_it(tmp_path):
    env = simulated_lake(tmp_path, 27)
    *first, last = selection.listed(env)
    process(env, first)
    grb_assets.calibrate("lake", lake=tmp_path, **QUICK)
    grb_assets.calibrate(name="steep", where="alpha > 1.3 AND z > 0.6", lake=tmp_path, **QUICK)
    members = "SELECT grb FROM plateau_sample WHERE sample = 'steep' ORDER BY 1"
    chosen = """SELECT grb FROM plateau_sample JOIN plateau_fits USING (grb)
                WHERE sample = 'simulated' AND model = 'willingale' AND alpha > 1.3 AND z > 0.6 ORDER BY 1"""
    assert sql(tmp_path, members) == sql(tmp_path, chosen)
    (_, whole), (name, part) = sql(tmp_path, "SELECT sample, calibrators FROM sample_comparison ORDER BY 1")
    assert name == "steep" and part < whole
    assert verdicts(tmp_path, "steep")["selection"].startswith("Allowing for the measured selection")
    kept = dict(sql(tmp_path, "SELECT sample, avg(probability) FROM selection_function GROUP BY 1"))
    assert kept["steep"] < 0.8 * kept["simulated"]
    faint, plain = sql(
        tmp_path,
        """SELECT probability FROM selection_function
           WHERE sample = 'simulated' AND log_ta = 4 AND log_fa IN (-14, -11) ORDER BY log_fa""",
    )
    assert faint[0] < 0.2 and plain[0] > 0.8

    measured = env.lake.record("shared/sample-simulated").entries["selection_function"]
    process(env, [last])
    assert sorted(samples_behind(Survey(GRAPH, env))) == ["simulated", "steep"]
    make(env, ["posterior_summary"], ["simulated", "steep"])
    assert sql(tmp_path, members) == sql(tmp_path, chosen)
    assert env.lake.record("shared/sample-simulated").entries["selection_function"].inputs == measured.inputs

    # As in Dagster, where the sample's name is a new partition.
    assert not make(env, ["calibration_tests"], ["mixed"], where="log_ta - log10(1 + z) > 3", **QUICK).failures
    assert "cannot be simulated: a soft limit at" in verdicts(tmp_path, "mixed")["selection"]


def test_a_flux_limit_cuts_a_table_and_is_allowed_for(tmp_path, table):
    limit = 10 ** table.log_fx.quantile(0.25)
    found = grb_assets.calibrate(table, lake=tmp_path, flux_limit=limit, **QUICK).set_index(["analysis", "parameter"])
    assert found.n_bursts["default", "a"] == (10**table.log_fx >= limit).sum()
    assert found.selection["default", "a"] == "flux limit" and found.converged.all()
    assert -1.5 < found["median"]["default", "a"] < found["median"]["uncorrected", "a"] - 0.02
    a, c0 = found["median"]["default_2d"][["a", "c0"]]
    log_lx, log_t_rest = np.array(sql(tmp_path, "SELECT log_lx, log_t_rest FROM plane_residuals")).T
    assert abs(np.mean(log_lx - c0 - a * log_t_rest)) < 0.03


def test_residuals_are_those_of_the_quoted_plane(tmp_path, table):
    plane = grb_assets.calibrate(table, lake=tmp_path, **QUICK).query("analysis == 'default'")
    a, b, c0, _ = plane["median"]
    with grb_assets.open_lake(tmp_path) as lake:
        rows = lake.sql("FROM plane_residuals").df()
    np.testing.assert_allclose(rows.residual, rows.log_lx - c0 - a * rows.log_t_rest - b * rows.log_lpeak, atol=1e-9)
    assert rows.residual_sigmas.std() == pytest.approx(1, abs=0.1) and rows.log_lpeak.mean() == pytest.approx(
        52, abs=0.3
    )
    assert len(verdicts(tmp_path, "table")) == 8


def test_an_export_of_two_samples_is_read_back_as_two(tmp_path, table):
    table.to_csv(tmp_path / "mine.csv")
    quick = ("--network", "lcdm")
    printed = grb("calibrate", "--sample", "mine.csv", *quick, cwd=tmp_path).stdout
    assert "to quote" in printed and "WARNING: Selection is unknown" in printed and "paper" not in printed
    printed = grb(
        "calibrate", "--sample", "mine", "--where", "z < 1.5", "--name", "near", "--all", *quick, cwd=tmp_path
    )
    assert "paper_2d" in printed.stdout
    grb("export", "plateau_sample", "--out", "two.csv", cwd=tmp_path)
    grb("calibrate", "--sample", "two.csv", *quick, cwd=tmp_path)
    found = dict(sql(tmp_path / "data_lake", "SELECT sample, a FROM sample_comparison"))
    assert found["two-mine"] == pytest.approx(found["mine"]) != found["near"] == pytest.approx(found["two-near"])
    grb("plot", "samples", "corner", "--sample", "near", "--analysis", "paper", "--out", "plots", cwd=tmp_path)
    assert {"samples", "corner_near_paper"} <= {path.stem for path in (tmp_path / "plots").rglob("*.png")}


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("redshift < 2", '"redshift" not found'),
        ("z <", "syntax error"),
        ("z < 2; SELECT 1", "one condition"),
        ("z < (SELECT 2)", "one condition"),
        ("z < 2 FROM 'other.csv'", "one condition"),
    ],
)
def test_a_bad_condition_is_named_and_leaves_no_sample(env, tmp_path, table, where, message):
    table.to_csv(path := tmp_path / "mine.csv")
    (failure,) = make(env, ["hubble_diagram"], ["part"], sample=str(path), where=where, **QUICK).failures
    assert message in failure.reason and env.lake.names("shared/sample-") == []


def test_a_condition_needs_a_name_that_is_free(tmp_path):
    with pytest.raises(InputError, match="give it a --name"):
        grb_assets.calibrate("lake", where="z < 2", lake=tmp_path)
    with pytest.raises(InputError, match="no ready sample has"):
        grb_assets.calibrate("lake", where="z < 2", name="platinum", lake=tmp_path)


def test_a_condition_is_split_only_at_its_outer_ands():
    parts = conditions.parse("plateau_fits.Alpha BETWEEN 1 AND 2 AND (z < 1 OR grb = 'A AND B')")
    assert [set(part.columns) for part in parts] == [{"alpha"}, {"z", "grb"}]


def test_stale_fits_are_made_again_without_asking_the_archive(env, mirror):
    names = [name_of(1), name_of(2)]
    process(env, names)
    mirror.path(1).unlink()
    mirror.path(2).unlink()
    process(env, names[1:])
    (env.lake.root / "overrides.csv").write_text("grb,t_start_s\n" + "".join(f"{name},700\n" for name in names))
    with pytest.raises(GrbError, match="flux scale"):
        grb_assets.calibrate("lake", lake=env.lake.root, mirror=env.mirror, **QUICK)
    assert np.ravel(sql(env.lake, "SELECT DISTINCT t_start_s FROM plateau_fits")) == pytest.approx([700])
    assert sql(env.lake, "SELECT status FROM burst_status ORDER BY grb") == [("ok",), ("failed",)]


def test_fits_that_a_release_has_made_stale_are_made_again(env):
    version = "SELECT code_version FROM provenance WHERE asset = 'plateau_fits'"
    process(env, [name_of(1)])
    (before,) = sql(env.lake, version)
    with raised("plateau_fits"), pytest.raises(GrbError, match="flux scale"):
        grb_assets.calibrate("lake", lake=env.lake.root, mirror=env.mirror, **QUICK)
    assert sql(env.lake, version) == [("next",)] != [before]


def test_a_table_that_is_named_like_a_ready_sample_and_cuts_that_do_nothing_are_pointed_out(tmp_path, table):
    table[:30].to_csv(tmp_path / "long.csv")
    words = ("--sample", "long.csv", "--platinum-cuts", "--network", "lcdm")
    warned = grb("calibrate", *words, cwd=tmp_path).stderr
    assert "long is your table" in warned and "cuts nothing" in warned


def test_an_astropy_table_keeps_its_units_and_takes_the_name_that_it_is_given(tmp_path, table):
    table.to_csv(tmp_path / "mine.csv")
    grb_assets.calibrate(tmp_path / "mine.csv", lake=tmp_path, **QUICK)
    in_si = Table.from_pandas(table[:60].assign(log_fx=table.log_fx - 3), units={"log_fx": "dex(W/m2)"})
    assert set(grb_assets.calibrate(in_si, name="mine", lake=tmp_path)["sample"]) == {"mine"}
    stored = np.ravel(sql(tmp_path, "SELECT log_fx FROM plateau_sample ORDER BY 1"))
    np.testing.assert_allclose(stored, np.sort(table.log_fx[:60]))


def test_a_calibration_heeds_verdicts_that_have_not_been_run(demo, tmp_path):
    lake, members = shutil.copytree(demo / "grb_demo", tmp_path / "lake"), "SELECT grb FROM plateau_sample ORDER BY 1"
    (first,), (second,), *others = sql(lake, members)
    (lake / "overrides.csv").write_text(f"grb,verdict\n{first},reject\n{second},reject\n")
    grb_assets.calibrate("lake", lake=lake)
    assert sql(lake, members) == others


@pytest.mark.parametrize("k", [0, 4])
def test_evolution_that_only_the_calibrators_show_is_warned_of(k):
    bursts = mock_sample(300, np.random.default_rng(0))
    is_near, stretch = bursts.z < 2.2, np.log10(1 + bursts.z)
    # The far bursts cancel the trend of the near ones.
    trend = np.where(is_near, stretch - stretch[is_near].mean(), 0)
    trend -= ~is_near * (far := stretch - stretch[~is_near].mean()) * (trend @ stretch) / (far[~is_near] ** 2).sum()
    study = Study(replace(bursts, log_fx=bursts.log_fx + k * trend), Distances.lcdm(bursts.z).log_dl_cm, None)
    found = calibration_tests._evolution(study, study[is_near])
    assert found.p_value > 0.05 and found.is_warning == ("calibrators alone" in found.verdict) == bool(k)
