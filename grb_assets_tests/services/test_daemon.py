import os
import signal
from collections import Counter

import duckdb
import numpy as np
import pytest

from grb_assets.lake.store import Lake
from grb_assets.sources import simulator
from grb_assets_tests.helpers import BURST_ASSETS, environment, make, name_of, results, wait_for
from grb_assets_tests.schedules import Archive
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


def said(ui, words):
    return [tick for tick in ui.ticks("new_bursts") if words in (tick["skipReason"] or "")]


def test_a_seeded_schedule_ends_as_a_clean_run(tmp_path, mirror):
    lake = tmp_path / "lake"
    with serve(mirror.root) as server:
        archive, server.hang_s = Archive(mirror, server, np.random.default_rng(1)), 300
        with grb_ui(lake, server.url, **QUICK) as ui:
            for kind, name in (("sensor", "new_bursts"), ("sensor", "inbox"), ("schedule", "changed_curves")):
                ui.switch_on(kind, name)
            wait_for(lambda: said(ui, "No new burst"), 90, "the first tick")
            archive.change()
            wait_for(lambda: Lake(lake).names(), 90, "a burst that has no curve yet")

            server.outage = 503
            (tick, *_) = wait_for(lambda: said(ui, "answered 503"), 60, "word of the outage")
            assert "answered 503" in tick["logEvents"]["events"][0]["message"]
            server.outage = "hang"
            for _ in range(4):
                archive.change()
            (lake / "inbox" / "mine.qdp").write_bytes(simulator.flux_qdp(30))
            wait_for(lambda: "mine" in points(lake), 90, "an import during the hang")
            wait_for(lambda: said(ui, "did not answer"), 60, "word of the hang")

            archive.recover()
            wait_for(lambda: [run for run in ui.runs() if run["status"] == "STARTING"], 90, "a run to kill")
            os.killpg(ui.process.pid, signal.SIGKILL)

        archive.grow(4)
        clean = environment(tmp_path / "clean", mirror.root)
        make(clean, BURST_ASSETS, [name_of(number) for number in archive.new])
        expected = results(clean.lake)
        with grb_ui(lake, server.url, **QUICK) as ui:
            wait_for(lambda: points(lake).keys() >= points(clean.lake.root).keys(), 240, "the bursts")
            wait_for(lambda: [row for row in results(lake) if row[0] != "mine"] == expected, 120, "their last state")
            wait_for(lambda: all(run["status"] in ("SUCCESS", "FAILURE") for run in ui.runs()), 120, "all runs to end")
            assert not [tick for tick in ui.ticks("new_bursts") if tick["status"] == "FAILURE"]
            done = [
                run["tags"] for run in ui.runs() if (run["jobName"], run["status"]) == ("process_bursts", "SUCCESS")
            ]
    assert set(Counter((tags["dagster/partition"], tags["grb/inputs"]) for tags in done).values()) == {1}
    assert not {path.split("/")[-2] for path, _ in server.log} & {"00000001", "00000002", "00000003"}
