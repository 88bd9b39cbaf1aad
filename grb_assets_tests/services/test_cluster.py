import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from grb_assets.defs.jobs import BURST_ASSETS
from grb_assets.lake.store import Lake
from grb_assets_tests.helpers import GRB, Mirror, grb, name_of, results, wait_for
from grb_assets_tests.services.conftest import free_port, grb_ui, is_listening, running

pytestmark = pytest.mark.services
NAMES = [name_of(k) for k in range(1, 25)]


@pytest.fixture
def cluster():
    """PostgreSQL and Redis on loopback, as the environment that names them."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    account = {"user": "postgres"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to run as root.
    postgres, redis = free_port(), free_port()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        if account:
            shutil.chown(folder, **account)
        quiet = {"cwd": folder, "stdout": subprocess.DEVNULL}
        subprocess.run([initdb, "-D", folder, "-U", "grb", "-A", "trust", "-E", "UTF8"], check=True, **quiet, **account)
        server = [
            Path(initdb).with_name("postgres"),
            "-D",
            folder,
            "-h",
            "127.0.0.1",
            "-p",
            postgres,
            "-k",
            folder,
            "-F",
        ]
        stack.enter_context(running(server, **quiet, **account))
        stack.enter_context(running(["redis-server", "--bind", "127.0.0.1", "--port", redis, "--save", ""], **quiet))
        wait_for(lambda: is_listening(postgres) and is_listening(redis), 60, "PostgreSQL and Redis")
        yield {
            "GRB_POSTGRES_URL": f"postgresql://grb@127.0.0.1:{postgres}/postgres",
            "GRB_REDIS_URL": f"redis://127.0.0.1:{redis}/0",
            "GRB_BURSTS_PER_RUN": "6",
            "GRB_SENSOR_SECONDS": "2",
        }


def test_a_backfill_outlives_a_worker_and_equals_a_local_run(tmp_path, cluster):
    mirror, lake = Mirror.of(tmp_path / "mirror", len(NAMES)), Lake.open(tmp_path / "shared", create=True)
    grb("run", "--sample", "all", "--lake", tmp_path / "local", "--mirror", mirror.root)
    worker = [GRB, "worker", "--lake", lake.root, "--mirror", mirror.root]
    with grb_ui(lake.root, mirror.root, **cluster) as ui, ExitStack() as stack:
        for name in NAMES:
            where = 'repositoryLocationName: "grb_assets.definitions", repositoryName: "__repository__"'
            ui.ask(
                f"""mutation {{ addDynamicPartition(repositorySelector: {{{where}}},
                    partitionsDefName: "bursts", partitionKey: "{name}") {{ __typename }} }}"""
            )
        assets = ", ".join(f'{{path: ["{asset}"]}}' for asset in BURST_ASSETS)
        backfill = ui.ask(
            f"""mutation {{ launchPartitionBackfill(backfillParams: {{assetSelection: [{assets}], allPartitions: true}})
                {{ ... on LaunchBackfillSuccess {{ backfillId }} }} }}"""
        )["backfillId"]

        # Holding one burst's lock keeps the first worker in mid-run until it is killed.
        with lake.lock(f"bursts/{NAMES[2]}"):
            doomed = stack.enter_context(running(worker, env=os.environ | cluster))
            wait_for(lambda: NAMES[1] in lake.names(), 180, "the first worker's run")
            stack.enter_context(running(worker, env=os.environ | cluster))
            os.killpg(doomed.pid, signal.SIGKILL)
        query = f'{{ partitionBackfillOrError(backfillId: "{backfill}") {{ ... on PartitionBackfill {{ status }} }} }}'
        wait_for(lambda: ui.ask(query)["status"] != "REQUESTED", 300, "the backfill")
        assert ui.ask(query)["status"] == "COMPLETED_SUCCESS"
        ended = [run["status"] for run in ui.runs() if run["tags"].get("dagster/backfill") == backfill]
    assert sorted(ended) == ["FAILURE", *["SUCCESS"] * 4]
    assert results(lake) == results(tmp_path / "local")
