"""Files that are deleted, cut short or copied, and lakes that cannot be written."""

import ctypes
import os
import re
import resource
import shutil
from pathlib import Path

import pytest

from grb_assets.cli import options
from grb_assets.pipeline.bursts import imports
from grb_assets.sources import simulator
from grb_assets.sources.readers import ReadOptions
from grb_assets_tests.helpers import grb, name_of, process, results, sql, states

NAMES = [name_of(1), name_of(2)]
NAME = NAMES[0]
ROWS = "SELECT grb, count(*) FROM raw_light_curves GROUP BY 1 ORDER BY 1"


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def flip(path):
    path.write_bytes(path.read_bytes()[::-1])


@pytest.fixture
def folder(env):
    process(env, NAMES)
    return env.lake.root / "bursts" / NAME


@pytest.mark.parametrize("damage", [Path.unlink, cut, flip])
@pytest.mark.parametrize(("stem", "asset"), [("raw_light_curves", "raw_light_curves"), ("weights", "bilstm_models")])
def test_a_lost_file_is_found_and_made_again(env, folder, damage, stem, asset):
    before = sql(env.lake, ROWS), results(env.lake)
    damage(next(folder.glob(f"{stem}-*")))
    (env.lake.root / "grb.duckdb").unlink()
    assert sql(env.lake, f"SELECT state FROM asset_status WHERE asset = '{asset}'") == [("stale",), ("fresh",)]
    process(env, NAMES)
    assert (sql(env.lake, ROWS), results(env.lake)) == before and states(env, asset)[NAME] == "fresh"


def test_a_truncated_download_is_found_and_fetched_again(env, folder):
    before = sql(env.lake, ROWS)
    cut(download := env.lake.root / "downloads" / env.lake.record(f"bursts/{NAME}").sources[-1].sha256)
    assert states(env, "raw_light_curves")[NAME] == "stale"
    process(env, [NAME], force=True)
    assert sql(env.lake, ROWS) == before and download.read_bytes() == simulator.flux_qdp(1)


def test_a_truncated_import_is_restored_from_the_original_or_asked_for(env, tmp_path):
    (own := tmp_path / "own.qdp").write_bytes(simulator.flux_qdp(7))
    download = env.lake.root / "downloads" / imports.register(env, [own], ReadOptions()).hashes["own"]
    cut(download)
    assert process(env, ["own"])["own"].status == "ok"
    before = sql(env.lake, ROWS)
    cut(download), own.unlink()
    assert "import that file again" in process(env, ["own"], force=True)["own"].reason
    assert sql(env.lake, ROWS) == before


def test_a_truncated_manifest_loses_nothing(env, folder):
    before = results(env.lake)
    cut(folder / "manifest.json")
    assert results(env.lake) == before
    assert (
        "(1 run, 1 already"
        in grb("run", *NAMES, "--method", "linear", "--lake", env.lake.root, "--mirror", env.mirror).stdout
    )
    assert (folder / "manifest.json").read_bytes() == (folder / "manifest.spare.json").read_bytes()


def test_without_its_spare_only_that_burst_fails(env, folder):
    before = results(env.lake)
    for path in folder.glob("manifest*"):
        cut(path)
    assert sql(env.lake, "SELECT status FROM burst_status ORDER BY grb") == [("failed",), ("ok",)]
    assert re.search(f"failed  {NAME}: .*manifest is damaged", grb("status", "--lake", env.lake.root).stdout)
    process(env, NAMES)
    assert results(env.lake) == before


def test_a_copied_folder_is_ignored_and_left_alone(env, folder):
    before = sql(env.lake, ROWS)
    copy = shutil.copytree(folder, folder.with_name(f"{NAME} copy"))
    assert sql(env.lake, ROWS) == before and env.lake.names() == NAMES
    assert f"bursts/{NAME} copy is ignored" in grb("status", "--lake", env.lake.root).stderr
    assert len(list(copy.iterdir())) == len(list(folder.iterdir()))


def obey_permissions():
    """Root ignores them, unless it gives up CAP_DAC_OVERRIDE."""
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(24, 1) == 0


@pytest.mark.parametrize("has_database", [False, True])
def test_a_read_only_lake_is_queried_plotted_and_reported(env, mirror, tmp_path, has_database):
    process(env, NAMES[:1])
    if has_database:
        sql(env.lake, ROWS)
    process(env, NAMES[1:])
    for path in [env.lake.root, *env.lake.root.rglob("*")]:
        path.chmod(0o555)
    options = {
        "preexec_fn": obey_permissions,
        "env": os.environ | {"GRB_LAKE": str(env.lake.root), "TMPDIR": str(tmp_path)},
    }
    assert grb("sql", "--csv", "select count(*) from burst_status", **options).stdout.split()[-1] == "2"
    assert Path(grb("plot", NAMES[1], **options).stdout.split()[0]).read_bytes()[1:4] == b"PNG"
    assert NAMES[1] in Path(grb("report", **options).stdout.split()[-1]).read_text()
    assert "Permission denied" in grb("run", name_of(3), "--mirror", mirror.root, status=1, **options).stderr


def test_a_full_lake_is_queried_plotted_and_reported(env, folder, tmp_path):
    """No file may pass 200 kB, which is far less than the database needs."""
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))}
    limit["env"] = os.environ | {"GRB_LAKE": str(env.lake.root), "TMPDIR": str(tmp_path)}
    assert grb("sql", "--csv", "select count(*) from burst_status", **limit).stdout.split()[-1] == "2"
    assert Path(grb("plot", NAME, **limit).stdout.split()[0]).exists()
    assert NAME in Path(grb("report", **limit).stdout.split()[-1]).read_text()
    assert not (env.lake.root / "grb.duckdb").exists()


def test_a_deleted_manifest_is_read_from_its_spare(env):
    process(env, [NAME], rise=True)
    before = results(env.lake)
    (manifest := env.lake.root / "bursts" / NAME / "manifest.json").unlink()
    assert results(env.lake) == before
    assert process(env, [NAME])[NAME].settings["rise"] and manifest.exists()


def test_a_query_warns_as_soon_as_an_override_is_edited(env):
    process(env, [NAME])
    assert "stale" not in grb("sql", "FROM plateau_fits", "--lake", env.lake.root).stderr
    (env.lake.root / "overrides.csv").write_text(f"grb,t_start_s\n{NAME},900\n")
    assert "stale" in grb("sql", "FROM plateau_fits", "--lake", env.lake.root).stderr


def test_commands_without_the_option_still_use_the_mirror(env, monkeypatch):
    monkeypatch.setenv("GRB_MIRROR", env.mirror)
    assert options.environment(env.lake.root).mirror == env.mirror
