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
