"""Real processes that are killed, interrupted, short of disk or racing."""

import os
import resource
import signal
import subprocess
import time

import dagster as dg
import duckdb
import pytest

from grb_assets.lake.store import Lake
from grb_assets_tests.helpers import GRB, Mirror, grb, in_own_group, name_of, results, wait_for

COUNT = 32
HALF_A_BURST = """SELECT count(*) FROM (SELECT grb FROM burst_status EXCEPT SELECT grb FROM uncertainty_tables
                  EXCEPT SELECT grb FROM plateau_fits WHERE status != 'ok')"""


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    mirror = Mirror.of(tmp_path_factory.mktemp("mirror"), COUNT)
    return ["run", "--sample", "all", "--method", "linear", "--mirror", str(mirror.root), "--lake"]


@pytest.fixture(scope="module")
def undisturbed(command, tmp_path_factory):
    grb(*command, lake := tmp_path_factory.mktemp("lake"), env=os.environ | {"GRB_WORKERS": "1"})
    return results(lake)


def start(command, lake, **options):
    return in_own_group([GRB, *command, lake], stdout=subprocess.DEVNULL, **options)


def is_alive(group):
    listed = subprocess.run(["ps", "-o", "stat=", "-g", str(group)], capture_output=True, text=True).stdout.split()
    return any(not state.startswith("Z") for state in listed)


def assert_resumes(command, lake, undisturbed):
    grb(*command, lake)
    assert results(lake) == undisturbed
    with dg.DagsterInstance.from_config(str(lake / "dagster")) as instance:
        assert all(run.is_finished for run in instance.get_runs())
        assert len(instance.get_materialized_partitions(dg.AssetKey("uncertainty_tables"))) == COUNT
    assert not list(lake.glob("bursts/*/*.part"))


def test_killed_again_and_again(command, tmp_path, undisturbed):
    moments = [
        "lake.json",
        "dagster/history/runs.db",
        "locks/runs/*.started",
        *(f"bursts/{name_of(k)}/*" for k in (2, 14)),
        "locks/building.duckdb",
    ]
    for number, moment in enumerate(moments):
        with start(command, tmp_path) as process:
            while not any(tmp_path.glob(moment)) and process.poll() is None:
                time.sleep(0.002)
            # Killing only the parent must take its workers too.
            (os.kill if number % 2 else os.killpg)(process.pid, signal.SIGKILL) if process.poll() is None else None
        wait_for(lambda: not is_alive(process.pid), 30, "the workers to end")
        assert set(results(tmp_path)) <= set(undisturbed)
    assert_resumes(command, tmp_path, undisturbed)


def test_ctrl_c(command, tmp_path, undisturbed):
    with start(command, tmp_path, stderr=subprocess.PIPE, text=True) as process:
        wait_for(lambda: any(tmp_path.glob("bursts/*/manifest.json")), 120, "the first burst")
        os.killpg(process.pid, signal.SIGINT)
        said = process.communicate(timeout=120)[1]
    assert process.returncode == 130 and "Traceback" not in said
    assert_resumes(command, tmp_path, undisturbed)


@pytest.mark.parametrize("room", [8_000, 400_000, 3_000_000])
def test_writes_that_find_no_room(command, tmp_path, undisturbed, room):
    done = grb(*command, tmp_path, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert "error: " in done.stderr
    assert_resumes(command, tmp_path, undisturbed)


def test_two_runs_at_once_under_a_reader(command, tmp_path, undisturbed):
    grb(*command[:1], name_of(1), *command[3:], tmp_path)
    runs = [start(command, tmp_path) for _ in range(2)]
    while any(run.poll() is None for run in runs):
        with duckdb.connect(tmp_path / "grb.duckdb", read_only=True) as connection:
            assert connection.execute(HALF_A_BURST).fetchall() == [(0,)]
        time.sleep(0.05)
    assert [run.returncode for run in runs] == [0, 0]
    assert len(Lake.open(tmp_path).names()) == COUNT
    assert_resumes(command, tmp_path, undisturbed)
