import re
import shutil
import subprocess
import sys

import arviz
import astropy.units as u
import numpy as np
import pandas as pd
import pybtex.database
import pytest
from astropy.table import Table
from getdist import loadMCSamples
from typer.testing import CliRunner

from grb_assets.cli.app import app
from grb_assets.errors import InputError
from grb_assets.sources import sample_file
from grb_assets.sources.readers import read_file
from grb_assets.sources.simulator import PLANE
from grb_assets_tests.helpers import grb, sql

BURST = "SIMULATED00001"


@pytest.fixture
def lake(demo):
    return demo / "grb_demo"


@pytest.fixture
def run(lake):
    return lambda *words: (
        CliRunner().invoke(app, [*map(str, words), "--lake", str(lake)], catch_exceptions=False).stdout
    )


def test_the_demo_recovers_its_plane(demo, lake):
    rows = sql(lake, "SELECT parameter, median, sd FROM posterior_summary WHERE analysis = 'default'")
    assert len(rows) == 4 and all(abs(median - PLANE[name]) < 3 * sd for name, median, sd in rows)
    output = (demo / "output.txt").read_text()
    assert "injected" in output and "grb ui --lake grb_demo" in output
    assert (demo / re.search(r"Report: (.*)", output)[1]).exists()
    assert sql(lake, "SELECT DISTINCT left(grb, 9), flux_scale FROM plateau_fits") == [("SIMULATED", "simulated")]


@pytest.mark.parametrize("suffix", ["ecsv", "fits", "vot"])
def test_tables_come_back_with_units_and_nulls(run, lake, tmp_path, suffix):
    run("export", "plateau_fits", "--out", path := tmp_path / f"fits.{suffix}")
    table = Table.read(path, format="votable" if suffix == "vot" else None)
    np.testing.assert_allclose(table["log_ta"], np.array(sql(lake, "SELECT log_ta FROM plateau_fits"), float)[:, 0])
    assert table["t_start_s"].unit == u.s and table["rise"].mask.all()
    assert table["log_fa"].unit == (u.dex(u.erg / u.s / u.cm**2) if suffix == "ecsv" else None)

    run("export", f"FROM raw_light_curves WHERE grb = '{BURST}'", "--out", path)
    assert Table.read(path, format="votable" if suffix == "vot" else None)["flux"].unit == u.erg / u.s / u.cm**2
    (curve,) = read_file(path)
    assert (curve.name, curve.flux_scale, len(curve.flux)) == (BURST, "simulated", len(curve.detections()))


def test_text_stays_text_in_latex_and_csv(run, tmp_path):
    query = r"SELECT '=1&2_\input{x}' AS a_name, -1.5 AS time_s, NULL AS nothing"
    run("export", query, "--out", tmp_path / "t.tex")
    assert r"=1\&2\_\textbackslash{}input\{x\} & $-1.5$ & --" in (latex := (tmp_path / "t.tex").read_text())
    assert r"$\mathrm{s}$" in latex
    run("export", query, "--out", tmp_path / "t.csv")
    assert pd.read_csv(tmp_path / "t.csv").values[0, :2].tolist() == [r"'=1&2_\input{x}", -1.5]


def test_chains_open_in_getdist_and_arviz(run, lake, tmp_path):
    ((median, sd),) = sql(
        lake, "SELECT median, sd FROM posterior_summary WHERE analysis = 'default' AND parameter = 'a'"
    )
    run("export", "chains", "--out", tmp_path / "plane.txt")
    samples = loadMCSamples(str(tmp_path / "plane"), no_cache=True)
    assert (samples.mean("a"), samples.std("a")) == pytest.approx((median, sd), abs=sd / 10)
    run("export", "chains", "--analysis", "lcdm_supernovae", "--out", tmp_path / "cosmology.nc")
    summary = arviz.summary(arviz.from_netcdf(tmp_path / "cosmology.nc")).loc["omega_m"]
    assert summary["mean"] == pytest.approx(0.332, abs=0.002) and summary["r_hat"] < 1.02
    with pytest.raises(InputError, match="expected --analysis among default"):
        run("export", "chains", "--analysis", "other", "--out", tmp_path / "c.nc")


def test_getdist_gives_a_bounded_parameter_its_upper_limit(run, lake, tmp_path):
    run("export", "chains", "--analysis", "paper", "--out", tmp_path / "paper.txt")
    ((limit,),) = sql(lake, "SELECT quantile_cont(b, 0.95) FROM mcmc_posteriors WHERE analysis = 'paper'")
    samples = loadMCSamples(str(tmp_path / "paper"), no_cache=True)
    assert (samples.ranges.getLower("b"), samples.ranges.getUpper("a")) == (0, 0)
    found = samples.getMargeStats().parWithName("b").limits[1]
    assert found.onetail_upper and found.upper == pytest.approx(limit, rel=0.02)


def test_a_filled_curve_marks_its_reconstructed_rows(run, lake, tmp_path):
    run("export", BURST.lower(), "--out", path := tmp_path / "filled.qdp")
    ((measured,),) = sql(lake, f"SELECT count(*) FROM raw_light_curves WHERE grb = '{BURST}'")
    filled = sql(
        lake, f"SELECT 10 ** log_flux FROM reconstructed_curves WHERE grb = '{BURST}' AND in_gap ORDER BY time_s"
    )
    table = Table.read(path, format="ascii.qdp", table_id=1, names=["time", "flux"])
    np.testing.assert_allclose(table["flux"], np.ravel(filled), rtol=1e-8)
    assert "Reconstructed by bilstm" in table.meta["comments"]
    (curve,) = read_file(path)
    assert (len(curve.flux), curve.dropped) == (measured, {"reconstructed, not observed": len(filled)})


def test_citations_follow_what_the_lake_holds(run, tmp_path):
    run("export", "citations", "--out", tmp_path / "refs.bib")
    entries = pybtex.database.parse_file(tmp_path / "refs.bib").entries
    assert entries["Brout2022"].fields["volume"] == "938" and "Evans2007" not in entries
    assert entries["Brout2022"].fields["doi"] == "10.3847/1538-4357/ac8e04"
    assert "Bidirectional-LSTM" in entries["Sourav2023"].fields["title"]


def test_figures_come_as_png_and_pdf(run, tmp_path):
    run("plot", BURST, "calibration", "--out", tmp_path)
    assert {path.read_bytes()[1:4] for path in tmp_path.glob(f"{BURST}.*")} == {b"PNG", b"PDF"}
    run("plot", BURST, "--kind", "luminosity", "--out", tmp_path)
    assert b"/Type3" not in (tmp_path / f"{BURST}-luminosity.pdf").read_bytes()
    drawn = {path.stem for path in tmp_path.glob("simulated/*.pdf")}
    assert drawn == {"distances", "plane", "hubble_diagram", "corner_default", "selection"}


@pytest.mark.parametrize(
    ("words", "name"),
    [
        (["export", "plateau_fits", "--out", "{}/mine.csv"], "mine.csv"),
        (["export", "chains", "--out", "{}/mine.txt"], "mine.paramnames"),
        (["plot", BURST, "--out", "{}"], f"{BURST}.pdf"),
        (["plot", "calibration", "--out", "{}"], "simulated/hubble_diagram.png"),
    ],
)
def test_only_our_own_files_are_overwritten(run, tmp_path, words, name):
    words = [word.format(tmp_path) for word in words]
    (own := tmp_path / name).parent.mkdir(exist_ok=True)
    own.write_text("the user's")
    with pytest.raises(InputError, match="--overwrite"):
        run(*words)
    assert own.read_text() == "the user's"
    assert str(own) in run(*words, "--overwrite") and str(own) in run(*words)


def test_an_export_replaces_an_earlier_one(run, tmp_path):
    for number in (1, 2):
        run("export", f"SELECT {number} AS n{number}", "--out", tmp_path / "result.csv")
    assert (tmp_path / "result.csv").read_text() == "n2\n2\n"


@pytest.mark.parametrize("words", [["--help"], ["sql", "select 1"], ["status"]])
def test_quick_commands_load_no_heavy_library(lake, words):
    script = "import sys, atexit, grb_assets.cli; atexit.register(lambda: print(*sys.modules)); grb_assets.cli.main()"
    done = subprocess.run(
        [sys.executable, "-c", script, *words], env={"GRB_LAKE": str(lake)}, capture_output=True, text=True, check=True
    )
    loaded = set(done.stdout.splitlines()[-1].split())
    assert "typer" in loaded and not loaded & {"dagster", "torch", "tensorflow", "keras"}


def test_status_says_what_is_stale_and_why(lake, tmp_path):
    shutil.copytree(lake, copy := tmp_path / "copy")
    (copy / "overrides.csv").write_text(f"grb,t_start_s\n{BURST},500\n")
    shown = CliRunner().invoke(app, ["status", "--lake", str(copy)]).stdout
    assert "30 bursts: 29 fresh, 1 stale, 0 skipped, 0 failed" in shown
    assert f"stale   {BURST}: the input overrides of plateau_fits has changed" in shown
    assert "(1 run, 0 already up to date)" in grb("run", "--stale", "--lake", copy).stdout
    assert "No burst is stale" in grb("run", "--stale", "--lake", copy).stdout


@pytest.mark.parametrize("suffix", ["csv", "ecsv", "fits", "vot"])
def test_an_exported_sample_is_read_back(run, lake, tmp_path, suffix):
    run("export", "plateau_sample", "--out", path := tmp_path / f"sample.{suffix}")
    found = sample_file.parse(path.read_bytes(), path.name).sample
    stored = sql(lake, "SELECT log_t_rest, log_t_err, log_fx, log_fpeak FROM plateau_sample")
    np.testing.assert_allclose(np.c_[found.log_t_rest, found.log_t_err, found.log_fx, found.log_fpeak], stored)


@pytest.mark.parametrize(
    ("words", "out"),
    [
        (["export", "sample_comparison"], "x.csv"),
        (["export", "efron_petrosian"], "x.csv"),
        (["export", BURST], "x.qdp"),
        (["plot", "samples"], "x"),
        (["plot", "corner"], "x"),
    ],
)
def test_what_is_stale_leaves_the_lake_with_a_warning(lake, tmp_path, words, out):
    shutil.copytree(lake, copy := tmp_path / "copy")
    command = [*words, "--out", str(tmp_path / out), "--lake", str(copy)]
    assert "warning" not in CliRunner().invoke(app, command).stderr
    (copy / "overrides.csv").write_text(f"grb,t_start_s,z\n{BURST},500,0.77\n")
    assert re.search("warning: .*(stale|out of date)", CliRunner().invoke(app, command).stderr)
