"""Where a lake's Dagster instance lives. This needs no Dagster, so that `grb ui` can hand over to it quickly."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from grb_assets.errors import InputError
from grb_assets.files import digest, write_atomically
from grb_assets.lake.store import Lake

if TYPE_CHECKING:
    from grb_assets.pipeline.engine.status import Status

CLUSTER_VARIABLES = ("GRB_POSTGRES_URL", "GRB_REDIS_URL")
LOCATION = "grb_assets.definitions"
_BEING_CREATED = "being-created"
_MIRRORED = "mirrored"
_SPECIAL = re.compile(r"[\[\]*?%#]")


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
    return _at_plain_path(target.parent)


def _at_plain_path(folder: Path) -> Path:
    """`folder`, or else a link to it whose path has no special characters.

    Dagster takes the path of its settings as a pattern, and those of its databases as URLs. With a `[` it would find
    no settings, and so turn telemetry on.
    """
    if not _SPECIAL.search(str(folder)):
        return folder
    link = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "grb-assets", digest(str(folder)))
    if _SPECIAL.search(str(link)):
        raise InputError(f"Dagster cannot work in {folder}; set XDG_CACHE_HOME to a path with none of [ ] * ? % #")
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(folder, target_is_directory=True)
    return link


def note_mirrored(lake: Lake, statuses: Iterable["Status"]) -> None:
    """Record what Dagster has been told."""
    (dagster_home(lake) / _MIRRORED).write_text(_summary(statuses))


def is_mirrored(lake: Lake, statuses: Iterable["Status"]) -> bool:
    """Whether Dagster has been told of exactly these. Asking Dagster itself would take longer than a run."""
    path = dagster_home(lake) / _MIRRORED
    return (
        path.exists()
        and (path.with_name("history").exists() or is_cluster())
        and path.read_text() == _summary(statuses)
    )


def _summary(statuses: Iterable["Status"]) -> str:
    return digest([(s.asset, s.key, s.variant, s.state, s.reason, s.entry and s.entry.sizes) for s in statuses])


@contextmanager
def opening(lake: Lake) -> Iterator[Path]:
    """`dagster_home`, held so that two commands never both create the instance or add one partition."""
    with lake.lock("instance"):
        home = dagster_home(lake)
        if not (home / "history").exists():
            (home / _BEING_CREATED).touch()
        yield home
        (home / _BEING_CREATED).unlink(missing_ok=True)
