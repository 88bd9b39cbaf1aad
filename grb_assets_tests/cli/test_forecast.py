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
    flux, chance = 10 ** found.at(time_s=39_600)[0], found.chance_above(1e-12, 39_600)
    (line,) = [line for line in printed.splitlines() if "at 11 h" in line]
    assert f"{flux:.2g} erg" in line and f"{flux / 4e-11:.2g} ct / s" in line and f"{chance:.0%} chance" in line
    np.testing.assert_allclose(pd.read_csv(tmp_path / "young.csv").log_flux, found.log_flux)
    assert (tmp_path / "young_forecast.png").read_bytes()[1:4] == b"PNG"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--at", "tonight"], "such as 11h"),
        (["--at", "11 parsecs"], "parsecs"),
        (["--at", "50,1d"], "after the last detection"),
        (["--above", "0"], "positive flux"),
        (["--plot"], "needs --out"),
    ],
)
def test_what_cannot_be_answered_is_refused(tmp_path, words, message):
    (path := tmp_path / "young.qdp").write_bytes(young(20))
    assert message in grb("forecast", path, *words, status=1).stderr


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
