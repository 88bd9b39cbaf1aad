import time

import numpy as np
import pytest
from swifttools.ukssdc import main as swifttools_main

from grb_assets.errors import ArchiveError, NoResultError
from grb_assets.pipeline.bursts import selection
from grb_assets.pipeline.bursts.raw_light_curves import download
from grb_assets.sources import remote
from grb_assets.sources.readers import read_bytes
from grb_assets.sources.swift import api, catalogue, curves
from grb_assets_tests.helpers import environment, name_of, process, sql
from grb_assets_tests.server import serve

NAME = name_of(1)


@pytest.fixture
def server(mirror, monkeypatch):
    monkeypatch.setattr(remote, "BACKOFF_S", 0.001)
    monkeypatch.setattr(remote, "READ_TIMEOUT_S", 0.3)
    remote._session.cache_clear()
    with serve(mirror.root) as running:
        monkeypatch.setattr(swifttools_main, "APIURL", running.url)
        yield running


@pytest.fixture
def env(tmp_path, server):
    made = environment(tmp_path / "lake", server.url)
    server.log.clear()
    return made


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
    assert record.status == "failed" and "--mirror" in record.reason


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
    with pytest.raises(ArchiveError, match="cannot reach"):
        api.burst_analyser(direct, "1")


def test_catalogue_pages_through_swifttools(env, server, monkeypatch):
    monkeypatch.setattr("swifttools.ukssdc.query.dataquery_base.MAXROWS", 2)
    table = [{"name": f"GRB {name_of(k)[3:]}", "Redshift": z} for k, z in ((1, "1.5"), (2, None), (3, "2.5"))]

    def answer(request):
        if request["APIFunc"] == "getMetadata":
            columns = [["name", "BASIC", "TXT", 1], ["Redshift", "BASIC", "NUM", 0]]
            return {"OK": 1, "metadata": {"columns": ["ColName", "Class", "Type", "IsNameCol"], "metadata": columns}}
        page = table[request["firstRow"] :][: request["numRows"]]
        return {"OK": 1, "Results": page, "NumRows": len(page)}

    server.api = answer
    live = api.table(env.remote, *catalogue._QUERIES["live"])
    built = catalogue.build({"list": curves.fetch_list(env.remote), "live": live})
    np.testing.assert_equal([row["z"] for row in built], [1.5, None, 2.5])
