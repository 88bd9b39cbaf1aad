"""`grb ui`."""

import os
import sys
from typing import Annotated

import typer

from grb_assets.cli.options import DEFAULT_LAKE, LakePath, Mirror, absolute


def ui(
    *,
    port: Annotated[int, typer.Option(help="Port on 127.0.0.1.", min=1, max=65535)] = 3000,
    lake: LakePath = DEFAULT_LAKE,
    mirror: Mirror = None,
) -> None:
    """Open Dagster's UI, with its sensors and schedules, on the lake."""
    from grb_assets.defs.home import dagster_home
    from grb_assets.lake.store import Lake

    store = Lake.open(lake, create=True)
    (store.root / "inbox").mkdir(exist_ok=True)
    home = dagster_home(store)
    os.environ.update(DAGSTER_HOME=str(home), GRB_LAKE=str(store.root), GRB_MIRROR=absolute(mirror) or "")
    os.environ.setdefault("PYTHONWARNINGS", "ignore:Function `dev_command` is superseded")
    print(f"Dagster is starting at http://127.0.0.1:{port} on {store.root}. Ctrl-C stops it.", flush=True)
    # From the instance's folder, so that no pyproject.toml or dagster.yaml of the user's is picked up.
    os.chdir(home)
    options = ["--module-name", "grb_assets.definitions", "--host", "127.0.0.1", "--port", str(port)]
    os.execv(sys.executable, [sys.executable, "-m", "dagster", "dev", *options, "--log-level", "warning"])
