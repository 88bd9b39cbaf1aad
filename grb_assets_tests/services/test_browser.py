import re

import pytest
from playwright.sync_api import expect

from grb_assets.sources import simulator
from grb_assets_tests.helpers import grb, name_of, sql, wait_for
from grb_assets_tests.services.conftest import grb_ui

pytestmark = pytest.mark.services
MARKUP = "<img src=x onerror=document.title='ran'>"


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


def test_the_report_searches_sorts_and_shows_text_as_text(tmp_path, mirror, page):
    rows = "".join(f"{MARKUP},{t},1e-{t},1e-12\n" for t in (8, 9, 10))
    (own := tmp_path / "own.csv").write_text("band,time,flux,flux_err\n" + rows)
    lake = ["--lake", tmp_path / "lake"]
    grb("run", "--sample", "all", "--method", "linear", "--mirror", mirror.root, *lake)
    grb("import", own, "--method", "linear", *lake)
    grb("report", *lake)
    trouble = []
    page.on("pageerror", trouble.append)
    page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))
    page.goto((tmp_path / "lake/report/index.html").as_uri())

    for direction in (1, -1):
        page.get_by_role("button", name="Points").click()
        counts = [int(text) for text in page.locator("tbody td:nth-child(4)").all_inner_texts()]
        assert len(counts) == 4 and counts == sorted(counts)[::direction]
    page.get_by_label("Search").fill("grb 600103")
    expect(page.locator("tbody a")).to_have_text([name_of(2)])
    page.get_by_label("Search").fill("own")
    page.get_by_role("link", name="own").click()
    expect(page.get_by_role("cell", name=MARKUP).first).to_be_visible()
    expect(page.locator("img")).to_have_count(2)  # The curve and its forecast.
    expect(page.locator("img").last).to_have_js_property("naturalWidth", 594)
    assert page.title().startswith("own") and not trouble
