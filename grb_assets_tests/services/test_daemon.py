import duckdb
import pytest

from grb_assets_tests.helpers import name_of, wait_for
from grb_assets_tests.server import serve
from grb_assets_tests.services.conftest import grb_ui

pytestmark = pytest.mark.services
QUICK = {"GRB_SENSOR_SECONDS": "2", "GRB_RECHECK_CRON": "* * * * *"}


def points(lake):
    """What a plain DuckDB client sees of the bursts that have a reconstruction."""
    if not (lake / "grb.duckdb").exists():
        return {}
    with duckdb.connect(lake / "grb.duckdb", read_only=True) as connection:
        query = "SELECT grb, count(*) FROM raw_light_curves SEMI JOIN reconstructed_curves USING (grb) GROUP BY 1"
        return dict(connection.execute(query).fetchall())


def test_bursts_arrive_and_grow_with_no_human_step(tmp_path, mirror):
    lake = tmp_path / "lake"
    with serve(mirror.root) as server:
        with grb_ui(lake, server.url, **QUICK) as ui:
            ui.switch_on("sensor", "new_bursts")
            ui.switch_on("schedule", "changed_curves")
            wait_for(lambda: len(server.log) >= 2, 90, "the sensor's first ticks")
            mirror.path(4).parent.mkdir()
            mirror.write(4, rows=10)
            mirror.add(4, with_curve=False)
            wait_for(lambda: points(lake) == {name_of(4): 10}, 120, "the new burst")
            wait_for(lambda: [run["status"] for run in ui.runs()][:2] == ["SUCCESS"] * 2, 120, "its checks")

        mirror.add(7)  # It appears while the daemon is down.
        mirror.write(4, rows=15)
        with grb_ui(lake, server.url, **QUICK) as ui:
            wait_for(lambda: points(lake).get(name_of(4)) == 15 and name_of(7) in points(lake), 180, "the updates")
            runs = [run["tags"] for run in ui.runs() if run["jobName"] == "process_bursts"]
    ran = sorted((tags["dagster/partition"], "dagster/sensor_name" in tags) for tags in runs)
    assert ran == [(name_of(4), False), (name_of(4), True), (name_of(7), True)]
    assert {path.split("/")[-2] for path, _ in server.log if path.endswith("qdp")} == {"00000004", "00000007"}
