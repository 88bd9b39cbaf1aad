from dataclasses import replace

import pytest

from grb_assets.curves import methods
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.engine.survey import Survey
from grb_assets.pipeline.publish import status
from grb_assets_tests.helpers import BURST_ASSETS, name_of, process, raised, results, sql

NAMES = [name_of(k) for k in (1, 2)]
PER_METHOD = {"symlog_batches", "bilstm_models", "reconstructed_curves", "uncertainty_tables"}


@pytest.fixture
def redone(env, monkeypatch):
    """Run both bursts again, and give the tables that were written for each."""
    process(env, NAMES)
    store = Output.table

    def run(**settings):
        written = {}
        with monkeypatch.context() as patch:
            patch.setattr(
                Output,
                "table",
                lambda out, name, parts: (
                    written.setdefault(out.owner.removeprefix("bursts/"), set()).add(name),
                    store(out, name, parts),
                ),
            )
            process(env, NAMES, **settings)
        return written

    return run


def states(env):
    return [(each.state, each.reason) for each in status.of_bursts(Survey(GRAPH, env), NAMES)]


def test_a_rerun_does_nothing(redone, env):
    assert redone() == {} and states(env) == [("fresh", "")] * 2


def test_a_changed_curve_redoes_that_burst_in_every_method(redone, mirror, env):
    assert redone(method="gp") == dict.fromkeys(NAMES, PER_METHOD)
    mirror.write(2, 40)
    assert redone() == {NAMES[1]: set(BURST_ASSETS)}
    ends = sql(
        env.lake,
        f"""SELECT count(DISTINCT t), count(*)
            FROM (SELECT max(time_s) t FROM reconstructed_curves WHERE grb = '{NAMES[1]}' GROUP BY method)""",
    )
    assert ends == [(1, 2)]


def test_a_changed_comment_stops_at_the_raw_curve(redone, mirror):
    mirror.path(1).write_text("! reprocessed\n" + mirror.path(1).read_text())
    assert redone() == {NAMES[0]: {"raw_light_curves"}}


def test_a_setting_redoes_only_what_reads_it(redone):
    assert redone(repeats=3) == {}
    assert redone(seed=1) == {name: {"uncertainty_tables"} for name in NAMES}


def test_a_code_version_redoes_only_its_asset(redone, env, monkeypatch):
    with raised("plateau_fits"):
        assert states(env) == [("stale", "the code of plateau_fits has changed")] * 2
        assert redone() == {name: {"plateau_fits"} for name in NAMES}


def test_a_methods_version_redoes_only_that_method(redone, env, monkeypatch):
    monkeypatch.setitem(methods.METHODS, "linear", replace(methods.METHODS["linear"], version="next"))
    assert redone() == dict.fromkeys(NAMES, PER_METHOD)


def test_force_redoes_everything(redone):
    assert redone(force=True) == {name: set(BURST_ASSETS) for name in NAMES}


def test_a_step_that_now_fails_keeps_its_old_results_as_stale(redone, env, mirror, monkeypatch):
    before = sql(env.lake, "FROM reconstructed_curves ORDER BY ALL")
    mirror.write(1, 40)
    monkeypatch.setattr("grb_assets.curves.methods.linear.train", lambda *_: 1 / 0)
    redone()
    assert states(env) == [("failed", "bilstm_models/linear: ZeroDivisionError: division by zero"), ("fresh", "")]
    assert sql(env.lake, "FROM reconstructed_curves ORDER BY ALL") == before
    assert sql(env.lake, "SELECT asset, partition, state FROM asset_status WHERE state IN ('stale', 'failed')") == [
        ("bilstm_models", NAMES[0], "failed"),
        ("reconstructed_curves", NAMES[0], "stale"),
        ("uncertainty_tables", NAMES[0], "stale"),
    ]


def test_a_changed_product_never_leaves_the_other_scale(redone, env):
    env.lake.configure(product="burst-analyser")
    assert states(env)[0] == ("stale", "the lake's product is now burst-analyser")
    redone()
    assert states(env)[0][0] == "skipped" and results(env.lake) == []
