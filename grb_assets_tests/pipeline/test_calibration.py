import numpy as np
import pandas as pd
import pytest

import grb_assets
from grb_assets.errors import GrbError, InputError, NoResultError
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.bursts import selection
from grb_assets.pipeline.engine.survey import Survey
from grb_assets.pipeline.publish.status import samples_behind
from grb_assets.sources import platinum, sample_file, simulator
from grb_assets_tests.helpers import environment, make, mock_sample, name_of, process, simulated_lake, sql, states

LAKE = {"sample": "lake", "network": "gp", "members": 50}


def read(path):
    return sample_file.parse(path.read_bytes(), str(path)).sample


@pytest.fixture
def table():
    return pd.DataFrame(vars(mock_sample(30, np.random.default_rng(0))))


def test_a_new_burst_flows_through_to_the_posterior(tmp_path):
    env, query = (
        simulated_lake(tmp_path, 21),
        "SELECT n_bursts, median FROM posterior_summary WHERE analysis = 'paper' AND parameter = 'a'",
    )
    *first, last = selection.listed(env)
    process(env, first)
    make(env, ["hubble_diagram"], **LAKE)
    before = sql(tmp_path, query)
    process(env, [last])
    assert samples_behind(Survey(GRAPH, env)) == ["simulated"]
    make(env, ["plateau_sample"], ["simulated"])
    assert sql(tmp_path, query) == before and states(env, "posterior_summary") == {"simulated": "stale"}
    make(env, ["hubble_diagram"], ["simulated"])
    after = sql(tmp_path, query)
    assert after[0][0] == before[0][0] + 1 and after[0][1] != before[0][1]
    assert sql(
        tmp_path, "SELECT count(*) FROM (SELECT grb FROM plateau_sample UNION SELECT grb FROM sample_exclusions)"
    ) == [(21,)]
    ((log_t,),) = sql(tmp_path, f"SELECT log_t_rest FROM plateau_sample WHERE grb = '{last}'")
    assert log_t == pytest.approx(simulator.burst(20).log_ta - np.log10(1 + simulator.burst(20).z), abs=0.2)

    for name in first:
        env.lake.remove(f"bursts/{name}")
    (failure,) = make(env, ["hubble_diagram"], ["simulated"]).failures
    assert "8 or more bursts" in failure.reason
    assert sql(tmp_path, query) == after and states(env, "posterior_summary") == {"simulated": "stale"}


def test_another_flux_scale_names_the_setting_and_leaves_no_sample(env):
    process(env, [name_of(1)])
    (failure,) = make(env, ["plateau_sample"], **LAKE).failures
    assert "--product burst-analyser" in failure.reason and env.lake.names("shared/sample-") == []


def test_two_tables_with_one_stem_keep_apart(env, tmp_path, table):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        table.to_csv(path := tmp_path / folder / "sample.csv")
        make(env, ["plateau_sample"], sample=str(path))
    assert env.lake.names("shared/sample-") == ["sample", "sample-b"]


def test_a_users_table_gives_the_same_sample_in_any_dress(tmp_path, table):
    observed = table.assign(log_t_obs=table.log_t_rest + np.log10(1 + table.z), photon_index_plateau=2.0)
    observed.drop(columns=["log_t_rest", "log_k_plateau"]).rename(columns=str.upper).to_csv(
        path := tmp_path / "s.csv", sep=";", decimal=","
    )
    path.write_text("# My GRB sample\nThe GRB plateaus\n\n" + path.read_text())
    pd.testing.assert_frame_equal(pd.DataFrame(vars(read(path))), table)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.drop(columns=["log_fpeak", "log_k_prompt"]), "missing columns: log_fpeak, log_k_prompt or"),
        (lambda t: t.rename(columns={"log_t_rest": "log_Ta"}), "time frame of log_Ta is ambiguous"),
        (lambda t: t.assign(log_t_obs=t.log_t_rest), "log_t_rest is not log_t_obs"),
        (lambda t: t.assign(log_fpeak=0.5), "line 2: expected a number from -20 to -1 in log_fpeak"),
        (lambda t: t.assign(z=t.z.where(t.index != 3)), "line 5: .* in z"),
        (lambda t: t.assign(grb="A"), "A stands twice"),
    ],
)
def test_what_a_table_lacks_is_named(tmp_path, table, spoil, message):
    spoil(table).to_csv(tmp_path / "s.csv", index=False)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "s.csv")


def test_short_chains_fail_their_check_and_small_samples_are_refused(tmp_path, table):
    with pytest.raises(GrbError, match="default has not converged"):
        grb_assets.calibrate(table.assign(z=table.z / 2.5), lake=tmp_path, network="lcdm", max_steps=20)
    with pytest.raises(NoResultError, match="8 or more bursts, got 5"):
        grb_assets.calibrate(table[:5], lake=tmp_path)


def test_our_own_platinum_fits_give_the_published_plane(tmp_path, data):
    env = environment(tmp_path, data / "mirror")
    published = platinum.parse(platinum.fetch(env.remote))
    make(env, ["plateau_sample"], sample="platinum")
    (check,) = [each for each in GRAPH["plateau_sample"].checks if each.name == "redshifts_match_catalogue"]
    # The published rows of these have redshifts that later work has replaced, so they are no yardstick.
    outdated = [line.split()[0] for (line,) in sql(tmp_path, check.query.replace("$1", "'platinum'"))]
    assert outdated == ["GRB060814", "GRB070521"]
    process(env, sorted(set(published.grb) - set(outdated)), product="burst-analyser")
    make(env, ["posterior_summary"], **LAKE)
    ours = [name for (name,) in sql(tmp_path, "SELECT grb FROM plateau_sample WHERE sample = 'lake'")]
    assert len(ours) >= 40
    same = pd.DataFrame(vars(published[np.isin(published.grb, ours)]))
    with pytest.warns(UserWarning) as caught:
        theirs = grb_assets.calibrate(same, lake=tmp_path, network="gp", members=50).query("analysis == 'default'")
    warned = " ".join(str(warning.message) for warning in caught)
    assert "Selection is unknown" in warned
    found = dict(
        sql(tmp_path, "SELECT parameter, median FROM posterior_summary WHERE sample = 'lake' AND analysis = 'default'")
    )
    for row in theirs[theirs.parameter.isin(["a", "b"])].itertuples():
        assert abs(found[row.parameter] - row.median) < row.sd
