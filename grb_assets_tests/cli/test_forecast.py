import re

import numpy as np
import pandas as pd
import pytest

import grb_assets
from grb_assets.pipeline.publish import figures, tables
from grb_assets.sources import simulator
from grb_assets_tests.helpers import grb, make, name_of, process, sql

NAME = name_of(1)


def young(count):
    return b"\n".join(simulator.flux_qdp(1).splitlines()[: 4 + count]) + b"\n"


def test_a_file_is_forecast_in_words_rows_and_a_figure(tmp_path):
    (path := tmp_path / "young.qdp").write_bytes(young(20))
    printed = grb("forecast", path, "--at", "11h, 1d", "--above", 1e-12, "--out", tmp_path, "--plot").stdout
    found = grb_assets.forecast(path)
    flux, share = 10 ** found.at(time_s=39_600)[0], found.chance_above(1e-12, 39_600)
    (line,) = [line for line in printed.splitlines() if "at 11 h" in line]
    assert f"{flux:.2g} erg" in line and f"{flux / 4e-11:.2g} ct / s" in line and f"{share:.0%} chance" in line
    np.testing.assert_allclose(pd.read_csv(tmp_path / "young.csv").log_flux, found.log_flux)
    assert (tmp_path / "young_forecast.png").read_bytes()[1:4] == b"PNG"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--at", "tonight"], "such as 11h"),
        (["--at", "11 parsecs"], "parsecs"),
        (["--at", "50,1d"], "after the last detection"),
        (["--at", "30m"], "in s, ks, min"),
        (["--above", "0"], "positive flux"),
        (["--above", "3 parsecs"], "positive flux"),
        (["--above", "22mag"], "cannot be compared"),
        (["--above", "5uJy"], "cannot be compared"),
        (["--plot"], "needs --out"),
    ],
)
def test_what_cannot_be_answered_is_refused(tmp_path, words, message):
    (path := tmp_path / "young.qdp").write_bytes(young(20))
    assert message in grb("forecast", path, *words, status=1).stderr


def lines_of(*words):
    return [line.strip() for line in grb("forecast", *words).stdout.splitlines() if line.startswith("  at ")]


def chance(*words):
    (line,) = lines_of(*words, "--at", "1d")
    return int(re.search(r"(?<!under )(?<!over )\b(\d+)% chance", line)[1])


def test_a_threshold_is_the_same_in_any_unit_and_is_printed_with_it(tmp_path):
    (x_ray := tmp_path / "young.qdp").write_bytes(young(20))
    flux = 1.5 * 10 ** grb_assets.forecast(x_ray).at(time_s=86_400)[0]
    spellings = (flux, f"{flux} erg/cm2/s", f"{flux / 1000} W/m2", f"{flux / 4e-11}ct/s", f"{flux / 4e-11} cps")
    (in_x_rays,) = {chance(x_ray, "--above", each) for each in spellings}
    assert 16 < in_x_rays < 50 and lines_of(x_ray, "--above", 1e-12)[0].endswith("than 1e-12 erg / (s cm2)")

    rows = "1000,18,0.05\n2000,18.75,0.05\n4000,19.5,0.05\n"
    (ab := tmp_path / "ab.csv").write_text(f"time [s],mag [AB],mag_err\n{rows}")
    (vega := tmp_path / "vega.csv").write_text(f"time [s],mag [Vega],mag_err\n{rows}")
    assert len({chance(*each) for each in ((ab, "--above", "23.9mag"), (vega, "--above", "23.9 mag"))}) == 1
    assert chance(ab, "--above", "1uJy") == chance(ab, "--above", "23.9 AB") > chance(ab, "--above", "23mag")
    for path in (ab, vega):
        assert float(re.search(r"magnitude (\S+)", lines_of(path, "--at", 4001)[0])[1]) == pytest.approx(19.5, abs=0.1)
    assert "cannot be compared" in grb("forecast", ab, "--above", "22 Vega", status=1).stderr


def test_every_time_that_is_asked_for_is_printed(tmp_path):
    (path := tmp_path / "young.qdp").write_bytes(young(20))

    def times(*words):
        return [line.partition(":")[0] for line in lines_of(path, *words)]

    assert times("--at", "1d", "--at", "2d") == ["at 24 h", "at 2 d"]
    assert times("--at", "86400,86420") == ["at 86400 s", "at 86420 s"]
    assert times("--until", "100d") == [*times(), "at 100 d"]


def test_every_band_that_fails_is_named(tmp_path):
    rows = "".join(f"{time},18,0.1,{band}\n" for band in "VRI" for time in (1000, 2000, 9000))
    (path := tmp_path / "own.csv").write_text(f"time [s],mag,mag_err,filter\n{rows}")
    assert grb("forecast", path, "--at", "1h", status=1).stderr.count("after the last detection") == 3


def test_the_report_says_when_a_young_plateau_will_end(env, mirror):
    number = next(k for k in range(150) if simulator.burst(k).log_ta > 4.8)
    lines = simulator.flux_qdp(number).splitlines()
    early = [line for line in lines if not line[:1].isdigit() or float(line.split()[0]) < 20_000]
    mirror.path(1).write_bytes(b"\n".join(early) + b"\n")
    process(env, [NAME])
    sentence = grb("forecast", NAME, "--lake", env.lake.root).stdout.splitlines()[-1].strip()
    grb("report", "--lake", env.lake.root)
    assert "on a plateau" in sentence and sentence in (env.lake.root / f"report/bursts/{NAME}.html").read_text()


@pytest.mark.parametrize("count", [2, 25])
def test_a_curve_that_comes_back_shorter_erases_no_forecast(env, mirror, count):
    query = "SELECT made_from_s, is_latest FROM forecasts GROUP BY ALL ORDER BY 1"
    for shown in (20, 30, 40):
        mirror.path(1).write_bytes(young(shown))
        process(env, [NAME])
    before = [made_from_s for made_from_s, _ in sql(env.lake, query)]
    mirror.path(1).write_bytes(young(count))
    process(env, [NAME])
    assert [made_from_s for made_from_s, is_latest in sql(env.lake, query) if not is_latest] == before
    with tables.connect(env.lake) as connection:
        (scene,) = figures.scenes(connection, [NAME])[NAME]
    now_s = scene.curve.time_s[-1] + scene.curve.time_err_hi[-1]
    assert [each.made_from_s for each in scene.forecasts] == ([before[0], now_s] if count > 2 else [])


def test_a_growing_burst_keeps_its_earlier_forecasts(env, mirror):
    query = "SELECT made_from_s, is_latest, sum(log_flux) FROM forecasts GROUP BY ALL ORDER BY 1"
    mirror.path(1).write_bytes(young(20))
    process(env, [NAME])
    ((made_from_s, _, total),) = sql(env.lake, query)
    mirror.path(1).write_bytes(young(40))
    process(env, [NAME])
    make(env, ["forecasts"], [NAME], force=True)
    earlier, latest = sql(env.lake, query)
    assert earlier == (made_from_s, False, pytest.approx(total)) and latest[0] > made_from_s and latest[1]

    lake = ("--lake", env.lake.root)
    by_name, by_file = (grb("forecast", each, "--at", "1d", *lake).stdout for each in (NAME, mirror.path(1)))
    assert by_name.splitlines()[1] == by_file.splitlines()[1]
    grb("report", *lake)
    assert by_name.splitlines()[1].split(": ", 1)[1] in (env.lake.root / f"report/bursts/{NAME}.html").read_text()
    assert "`grb run` fetches" in grb("forecast", "990123", *lake, status=1).stderr
