import re

import numpy as np
import pandas as pd

from grb_assets.sources import simulator
from grb_assets_tests.helpers import FAULTS, grb, name_of, process, sql


def test_reconstruct_gives_the_lakes_numbers(tmp_path, env, mirror):
    grb("reconstruct", mirror.path(1), "--out", tmp_path / "out", "--draws", 2)
    table = pd.read_csv(tmp_path / "out/flux.csv")
    process(env, [name_of(1)], method="bilstm")
    stored = sql(env.lake, "SELECT time_s, log_flux, log_flux_err FROM reconstructed_curves ORDER BY 1")
    np.testing.assert_allclose(table[["time_s", "log_flux", "log_flux_err"]], stored, rtol=1e-12)
    assert list(table.columns[-2:]) == ["draw_1", "draw_2"] and set(table.method) == {"bilstm"}


def test_no_output_overwrites_another_or_an_input(tmp_path, mirror):
    (tmp_path / "own.csv").write_bytes(original := simulator.flux_qdp(5))
    (tmp_path / "bad.txt").write_text("time flux err\n1 2 3\n4 five 6\n")
    (tmp_path / "lone.txt").write_text("100 1e-11 1e-12\n")
    paths = [mirror.path(1), tmp_path / "bad.txt", mirror.path(2), tmp_path / "own.csv", tmp_path / "lone.txt"]
    done = grb("reconstruct", *paths, "--out", tmp_path, "--method", "linear", status=1)
    assert sorted(path.stem for path in tmp_path.glob("*.csv")) == [
        "flux",
        "flux-00000002",
        "own",
        f"own-{tmp_path.name[:25]}",
    ]
    assert (tmp_path / "own.csv").read_bytes() == original
    assert "bad.txt: line 3: expected a number in the column 'flux', got 'five'" in done.stderr
    assert "lone.txt: a reconstruction needs detections at 2 or more times, got 1" in done.stderr


def test_fit_gives_a_row_for_every_file(tmp_path, mirror):
    (tmp_path / "few.txt").write_text("100 1e-11 1e-12\n")
    (tmp_path / "bad.txt").write_text("")
    grb("fit", mirror.path(1), tmp_path / "few.txt", tmp_path / "bad.txt", "--out", tmp_path / "fits.csv", status=1)
    table = pd.read_csv(tmp_path / "fits.csv")
    assert table.status.tolist() == ["ok", "no_fit", "no_fit"] and table.log_ta[1:].isna().all()
    assert abs(table.log_ta[0] - simulator.burst(1).log_ta) < 3 * table.log_ta_err[0]
    assert "not a table of fits" in grb("fit", tmp_path / "few.txt", "--out", tmp_path / "few.txt", status=1).stderr


def test_inspect_shows_the_whole_reading_and_goes_on_after_a_refusal(tmp_path):
    (path := tmp_path / "mine.csv").write_text("# Times in days\n# by me\nt,mag,err,filter,site\n0.5,18,0.1,R,\x1b[2J")
    done = grb("inspect", FAULTS / "mjd_header.qdp", path, status=1)
    assert "--trigger" in done.stderr
    for shown in [
        "site +ignored",
        "'Times in days': time unit: days",
        "'by me': ignored",
        "band R: 1 detection",
        "43200 s",
    ]:
        assert re.search(shown, done.stdout), shown
    assert "at 1728 s" in grb("inspect", FAULTS / "mjd_header.qdp", "--trigger", "60400.5").stdout
