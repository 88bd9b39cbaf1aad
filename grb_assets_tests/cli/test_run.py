import shutil
import socket

from grb_assets_tests.helpers import grb, name_of, sql


def test_run_then_query(tmp_path, mirror):
    mirror.add(4, with_curve=False)
    common = ["--lake", tmp_path / "lake", "--mirror", mirror.root, "--method", "linear"]
    done = grb("run", "600102", "GRB", "600103A", "grb600105a", "600199", *common, status=1)
    assert "2 ok, 1 skipped, 0 failed (3 run" in done.stdout
    assert "unknown burst '600199'; nearest: GRB6001" in done.stderr
    assert "(0 run, 3 already up to date)" in grb("run", "600102", "600103", "600105", *common).stdout

    shown = grb("sql", "--csv", "select grb, status, '=1+1' as x from burst_status order by 1", *common[:2]).stdout
    assert shown.splitlines()[:2] == ["grb,status,x", f"{name_of(1)},ok,'=1+1"]
    assert "nowhere" in grb("sql", "from nowhere", *common[:2], status=1).stderr
    assert "read-only" in grb("sql", "drop table plateau_fits", *common[:2], status=1).stderr


def test_unreachable_archive_names_the_mirror_option(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert "--mirror" in grb("run", "060418", "--lake", tmp_path, "--mirror", url, status=1).stderr


def test_bad_settings_are_refused_before_anything_is_made(tmp_path):
    done = grb("run", "060418", "--lake", tmp_path / "lake", "--mirror", tmp_path, "--method", "spline", status=1)
    assert "expected one of the methods bilstm, paper" in done.stderr
    assert not (tmp_path / "lake").exists()


def test_the_papers_recipe_on_a_real_burst(tmp_path, data):
    grb("run", "050824", "--method", "paper", "--repeats", 2, "--lake", tmp_path, "--mirror", data / "mirror")
    ((path, size),) = sql(tmp_path, "SELECT weights_path, n_parameters FROM bilstm_models")
    assert (tmp_path / path).stat().st_size > 4 * size > 4 * 2 * 360_000
    query = """SELECT median(abs(log10(flux) - log_flux)) FROM raw_light_curves r
               ASOF JOIN reconstructed_curves c USING (grb, time_s)"""
    assert sql(tmp_path, query)[0][0] < 0.15
    assert sql(tmp_path, "SELECT count(percent_change) FROM uncertainty_tables WHERE model = 'willingale'") == [(3,)]


def test_force_and_remove(tmp_path, mirror):
    lake, names = ["--lake", tmp_path / "lake"], [name_of(1), name_of(2)]
    held = "SELECT DISTINCT grb, method FROM reconstructed_curves ORDER BY ALL"
    grb("run", *names, *lake, "--mirror", mirror.root, "--method", "linear")
    assert (
        "(2 run, 0 already"
        in grb("run", *names, *lake, "--mirror", mirror.root, "--method", "linear", "--force").stdout
    )
    assert "has no gp, only linear" in grb("remove", names[0], "--method", "gp", *lake, status=1).stderr
    assert "unknown burst '600199'" in grb("remove", "600199", "GRB", "600102", *lake, status=1).stderr
    assert sql(tmp_path / "lake", held) == [(names[1], "linear")]
    assert [path.name for path in (tmp_path / "lake/bursts").iterdir()] == names[1:]


def test_removing_a_calibration_takes_its_figures_and_no_others(demo, tmp_path):
    lake = shutil.copytree(demo / "grb_demo", tmp_path / "lake")
    assert (lake / "figures/simulated/plane.png").exists()
    (lake / "figures/simulated/plane_of_mine.png").touch()
    grb("remove", "--calibration", "simulated", "--lake", lake)
    assert [path.name for path in (lake / "figures/simulated").glob("*.png")] == ["plane_of_mine.png"]
    assert sql(
        lake, "SELECT count(*) FROM (SELECT 1 FROM posterior_summary UNION ALL SELECT 1 FROM distance_network)"
    ) == [(0,)]
