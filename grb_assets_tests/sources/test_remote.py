import time

import pytest

from grb_assets.errors import ArchiveError, NoResultError
from grb_assets.lake.store import Lake
from grb_assets.pipeline.bursts import selection
from grb_assets.pipeline.bursts.raw_light_curves import download
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.sources import doctor, remote
from grb_assets.sources.readers import read_bytes
from grb_assets.sources.swift import api, curves, tables
from grb_assets_tests.helpers import environment, grb, name_of, process, sql
from grb_assets_tests.server import serve

NAME = name_of(1)


@pytest.fixture
def env(served_env):
    return served_env


def rows(env):
    return sql(env.lake, "SELECT count(*) FROM raw_light_curves")[0][0]


def test_requests_are_conditional_and_versions_are_kept(env, server, mirror):
    versions = []
    for count in (20, 20, 30):
        mirror.write(1, count)
        versions.append(mirror.path(1).read_bytes())
        process(env, [NAME])
        assert rows(env) == count
    assert [status for _, status in server.log] == [200, 304, 200]
    kept = sql(env.lake, "SELECT sha256 FROM raw_versions ORDER BY is_active")
    assert [env.remote.kept(each) for (each,) in kept] == versions[1:]


@pytest.mark.parametrize("faults", [[500, 503], ["cut"], ["hang"]])
def test_passing_faults_are_retried(env, server, faults):
    server.faults["flux.qdp"] = list(faults)
    assert process(env, [NAME])[NAME].status == "ok"


def test_retry_after_is_obeyed(env, server, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    server.faults["flux.qdp"] = [429]
    download(env, NAME, "xrt")
    assert 1 in waits


@pytest.mark.parametrize("fault", [404, 500, "page", "cut", "cut quietly"])
def test_lasting_faults_never_replace_good_data(env, server, fault):
    process(env, [NAME])
    before, server.faults["flux.qdp"] = rows(env), [fault] * 20
    process(env, [NAME])
    assert rows(env) == before
    assert sql(env.lake, "SELECT status, holds_earlier_curve FROM burst_status") == [("failed", True)]
    server.faults.clear()
    assert process(env, [NAME])[NAME].status == "ok"


def test_a_silent_server_is_given_up_on(env, server):
    server.faults["flux.qdp"] = ["hang"] * 2
    record = process(env, [NAME])[NAME]
    assert record.status == "failed" and "did not answer" in record.reason


def test_an_error_page_never_replaces_the_list(env, server):
    server.faults["grb.list"] = ["page"]
    with pytest.raises(ArchiveError, match="not the expected file"):
        selection.update_catalogue(env)
    assert len(selection.listed(env)) == 3


def test_the_real_archive_over_http(tmp_path, data):
    with serve(data / "mirror") as server:
        env = environment(tmp_path, server.url)
        with pytest.raises(NoResultError, match="that of GRB070612B"):
            download(env, "GRB070612A", "xrt")
        for product in ("xrt", "burst-analyser"):
            env.lake.configure(product=product)
            process(env, ["GRB060418"])
            assert sql(tmp_path, "SELECT DISTINCT flux_scale FROM raw_light_curves") == [(product,)]


def test_burst_analyser_through_swifttools(env, server):
    def dataset(flux):
        return {"columns": [*api._CURVE_COLUMNS, "Gamma"], "data": [[100, 5, -4, flux, flux / 5, -flux / 5, 2]]}

    sets = {"XRTBand_PC_incbad": dataset(3e-11), "XRTBand_PC_nosys": dataset(4e-11), "Density_PC": dataset(1e-6)}
    good = {"OK": 1, "Instruments": ["XRT"], "XRT": {"Datasets": list(sets)} | {f"{k}Data": v for k, v in sets.items()}}
    server.api = lambda request: good if request["targetID"] == 1 else {"ERROR": 1, "ERRORTEXT": "No such target"}
    direct = remote.Remote(env.remote.folder)
    (curve,) = read_bytes(curves.fetch_curve(direct, NAME, ["00000002", "00000001"], "burst-analyser")[0], "")
    assert (curve.flux.tolist(), curve.time_err_lo.tolist(), curve.flux_scale) == ([3e-11], [4], "burst-analyser")
    with pytest.raises(NoResultError):
        curves.fetch_curve(direct, NAME, ["00000002"], "burst-analyser")
    server.api = lambda _: time.sleep(1)
    with pytest.raises(ArchiveError, match="did not answer"):
        api.burst_analyser(direct, "1")


def api_error(words):
    return {"ERROR": 1, "ERRORTEXT": words}


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("No such target", NoResultError),
        ("No burst analyser data found for this object", NoResultError),
        ("Target 2 not found", NoResultError),
        ("Database unavailable", ArchiveError),
        ("No database connection", ArchiveError),
        ("Cannot find data server", ArchiveError),
        ("Too many requests", ArchiveError),
        ("Unknown error", ArchiveError),
    ],
)
def test_only_the_servers_own_words_mean_no_curve(env, server, words, kind):
    server.api = lambda _: api_error(words)
    with pytest.raises(kind):
        curves.fetch_curve(remote.Remote(env.remote.folder), NAME, ["00000002"], "burst-analyser")


def test_a_page_in_place_of_a_curve_is_no_curve(env, server):
    server.faults["flux.qdp"] = ["page"]
    record = process(env, [NAME])[NAME]
    assert (record.status, record.reason) == ("skipped", "the archive has no curve for this burst yet")


@pytest.mark.parametrize("fault", [404, 500, "page", "hang"])
def test_a_bad_target_costs_neither_the_good_ones_nor_its_own_points(env, server, mirror, fault):
    mirror.list_as({1: [1, 91]})
    mirror.write(1, 10)
    mirror.write(1, 20, target=91)
    selection.update_catalogue(env)
    for faults, expected in (([fault] * 9, 10), ([], 20), ([fault] * 9, 20)):
        server.faults["00000091"] = faults
        is_trouble = bool(faults) and fault in (500, "hang")
        record = process(env, [NAME])[NAME]
        assert (record.status, rows(env), bool(record.warnings)) == ("ok", expected, is_trouble)


@pytest.fixture
def direct(tmp_path, server, monkeypatch):
    """A lake with no mirror, whose every request goes to the loopback server."""
    send = remote.Remote.send

    def to_loopback(self, method, url, **request):
        return send(self, method, url.replace("https://", f"{server.url}/"), **request)

    monkeypatch.setattr(remote.Remote, "send", to_loopback)
    monkeypatch.setattr("swifttools.ukssdc.query.dataquery_base.MAXROWS", 2)
    server.api = table_api([{"Name": f"GRB {name_of(k)[3:]}", "BAT_T90": 10 * k} for k in (1, 2, 3)])
    return Environment(Lake.open(tmp_path / "direct", create=True))


def table_api(table, otherwise=None):
    def answer(request):
        if request["APIFunc"] == "getMetadata":
            columns = [[name, "BASIC", "TXT", int(name == "Name")] for name in tables.API_COLUMNS]
            return {"OK": 1, "metadata": {"columns": ["ColName", "Class", "Type", "IsNameCol"], "metadata": columns}}
        if "firstRow" not in request:
            return otherwise(request)
        page = [dict.fromkeys(tables.API_COLUMNS) | row for row in table[request["firstRow"] :][: request["numRows"]]]
        return {"OK": 1, "Results": page, "NumRows": len(page)}

    return answer


def test_a_failed_table_is_warned_of_and_asked_for_again(direct, server, mirror):
    for name, table in tables.TABLES.items():
        if name not in ("live", "table"):
            (path := mirror.root / table.location.partition("?")[0]).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"GRB | {' | '.join(table.needs)}\n{NAME}" + " | 1.5" * 4)
    server.faults["getTable_txt.php"] = ["page"]
    (warning,) = selection.update_catalogue(direct)
    assert "getTable_txt.php is not the expected file" in warning
    assert selection.update_catalogue(direct) == []
    found = sql(direct.lake, "SELECT z_xrt_catalogue, t90_s FROM swift_catalogue ORDER BY grb")
    assert found == [(1.5, 1.5), (None, 20), (None, 30)]
    asked = {path.partition("?")[2] for path, _ in server.log if "getTable" in path}
    assert [query[:55] for query in asked] == ["ascii=2&sumcols=,ra,dec,poserr,numbreaks,lctype,gal,z&a"]
    server.log.clear()
    selection.update_catalogue(direct)
    assert [path.rpartition("/")[2] for path, _ in server.log] == ["grb.list"]


def test_the_command_shows_the_warning(tmp_path, mirror):
    done = grb("run", NAME, "--method", "linear", "--lake", tmp_path / "own", "--mirror", mirror.root)
    assert "warning: swift_catalogue is incomplete" in done.stderr


def test_the_doctor_passes_the_real_files_and_names_what_differs(tmp_path, data):
    with serve(data / "mirror") as server:
        assert grb("doctor", "--mirror", server.url, cwd=tmp_path).stdout.count("ok ") == 15
        server.faults["grb.list"], server.faults["summary_general.txt"] = ["page"], [404]
        lines = grb("doctor", "--mirror", server.url, status=1, cwd=tmp_path).stdout.splitlines()
    assert [line.split(":")[0] for line in lines if not line.startswith("ok")] == [
        "differs     List of bursts",
        "differs     BAT durations",
    ]
    assert not list(tmp_path.iterdir())
    assert grb("doctor", "--mirror", server.url, status=1).stdout.count("unreachable") == 15


def test_the_doctor_sees_a_wrong_unit_and_unknown_words(direct, server):
    row = {"Name": "GRB 060418", "BAT_T90": 103.1, "BAT_Fluence": 8.33e-6, "BAT_1s_Peak_Photon_Flux": 6.52}
    server.api = table_api([row | {"BAT_Gamma": 1.7, "XRT_Gamma": 1.94}], lambda _: api_error("Nothing doing"))
    findings = {finding.service: finding for finding in doctor.examine(direct.remote)}
    assert findings["Swift GRB table"].detail.endswith("erg/cm^2] to be about 83, got 8.33e-06")
    assert ";" not in findings["Swift GRB table"].detail
    assert "Nothing doing" in findings["Burst Analyser, unknown target"].detail
