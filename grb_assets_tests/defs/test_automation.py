import os
import time

import pytest

from grb_assets.defs import automation
from grb_assets.pipeline.bursts import selection, watch
from grb_assets.sources import simulator
from grb_assets_tests.helpers import name_of, process


@pytest.fixture
def tick(dagster):
    return dagster.tick


def test_history_is_not_run_and_news_is_run_once(tick, dagster, mirror):
    assert tick(automation.new_bursts) == []
    assert len(dagster.instance.get_dynamic_partitions("bursts")) == 3
    mirror.add(4)
    assert tick(automation.new_bursts) == [name_of(4)]
    assert tick(automation.new_bursts) == []


def test_a_burst_is_run_again_only_when_its_curve_changes(tick, mirror, env):
    tick(automation.new_bursts)
    mirror.add(4, with_curve=False)
    selection.update_catalogue(env)
    process(env, tick(automation.new_bursts))
    for rows in (10, 20):
        assert tick(automation.changed_curves) == []
        mirror.write(4, rows)
        assert tick(automation.changed_curves) == [name_of(4)]
        process(env, [name_of(4)])


def test_old_bursts_are_due_rarely(env):
    lake, now, day = env.lake, time.time(), 86400
    process(env, [name_of(1), name_of(2)])
    watch.mark_news(lake, name_of(2))
    assert watch.due(lake, now + 900) == [name_of(2)]
    os.utime(lake.root / "watch/news" / name_of(2), (now - 20 * day,) * 2)
    assert [len(watch.due(lake, now + days * day)) for days in (1, 3, 91)] == [0, 1, 2]


def test_the_inbox_waits_for_a_file_to_be_complete(tick, env):
    (inbox := env.lake.root / "inbox").mkdir()
    content = simulator.flux_qdp(1)
    (inbox / "bad.txt").write_text("no numbers")
    (inbox / "other.qdp.part").write_bytes(content)
    for end in (500, 1000, None):
        (inbox / "mine.qdp").write_bytes(content[:end])
        assert tick(automation.inbox) == []
    assert [tick(automation.inbox) for _ in range(2)] == [["mine"], []]
    assert "found no rows" in (inbox / "bad.txt.rejected.txt").read_text()


def test_the_lake_is_published_after_each_change(tick, env):
    tick(automation.lake_changes)
    assert tick(automation.lake_changes) == []
    process(env, [name_of(1)])
    assert tick(automation.lake_changes) == ["publish"]
