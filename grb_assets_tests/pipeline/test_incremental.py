from dataclasses import replace

import pytest

from grb_assets.curves import methods
from grb_assets.pipeline import burst_steps, status
from grb_assets.pipeline.steps import Output
from grb_assets_tests.helpers import name_of, process, results, sql

NAMES = [name_of(k) for k in (1, 2)]
PER_METHOD = {"symlog_batches", "bilstm_models", "reconstructed_curves", "uncertainty_tables"}


@pytest.fixture
def redone(archive, monkeypatch):
    """Run both bursts again, and give the tables that were written for each."""
    process(archive, NAMES)
    store = Output.table

    def run(**settings):
        written = {}
        with monkeypatch.context() as patch:
            patch.setattr(
                Output,
                "table",
                lambda out, name, parts: (
                    written.setdefault(out.record.name, set()).add(name),
                    store(out, name, parts),
                ),
            )
            process(archive, NAMES, **settings)
        return written

    return run


def states(archive):
    return [(each.state, each.reason) for each in status.of_bursts(archive, NAMES)]


def test_a_rerun_does_nothing(redone, archive):
    assert redone() == {} and states(archive) == [("fresh", "")] * 2


def test_a_changed_curve_redoes_that_burst_in_every_method(redone, mirror, archive):
    assert redone(method="gp") == dict.fromkeys(NAMES, PER_METHOD)
    mirror.write(2, 40)
    assert redone() == {NAMES[1]: set(burst_steps.UPSTREAM)}
    ends = sql(
        archive.lake,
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


def test_a_code_version_redoes_only_its_asset(redone, archive, monkeypatch):
    monkeypatch.setitem(burst_steps.CODE_VERSIONS, "plateau_fits", "next")
    assert states(archive) == [("stale", "the code of plateau_fits has changed")] * 2
    assert redone() == {name: {"plateau_fits"} for name in NAMES}
    monkeypatch.setitem(methods.METHODS, "linear", replace(methods.METHODS["linear"], version="next"))
    assert redone() == dict.fromkeys(NAMES, PER_METHOD)


def test_a_burst_that_now_fails_keeps_no_old_results(redone, archive, mirror, monkeypatch):
    mirror.write(1, 40)
    monkeypatch.setattr("grb_assets.curves.methods.linear.train", lambda *_: 1 / 0)
    redone()
    assert states(archive) == [("failed", "bilstm_models/linear: ZeroDivisionError: division by zero"), ("fresh", "")]
    assert sql(archive.lake, "SELECT grb FROM reconstructed_curves UNION SELECT grb FROM uncertainty_tables") == [
        (NAMES[1],)
    ]


def test_a_changed_product_never_leaves_the_other_scale(redone, archive):
    archive.lake.configure(product="burst-analyser")
    assert states(archive)[0] == ("stale", "the lake's product is now burst-analyser")
    redone()
    assert states(archive)[0][0] == "skipped" and results(archive.lake) == []
