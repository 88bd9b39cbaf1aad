import re

import pytest
from playwright.sync_api import expect

from grb_assets.sources import simulator
from grb_assets_tests.helpers import name_of, sql, wait_for
from grb_assets_tests.services.conftest import grb_ui

pytestmark = pytest.mark.services


def test_materialise_a_burst_and_switch_a_sensor_on(tmp_path, mirror, page):
    with grb_ui(lake := tmp_path / "lake", mirror.root, GRB_SENSOR_SECONDS="2") as ui:
        location = f"{ui.url}/locations/grb_assets.definitions"
        wait_for(lambda: (lake / "dagster/mirrored").exists(), 90, "the sensor's first tick")
        page.goto(f"{location}/jobs/process_bursts")
        page.get_by_role("button", name="Materialize all").click(timeout=90_000)
        page.get_by_text("Add a partition").click()
        page.get_by_placeholder("name").fill(name_of(1))
        page.get_by_role("button", name="Save").click()
        page.get_by_role("button", name=re.compile("Launch")).click()
        wait_for(
            lambda: any(run["status"] == "SUCCESS" and run["jobName"] != "publish" for run in ui.runs()), 180, "the run"
        )
        page.goto(f"{ui.url}/assets/reconstructed_curves?view=partitions&partition={name_of(1)}")
        page.get_by_text("Show Markdown").first.click()
        expect(page.get_by_alt_text("figure")).to_have_js_property("naturalWidth", 594)

        page.goto(f"{location}/sensors/inbox")
        page.locator("label:has(input[type=checkbox])").first.click()
        (lake / "inbox" / "mine.qdp").write_bytes(simulator.flux_qdp(9))
        wait_for(lambda: len(sql(lake, "SELECT DISTINCT grb FROM reconstructed_curves")) == 2, 180, "the inbox")
