import shutil

import pytest
from playwright.sync_api import expect

from grb_assets.lake.store import Lake
from grb_assets.pipeline.bursts import overrides
from grb_assets_tests.helpers import grb, name_of, sql

pytestmark = pytest.mark.services
MARKUP = "<img src=x onerror=document.title='ran'>"
NOTE = f'=1, "see" #2; 3 ! {MARKUP}'


@pytest.fixture
def lake(demo, tmp_path):
    return shutil.copytree(demo / "grb_demo", tmp_path / "lake")


@pytest.fixture(autouse=True)
def _no_errors_and_no_network(page):
    trouble = []
    page.on("pageerror", trouble.append)
    page.on("request", lambda request: request.url.startswith(("file:", "blob:")) or trouble.append(request.url))
    yield
    assert not trouble


def test_filters_and_order_are_those_of_sql_and_outlast_every_way_back(lake, page):
    query = "SELECT grb FROM plateau_sample JOIN plateau_fits USING (grb) WHERE z >= 1.5 AND model = 'willingale'"
    expected = [name for (name,) in sql(lake, f"{query} ORDER BY log_ta DESC")]
    page.goto((lake / "report/index.html").as_uri())
    page.get_by_label("From z").fill("1.5")
    page.locator("[name=sample]").select_option("simulated")
    for _ in range(2):
        page.locator("[data-key=log_ta] button").click()
    assert 3 < len(expected) < 30 and "z_min=1.5" in page.url and "sort=-log_ta" in page.url

    page.get_by_role("link", name=expected[1]).click()
    page.keyboard.press("ArrowRight")
    page.reload()
    expect(page.frame_locator("iframe").locator("h1")).to_have_text(expected[2])
    page.go_back()
    expect(page.locator("tbody a")).to_have_text(expected)
    page.get_by_role("link", name="Methods").click()
    page.get_by_role("link", name="Bursts", exact=True).click()
    expect(page.locator("tbody a")).to_have_text(expected)


def test_verdicts_given_by_key_become_the_lakes_overrides(lake, page):
    names = [name for (name,) in sql(lake, "SELECT grb FROM burst_status ORDER BY 1")]
    earlier = f"# By me\ngrb;z;flares;note\n{names[0]};1,25;200:450;kept\n{names[9]};;none;\n"
    (lake / "overrides.csv").write_text(earlier)
    grb("report", "--lake", lake)
    page.goto((lake / "report/index.html").as_uri() + "?verdict=none")
    page.get_by_role("button", name="Judge these fits").click()
    for key in "arn":
        page.keyboard.press(key)
    page.keyboard.type(NOTE + "\n")

    frame = page.frame_locator("iframe")
    expect(frame.locator("h1")).to_have_text(names[3])
    page.frames[-1].wait_for_load_state()
    start, end = (frame.locator(".x-tick", has_text=text).first.bounding_box() for text in ("10³", "10⁵"))
    page.mouse.move(start["x"] + start["width"] / 2, start["y"] - 200)
    page.mouse.down()
    page.mouse.move(end["x"] + end["width"] / 2, end["y"] - 200)
    page.mouse.up()
    expect(frame.locator(".has-window").first).to_be_visible()
    page.keyboard.press("j")
    expect(frame.locator("h1")).to_have_text(names[4])
    page.get_by_label("Start of the window").fill("1,000")
    page.keyboard.press("Enter")
    expect(page.locator("#review .advice")).to_contain_text("The window is not set")

    page.reload()
    with page.expect_download() as download:
        page.locator("#review").get_by_role("button", name="Save overrides.csv (3 new)").click()
    download.value.save_as(lake / "overrides.csv")
    saved = overrides.read(Lake.open(lake))
    assert saved.comments == ["By me"] and saved.redshifts[names[0]]["z"] == 1.25
    assert [saved.windows[names[k]].flares_s for k in (0, 9)] == [((200, 450),), ()]
    assert [saved.rows[name]["note"] for name in names[:4]] == ["kept", "", "", f"'{NOTE}"]

    grb("run", "--stale", "--lake", lake)
    query = "SELECT verdict, status, t_start_s, t_end_s FROM plateau_fits WHERE model = 'willingale' ORDER BY grb"
    _, accepted, rejected, windowed, *_ = sql(lake, query)
    assert (accepted[:2], rejected[:2]) == (("accept", "ok"), ("reject", "no_fit"))
    assert windowed[2:] == pytest.approx((1e3, 1e5), rel=0.05)
    grb("report", "--lake", lake)
    page.goto((lake / "report/index.html").as_uri() + f"?burst={names[3]}")
    expect(frame.locator("q")).to_contain_text(MARKUP)
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_a_name_is_found_as_it_is_typed_and_a_band_stays_text(tmp_path, mirror, page):
    rows = "".join(f"{MARKUP},{t},1e-{t},1e-12\n" for t in (8, 9, 10))
    (own := tmp_path / "GRB060418.csv").write_text("band,time,flux,flux_err\n" + rows)
    lake = ["--lake", tmp_path / "lake"]
    grb("run", "--sample", "all", "--method", "linear", "--mirror", mirror.root, *lake)
    grb("import", own, "--method", "linear", *lake)
    grb("report", *lake)
    page.goto((tmp_path / "lake/report/index.html").as_uri())
    for typed, name in (("grb 600103", name_of(2)), ("060418A", "GRB060418")):
        page.get_by_label("Search").fill(typed)
        expect(page.locator("tbody a")).to_have_text([name])
    page.goto((tmp_path / "lake/report/bursts/GRB060418.html").as_uri())
    expect(page.locator("dd", has_text=MARKUP)).to_be_visible()
    assert page.title().startswith("GRB 060418")


def test_no_page_is_wider_than_a_phone(lake, page):
    page.set_viewport_size({"width": 360, "height": 700})
    for path in [*lake.glob("report/*.html"), lake / "report/bursts/SIMULATED00001.html"]:
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path.name


def test_an_older_tab_loses_no_verdict_and_a_deleted_one_stays_deleted(lake, page):
    def save(tab):
        with tab.expect_download() as download:
            tab.keyboard.press("s")
        download.value.save_as(lake / "overrides.csv")
        grb("report", "--lake", lake)
        return {key: window.verdict for key, window in overrides.read(Lake.open(lake)).windows.items()}

    address = (lake / "report/index.html").as_uri() + "?burst=SIMULATED0000"
    page.goto(address + "1")
    page.keyboard.press("r")
    save(page)
    with page.expect_popup() as opened, page.expect_event("load"):
        page.evaluate("(address) => void open(address)", address + "5")
    opened.value.get_by_role("button", name="Accept").click()
    assert save(page) == {"SIMULATED00001": "reject", "SIMULATED00005": "accept"}
    opened.value.close()

    page.reload()
    (lake / "overrides.csv").unlink()
    grb("report", "--lake", lake)
    page.reload()
    assert save(page) == {}
