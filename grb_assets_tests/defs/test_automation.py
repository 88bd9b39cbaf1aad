import os
import time

import dagster as dg
import pytest

from grb_assets.defs import automation
from grb_assets.defs.build import definitions
from grb_assets.defs.home import dagster_home
from grb_assets.defs.resources import LakeResource
from grb_assets.pipeline import watch
from grb_assets.sources import simulator
from grb_assets_tests.helpers import name_of, process


@pytest.fixture
def tick(archive):
    """Evaluate a sensor or schedule as the daemon would, and give the partitions or jobs that it asks for."""
    resource = LakeResource(path=str(archive.lake.root), mirror=archive.mirror)
    instance, cursors = dg.DagsterInstance.from_config(str(dagster_home(archive.lake))), {}
    common = {
        "instance_ref": instance.get_ref(),
        "repository_def": definitions(resource).get_repository_def(),
        "resources": {"lake": resource},
    }

    def evaluate(definition):
        if isinstance(definition, dg.ScheduleDefinition):
            with dg.build_schedule_context(**common) as context:
                result = definition.evaluate_tick(context)
        else:
            with dg.build_sensor_context(cursor=cursors.get(definition.name), **common) as context:
                result = definition.evaluate_tick(context)
            cursors[definition.name] = result.cursor
            for request in result.dynamic_partitions_requests or ():
                instance.add_dynamic_partitions("bursts", request.partition_keys)
        return [request.partition_key or request.job_name for request in result.run_requests or ()]

    evaluate.instance = instance
    return evaluate


def test_history_is_not_run_and_news_is_run_once(tick, mirror):
    assert tick(automation.new_bursts) == []
    assert len(tick.instance.get_dynamic_partitions("bursts")) == 3
    mirror.add(4)
    assert tick(automation.new_bursts) == [name_of(4)]
    assert tick(automation.new_bursts) == []


def test_a_burst_is_run_again_only_when_its_curve_changes(tick, mirror, archive):
    tick(automation.new_bursts)
    mirror.add(4, with_curve=False)
    archive.update_catalogue()
    process(archive, tick(automation.new_bursts))
    for rows in (10, 20):
        assert tick(automation.changed_curves) == []
        mirror.write(4, rows)
        assert tick(automation.changed_curves) == [name_of(4)]
        process(archive, [name_of(4)])


def test_old_bursts_are_due_rarely(archive):
    lake, now, day = archive.lake, time.time(), 86400
    process(archive, [name_of(1), name_of(2)])
    watch.mark_news(lake, name_of(2))
    assert watch.due(lake, now + 900) == [name_of(2)]
    os.utime(lake.root / "watch/news" / name_of(2), (now - 20 * day,) * 2)
    assert [len(watch.due(lake, now + days * day)) for days in (1, 3, 91)] == [0, 1, 2]


def test_the_inbox_waits_for_a_file_to_be_complete(tick, archive):
    (inbox := archive.lake.root / "inbox").mkdir()
    content = simulator.flux_qdp(1)
    (inbox / "bad.txt").write_text("no numbers")
    (inbox / "other.qdp.part").write_bytes(content)
    for end in (500, 1000, None):
        (inbox / "mine.qdp").write_bytes(content[:end])
        assert tick(automation.inbox) == []
    assert [tick(automation.inbox) for _ in range(2)] == [["mine"], []]
    assert "found no rows" in (inbox / "bad.txt.rejected.txt").read_text()


def test_the_lake_is_published_after_each_change(tick, archive):
    tick(automation.lake_changes)
    assert tick(automation.lake_changes) == []
    process(archive, [name_of(1)])
    assert tick(automation.lake_changes) == ["publish"]
