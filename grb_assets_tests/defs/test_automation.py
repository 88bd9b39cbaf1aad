"""Each fault that a sensor must get over. `test_convergence.py` mixes them."""

import json
import shutil
import threading
import time
from datetime import UTC, datetime

import pytest

from grb_assets.defs import attempts
from grb_assets.defs.automation import changed_curves, daily_catalogue, inbox, lake_changes, new_bursts
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.watch import archive, marks
from grb_assets.sources import simulator
from grb_assets_tests.helpers import grb, make, name_of, process, simulated_lake, sql, states

NEW = name_of(4)


@pytest.fixture
def env(served_env):
    return served_env


@pytest.fixture
def tick(dagster):
    return dagster.tick


@pytest.fixture
def watching(tick):
    assert tick(new_bursts) == []


@pytest.fixture
def folder(env):
    (path := env.lake.root / "inbox").mkdir()
    return path


def points(env):
    return dict(sql(env.lake, "SELECT grb, count(*) FROM raw_light_curves GROUP BY 1"))


def later(monkeypatch, days):
    now = time.time
    monkeypatch.setattr(archive, "time", type("Clock", (), {"monotonic": time.monotonic}))
    archive.time.time = lambda: now() + days * marks.DAY_S


def test_one_switch_follows_a_burst_under_every_target_until_it_settles(watching, dagster, mirror, env, monkeypatch):
    assert len(dagster.instance.get_dynamic_partitions("bursts")) == 3
    for targets, target, rows in (([4], 94, 5), ([4], 4, 8), ([4], 4, 12), ([4, 94], 94, 15)):
        mirror.list_as({1: [1], 4: targets})
        mirror.write(4, rows, target)
        assert [dagster.tick(new_bursts) for _ in range(2)] == [[NEW], []]
        assert points(env) == ({NEW: rows} if target in targets else {})
    later(monkeypatch, 31)
    mirror.write(4, 25, 94)
    assert (dagster.tick(new_bursts), dagster.tick(changed_curves)) == ([], [NEW])
    made = "SELECT is_latest, count(DISTINCT made_from_s) FROM forecasts GROUP BY 1 ORDER BY 1"
    assert sql(env.lake, made) == [(False, 3), (True, 1)]


def test_old_bursts_are_due_rarely(env):
    records, now = process(env, [name_of(1), name_of(2)]), time.time()
    marks.mark(env.lake, "news", name_of(2))
    due = [[marks.is_due(env.lake, each, now + days * marks.DAY_S) for each in records.values()] for days in (0, 3, 91)]
    assert due == [[False, True], [False, True], [True, True]]


@pytest.mark.parametrize("fault", [503, "hang", "page", "cut"])
def test_a_failed_request_is_no_answer(dagster, env, server, mirror, monkeypatch, fault):
    process(env, [name_of(1)])
    mirror.write(1, 12)
    later(monkeypatch, 91)
    server.faults["flux.qdp"] = [fault]
    result = dagster.evaluate(changed_curves)
    assert result.skip_message.startswith(f"Could not check everything: {name_of(1)}")
    assert not marks.marked(env.lake, "asked", name_of(1))
    assert dagster.tick(changed_curves) == [name_of(1)]


def test_a_tick_ends_even_if_a_request_does_not(dagster, monkeypatch):
    monkeypatch.setattr(archive, "GIVE_UP_S", 0.05)
    monkeypatch.setattr(archive.curves, "fetch_list", lambda _: released.wait())
    released = threading.Event()
    assert "The archive was still answering" in dagster.evaluate(new_bursts).skip_message
    released.set()


def test_a_burst_of_today_is_not_history_after_an_outage_at_the_start(tick, server, mirror):
    server.faults["grb.list"] = [503]
    assert tick(new_bursts) == []
    today = f"GRB{datetime.now(UTC):%y%m%d}A"
    with (mirror.path(1).parents[1] / "grb.list").open("a") as listing:
        listing.write(f"{today} 77\n")
    assert tick(new_bursts) == [today]


def test_a_lake_of_format_1_keeps_its_history(dagster):
    dagster.cursors["new_bursts"] = json.dumps([name_of(1), name_of(2)])
    assert dagster.tick(new_bursts) == [name_of(3)]
    assert len(dagster.cursors["new_bursts"]) < 10


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_removed_burst_stays_away(watching, tick, mirror, env, by_hand):
    mirror.add(4)
    assert tick(new_bursts) == [NEW]
    if by_hand:
        assert tick(new_bursts) == []
        shutil.rmtree(env.lake.root / "bursts" / NEW)
    else:
        grb("remove", NEW, "--lake", env.lake.root)
    assert tick(new_bursts) == tick(changed_curves) == [] == env.lake.names()


def test_a_withdrawn_burst_keeps_its_results_and_makes_no_run(watching, tick, mirror, env):
    mirror.add(4)
    tick(new_bursts)
    mirror.list_as({1: [1]})
    assert [tick(new_bursts), tick(new_bursts), tick(changed_curves)] == [["update_catalogue"], [], []]
    assert NEW in points(env)


def test_a_run_that_never_starts_blocks_nothing(watching, dagster, mirror, monkeypatch):
    mirror.add(4)
    stuck = dagster.abandon(dagster.evaluate(new_bursts).run_requests[0], "STARTING")
    assert dagster.tick(new_bursts) == dagster.tick(lake_changes) == []
    monkeypatch.setattr(attempts, "STARTING_LIMIT_S", -1)
    assert dagster.tick(new_bursts) == [NEW]
    assert dagster.instance.get_run_by_id(stuck.run_id).is_failure


def test_work_that_keeps_dying_is_asked_for_less_often(watching, dagster, mirror):
    mirror.add(4)
    for _ in range(3):
        dagster.abandon(dagster.evaluate(new_bursts).run_requests[0], "FAILURE")
    assert NEW not in dagster.tick(new_bursts)


def test_a_redshift_that_comes_later_reaches_only_its_bursts_physics(tick, env):
    process(env, [name_of(1), name_of(2)])
    (env.lake.root / "overrides.csv").write_text(f"grb,z\n{name_of(2)},1.5\n")
    assert {key for key, state in states(env).items() if state == "stale" and key[1]} == {
        ("burst_physics", name_of(2), "")
    }
    assert tick(lake_changes) == [name_of(2)]
    assert sql(env.lake, "SELECT grb, z FROM burst_physics WHERE z_source = 'overrides'") == [(name_of(2), 1.5)]


def test_the_inbox_waits_for_a_file_and_says_what_it_refuses(tick, folder):
    content = simulator.flux_qdp(1)
    (folder / "bad.txt").write_text("no numbers")
    (folder / "empty.csv").touch()
    (folder / "other.qdp.part").write_bytes(content)
    for end in (500, 1000, None):
        (folder / "mine.qdp").write_bytes(content[:end])
        assert tick(inbox) == []
    assert [tick(inbox) for _ in range(2)] == [["mine"], []]
    assert "found no rows" in (folder / "bad.txt.rejected.txt").read_text()
    assert "empty" in (folder / "empty.csv.rejected.txt").read_text().replace("empty.csv", "")
    (folder / "bad.txt").unlink()
    tick(inbox)
    assert not (folder / "bad.txt.rejected.txt").exists()


def test_the_inbox_takes_options_for_a_file_and_for_a_folder(tick, folder, env):
    (folder / "mine.txt").write_text("".join(f"{0.01 * 2**k} {8 / 2**k} {0.8 / 2**k}\n" for k in range(8)))
    assert [tick(inbox) for _ in range(2)] == [[], []]
    assert "mine.txt.options" in (note := folder / "mine.txt.rejected.txt").read_text()
    (folder / "mine.txt.options").write_text("--columns time [d],value,err")
    assert [tick(inbox) for _ in range(2)] == [[], []]
    assert "quote a value with spaces" in note.read_text()
    (folder / "mine.txt.options").write_text("--columns 'time [d],value,err'")
    (folder / "all.options").write_text("--quantity count_rate")
    assert [tick(inbox) for _ in range(2)] == [[], ["mine"]]
    assert sql(env.lake, "SELECT min(time_s), min(quantity) FROM raw_light_curves") == [(864, "count_rate")]
    assert not note.exists()


def test_an_import_that_was_cut_short_is_asked_for_again(dagster, folder, env):
    for rows in (10, 20):
        (folder / "mine.qdp").write_bytes(b"".join(simulator.flux_qdp(1).splitlines(keepends=True)[: rows + 4]))
        dagster.tick(inbox)
        dagster.abandon(dagster.evaluate(inbox).run_requests[0], "CANCELED")
        assert [dagster.tick(inbox) for _ in range(2)] == [["mine"], []]
        assert points(env) == {"mine": rows}


def test_a_renamed_or_copied_file_is_no_second_burst(tick, folder, env):
    def settle():
        return [name for _ in range(3) for name in tick(inbox)]

    (path := folder / "mine.qdp").write_bytes(simulator.flux_qdp(1))
    assert settle() == ["mine"]
    path = path.rename(folder / "better.qdp")
    assert settle() == ["mine"]
    assert sql(env.lake, "SELECT DISTINCT grb, source FROM raw_light_curves") == [("mine", "better.qdp")]
    shutil.copy(path, folder / "copy.qdp")
    assert settle() == [] and "is a copy of" in (folder / "copy.qdp.rejected.txt").read_text()
    grb("remove", "mine", "--lake", env.lake.root)
    path.rename(folder / "again.qdp")
    assert settle() == [] == env.lake.names()


def test_the_inbox_adds_a_band_and_replaces_none(tick, folder, env):
    process(env, [name_of(1)])
    (folder / f"{name_of(1)}.qdp").write_bytes(simulator.flux_qdp(2))
    (folder / f"{name_of(1)}_R.csv").write_text("band,time,mag,mag_err\nR,100,15,0.1\nR,900,17,0.1\n")
    assert [tick(inbox) for _ in range(3)] == [[], [name_of(1)], []]
    assert "--replace" in (folder / f"{name_of(1)}.qdp.rejected.txt").read_text()
    sources = sql(env.lake, "SELECT DISTINCT parse_filename(source) FROM raw_light_curves ORDER BY 1")
    assert sources == [(f"{name_of(1)}_R.csv",), ("flux.qdp",)]


def test_the_lake_is_checked_once_after_each_change(dagster, env):
    assert [dagster.tick(lake_changes) for _ in range(2)] == [["publish"], []]
    process(env, [name_of(1)])
    dagster.abandon(dagster.evaluate(lake_changes).run_requests[0], "CANCELED")
    assert [dagster.tick(lake_changes) for _ in range(2)] == [["publish"], []]


def test_a_recalibration_is_asked_for_until_it_has_been_tried(dagster, env, monkeypatch):
    monkeypatch.setattr("grb_assets.pipeline.engine.displays.bring_up_to_date", lambda *_: None)
    monkeypatch.setattr("grb_assets.pipeline.publish.sample_figures.refresh", lambda *_: None)
    lake = simulated_lake(env.lake.root, 21)
    names = [simulator.burst(number).name for number in range(21)]
    process(lake, names[:19])
    make(lake, ["plateau_sample"], sample="lake", network="gp", members=20, max_steps=10)
    process(lake, names[19:20])
    for request in dagster.evaluate(lake_changes).run_requests:
        dagster.abandon(request, "CANCELED")
    assert [dagster.tick(lake_changes) for _ in range(2)] == [["publish", "simulated"], []]
    assert states(lake, "posterior_summary") == {"simulated": "fresh"}

    monkeypatch.setitem(vars(GRAPH["plateau_sample"]), "compute", lambda *_: 1 / 0)
    process(lake, names[20:])
    assert [dagster.tick(lake_changes) for _ in range(2)] == [["publish", "simulated"], []]


def test_every_switch_is_described():
    assert all(each.description for each in (new_bursts, changed_curves, daily_catalogue, inbox, lake_changes))
