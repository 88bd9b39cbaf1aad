"""Where a lake's Dagster instance lives. This needs no Dagster, so that `grb ui` can hand over to it quickly."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from grb_assets.errors import InputError
from grb_assets.files import write_atomically
from grb_assets.lake.store import Lake

CLUSTER_VARIABLES = ("GRB_POSTGRES_URL", "GRB_REDIS_URL")
_BEING_CREATED = "being-created"


def is_cluster() -> bool:
    """Whether the environment names a cluster's PostgreSQL and Redis."""
    given = [name for name in CLUSTER_VARIABLES if os.environ.get(name)]
    if len(given) == 1:
        raise InputError(f"a cluster needs both {' and '.join(CLUSTER_VARIABLES)}, and only {given[0]} is set")
    if given and not find_spec("dagster_celery"):
        raise InputError("a cluster needs the `cluster` extra: pip install '.[cluster]'")
    return bool(given)


def dagster_home(lake: Lake) -> Path:
    """The lake's own instance, with the package's settings for one machine or for a cluster."""
    folder, source = "dagster", "dagster.yaml"
    if is_cluster():
        folder, source = "dagster-cluster", "cluster.yaml"
        # dagster-postgres is built on psycopg2, which is no longer SQLAlchemy's default.
        os.environ["GRB_POSTGRES_URL"] = re.sub(
            r"^postgres(ql)?:", "postgresql+psycopg2:", os.environ["GRB_POSTGRES_URL"]
        )
    target, settings = lake.root / folder / "dagster.yaml", Path(__file__).with_name(source).read_bytes()
    with lake.lock("instance"):
        if not target.exists() or target.read_bytes() != settings:
            write_atomically(target, settings)
        # Dagster takes any database file for a finished one, so a creation that was cut short starts again.
        if (mark := target.with_name(_BEING_CREATED)).exists():
            for part in ("history", "schedules"):
                shutil.rmtree(target.with_name(part), ignore_errors=True)
            mark.unlink()
    return target.parent


@contextmanager
def opening(lake: Lake) -> Iterator[Path]:
    """`dagster_home`, held so that two commands never both create the instance or add one partition."""
    with lake.lock("instance"):
        home = dagster_home(lake)
        if not (home / "history").exists():
            (home / _BEING_CREATED).touch()
        yield home
        (home / _BEING_CREATED).unlink(missing_ok=True)
