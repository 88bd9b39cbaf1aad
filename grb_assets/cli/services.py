"""Commands that keep running: Dagster's UI and daemon, and a cluster's workers."""

import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from grb_assets.cli.options import DEFAULT_LAKE, LakePath, Mirror, absolute
from grb_assets.errors import InputError


def ui(
    *,
    port: Annotated[int, typer.Option(help="Port on 127.0.0.1.", min=1, max=65535)] = 3000,
    lake: LakePath = DEFAULT_LAKE,
    mirror: Mirror = None,
) -> None:
    """Open Dagster's UI, with its sensors and schedules, on the lake."""
    from grb_assets.defs.home import LOCATION

    root = _enter(lake, mirror)
    (root / "inbox").mkdir(exist_ok=True)
    os.environ.setdefault("PYTHONWARNINGS", "ignore:Function `dev_command` is superseded")
    print(f"Dagster is starting at http://127.0.0.1:{port} on {root}. Ctrl-C stops it.", flush=True)
    options = ["--module-name", LOCATION, "--host", "127.0.0.1", "--port", str(port)]
    # A shell's background jobs ignore SIGINT, and Dagster stops only by raising it, even for SIGTERM.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execv(sys.executable, [sys.executable, "-m", "dagster", "dev", *options, "--log-level", "warning"])


def worker(*, lake: LakePath = DEFAULT_LAKE, mirror: Mirror = None) -> None:
    """Take a cluster's runs from Redis, one at a time, and spread each over this machine's cores."""
    from grb_assets.defs.home import CLUSTER_VARIABLES, is_cluster

    if not is_cluster():
        raise InputError(f"set {' and '.join(CLUSTER_VARIABLES)} first")
    _enter(lake, mirror)
    from dagster_celery.app import app

    redis = os.environ["GRB_REDIS_URL"]
    app.conf.update(broker_url=redis, result_backend=redis, worker_prefetch_multiplier=1, worker_disable_prefetch=True)
    # Celery's usual pool runs tasks in daemon processes, which may not start workers of their own.
    app.worker_main(["worker", "--pool=solo", f"--hostname={os.getpid()}@%h", "--without-mingle", "--without-gossip"])


def _enter(lake: Path, mirror: str | None) -> Path:
    """Point this process, and all that it starts, at the lake."""
    from grb_assets.defs.home import dagster_home, is_cluster
    from grb_assets.lake.store import Lake

    store = Lake.open(lake, create=True)
    home = dagster_home(store)
    os.environ.update(DAGSTER_HOME=str(home), GRB_LAKE=str(store.root), GRB_MIRROR=absolute(mirror) or "")
    os.environ.update(GRB_FOLDER=str(Path.cwd()), DAGSTER_DISABLE_TELEMETRY="1")
    if is_cluster():
        os.environ.setdefault("GRB_BURSTS_PER_RUN", "32")
    os.chdir(store.root / "locks")  # Dagster would read a pyproject.toml or dagster.yaml in the user's folder.
    return store.root
