"""Commands overwrite only what they wrote themselves, and read no lake as input."""

import pytest

from grb_assets.sources import simulator
from grb_assets_tests.helpers import grb, name_of, process, results

MINE = "time,flux,flux_err\n10,1e-9,1e-10\n"


@pytest.fixture
def curve(tmp_path):
    (path := tmp_path / "X.qdp").write_bytes(simulator.flux_qdp(1))
    return path


def test_importing_a_folder_passes_over_the_lake_in_it(env, mirror, tmp_path):
    process(env, [name_of(1)])
    before = results(env.lake)
    mirror.root.rename(tmp_path / ".mirror")
    (tmp_path / "mine.qdp").write_bytes(simulator.flux_qdp(5))
    grb("import", ".", "--lake", "lake", "--method", "linear", cwd=tmp_path)
    assert env.lake.names() == [name_of(1), "mine"] and set(before) < set(results(env.lake))
    assert "is a lake" in grb("import", "lake", "--lake", "lake", cwd=tmp_path, status=1).stderr


def test_reconstruct_keeps_a_file_of_the_same_name_and_renews_its_own(curve, tmp_path):
    (mine := tmp_path / "X.csv").write_text(MINE)
    for _ in range(2):
        assert "its name is taken" in grb("reconstruct", curve, "--out", tmp_path, "--method", "linear").stderr
    assert mine.read_text() == MINE and len(list(tmp_path.glob("*.csv"))) == 2


def test_fit_writes_only_over_fits_and_only_csv(curve, tmp_path):
    (mine := tmp_path / "first.csv").write_text(MINE)
    assert "not a table of fits" in grb("fit", "--out", mine, curve, status=1).stderr
    assert "CSV" in grb("fit", curve, "--out", tmp_path / "x.fits", status=1).stderr
    for _ in range(2):
        grb("fit", curve, "--out", tmp_path / "fits.csv")
    assert mine.read_text() == MINE and not (tmp_path / "x.fits").exists()


def test_a_pipe_or_link_is_written_in_place(curve, tmp_path):
    (link := tmp_path / "out").symlink_to("/dev/stdout")
    assert len(grb("fit", curve, "--out", link).stdout.splitlines()) == 2 and link.is_symlink()


def test_an_exported_curve_never_replaces_a_measured_one(env, curve):
    process(env, [name_of(1)])
    export = ["export", name_of(1), "--method", "linear", "--lake", env.lake.root, "--out"]
    grb(*export, curve, status=1)
    assert curve.read_bytes() == simulator.flux_qdp(1)
    for _ in range(2):
        grb(*export, curve.with_name("new.qdp"))


def test_piped_sql_gives_every_row_and_an_empty_query_a_message(env):
    printed = grb("sql", "SELECT 'row' || i AS name FROM range(25000) t(i)", "--lake", env.lake.root).stdout
    assert printed.count("│ row") == 25000
    for empty in ("", " ; ", "/* nothing */"):
        assert "expected a query" in grb("sql", empty, "--csv", "--lake", env.lake.root, status=1).stderr
