import html
import re
import shutil
from urllib.parse import unquote, urlsplit

import numpy as np
import pandas as pd
import pytest

import grb_assets
from grb_assets.errors import GrbError, InputError
from grb_assets.lake.store import Lake
from grb_assets.pipeline.publish import report
from grb_assets_tests.helpers import grb, mock_sample, name_of, process, sql

BURST = "SIMULATED00001"


def words(path):
    return " ".join(html.unescape(re.sub(r"</?(i|sub|b|mark|q|a|span)\b[^>]*>", "", path.read_text())).split())


def number(text, after):
    return float(re.search(re.escape(after) + r"(\S+)", text)[1].replace("\N{MINUS SIGN}", "-").rstrip(","))


@pytest.fixture
def lake(demo, tmp_path):
    return shutil.copytree(demo / "grb_demo", tmp_path / "my lake")


def test_the_report_links_only_to_itself_and_spares_other_folders(lake, tmp_path):
    for page in (lake / "report").rglob("*.html"):
        for link in re.findall(r'(?:href|src)="([^"]*)"', page.read_text()):
            assert link == "data:," or (page.parent / unquote(urlsplit(link).path)).exists(), (page, link)
    with pytest.raises(InputError, match="holds other files"):
        report.write(Lake.open(lake), tmp_path)


def test_a_bursts_page_leads_with_the_lakes_numbers(lake):
    page, folded = words(lake / f"report/bursts/{BURST}.html").split("<details>", 1)
    query = "SELECT z, log_ta, log_fa, log_lx FROM plateau_fits JOIN burst_physics USING (grb)"
    (expected,) = sql(lake, f"{query} WHERE grb = '{BURST}' AND model = 'willingale'")
    shown = [number(page, label) for label in ("z = ", "log Ta<dd>", "log Fa<dd>", "log LX<dd>")]
    assert shown == pytest.approx(expected, abs=0.01)
    assert "(erg cm⁻² s⁻¹)" in page and "Long, with T90 = 30 s" in page and "In simulated, with this fit" in page
    assert re.search("[0-9a-f]{20}", folded) and not re.search("[0-9a-f]{20}", page)


def test_a_drawn_point_lies_where_the_axes_say(lake):
    page = (lake / f"report/bursts/{BURST}.html").read_text().partition("</figure>")[0]
    main = page.partition("residuals")[0]
    superscripts = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
    query = f"SELECT log10(time_s), log10(flux) FROM raw_light_curves WHERE grb = '{BURST}' ORDER BY time_s DESC"
    last_dot = re.findall(r"M(\d+) (\d+)h\.1", main)[-1]
    for axis, text, place, expected in zip("xy", (page, main), last_dot, sql(lake, query)[0], strict=True):
        ticks = re.findall(rf'{axis}-tick" style="\w+:([^%]+)%">10([^<]+)<', text)
        line = np.polyfit([float(at) for at, _ in ticks], [int(power.translate(superscripts)) for _, power in ticks], 1)
        assert np.polyval(line, int(place) / 20) == pytest.approx(expected, abs=0.01)


def test_the_calibration_opens_with_its_result_and_links_every_burst(lake):
    text, source = words(lake / "report/calibration.html"), (lake / "report/calibration.html").read_text()
    opening = text.partition("<img")[0]
    for name, median in sql(lake, "SELECT parameter, median FROM posterior_summary WHERE analysis = 'default'"):
        assert name not in "ab" or number(opening, f"{name} = ") == pytest.approx(median, abs=0.01)
    assert all(verdict in opening for (verdict,) in sql(lake, "SELECT verdict FROM calibration_tests"))
    assert all(f'href="bursts/{name}.html"' in source for (name,) in sql(lake, "SELECT grb FROM burst_status"))


def test_what_is_set_by_eye_or_stale_is_marked_and_only_that_page_is_written_again(lake):
    report.write(Lake.open(lake), folder := lake / "report")
    times = {path: path.stat().st_mtime_ns for path in folder.glob("bursts/*")}
    (lake / "overrides.csv").write_text(f"grb,verdict,note\n{BURST},reject,a <b>flare\n")
    report.write(Lake.open(lake), folder)
    (page,) = [path for path, before in times.items() if path.stat().st_mtime_ns != before]
    assert "Stale: the input overrides" in words(page) and "the fit is rejected. a <b>flare" in words(page)
    (lake / "overrides.csv").write_text(f"grb,verdict\n{BURST},maybe\n")
    assert "cannot be saved until overrides.csv is mended" in words(index := report.write(Lake.open(lake), folder))
    assert lake.name not in index.read_text()


def test_imports_show_their_own_unit_and_no_folder(tmp_path):
    (folder := tmp_path / "private data").mkdir()
    time_s = np.geomspace(100, 1e6, 60)
    rate = 5 / (1 + time_s / 5e3) ** 1.5
    np.savetxt(folder / "mine.csv", np.c_[time_s, rate, rate / 20], delimiter=",", header="time,rate,rate_err")
    grb("import", folder / "mine.csv", "--method", "linear", "--lake", folder / "lake")
    index = report.write(Lake.open(folder / "lake"), tmp_path / "report")
    assert "(counts s⁻¹, " in words(index) and "Read from mine.csv" in words(index.parent / "bursts/mine.html")
    assert not any("private" in path.read_text() for path in index.parent.rglob("*.*"))


def test_real_tentative_redshifts_and_flares_are_shown(data, tmp_path):
    grb("run", "070508", "060418", "--mirror", data / "mirror", "--lake", tmp_path / "lake")
    index = report.write(Lake.open(tmp_path / "lake"), tmp_path / "report")
    assert "0.82?" in words(index)
    assert "z = 0.82, tentative and not used" in words(index.parent / "bursts/GRB070508.html")
    assert 100 < number(words(index.parent / "bursts/GRB060418.html"), "Flares<dd>") < 135


def test_an_empty_lake_says_what_to_run(tmp_path):
    index = report.write(Lake.open(tmp_path / "lake", create=True), tmp_path / "report")
    assert "grb run 060418" in words(index) and "grb calibrate" in words(index.with_name("calibration.html"))
    assert "F(t) = Fa exp" in words(index.with_name("methods.html"))


def test_a_burst_of_several_bands_is_judged_in_x_rays_and_keeps_each_unit(lake, tmp_path):
    rows = "".join(f"{BURST},R,{time_s},{1e3 / time_s},{50 / time_s}\n" for time_s in np.geomspace(1e3, 1e5, 20))
    (tmp_path / "optical.csv").write_text("grb,band,time [s],flux [mJy],flux_err\n" + rows)
    (lake / "overrides.csv").write_text(f"grb,verdict\n{BURST},accept\n")
    grb("import", tmp_path / "optical.csv", "--lake", lake)
    expected = {"0.3-10keV": "accept", "R": None}
    assert dict(sql(lake, f"SELECT band, verdict FROM plateau_fits WHERE grb = '{BURST}'")) == expected
    assert {band: grb_assets.fit(BURST, band=band, lake=lake).verdict for band in expected} == expected
    for condition, unit in (("band = 'R'", "mJy"), ("band != 'R'", "erg"), ("true", "units differ")):
        query = f"SELECT time_s, flux FROM raw_light_curves WHERE grb != 'SIMULATED00002' AND {condition}"
        grb("export", query, "--out", tmp_path / "t.tex", "--lake", lake)
        assert re.findall(r"mJy|\berg|units differ", (tmp_path / "t.tex").read_text())[:1] == [unit]


def test_failures_are_shown_without_their_folders(env, monkeypatch, tmp_path):
    def fail(*_, **__):
        raise InputError(f"cannot read '{tmp_path}/private data/file.txt'")

    process(env, [name_of(1)], method="linear")
    pd.DataFrame(vars(mock_sample(40, np.random.default_rng(0)))).to_csv(table := tmp_path / "own.csv")
    monkeypatch.setattr("grb_assets.pipeline.bursts.fit_rows.fitted", fail)
    monkeypatch.setattr("grb_assets.pipeline.calibration.chain_rows.sampled", fail)
    process(env, [name_of(1), name_of(2)], method="linear", rise=True)
    with pytest.raises(GrbError, match="cannot read"):
        grb_assets.calibrate(table, lake=env.lake.root, network="lcdm", members=2)
    folder = report.write(env.lake, tmp_path / "report").parent
    for name in (name_of(1), name_of(2)):
        assert re.search("The last run failed: .*cannot read 'file.txt'", words(folder / f"bursts/{name}.html"))
    assert re.search("Sample: own.*Out of date: .*All 40 members", words(folder / "calibration.html"))
    assert not any(tmp_path.name in path.read_text() for path in folder.rglob("*.html"))
