"""Which runs are alive. A run holds a lock for as long as it lives, and leaves a mark until it has ended well."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import Timeout

from grb_assets.lake.store import Lake

if TYPE_CHECKING:
    from dagster import DagsterInstance


@contextmanager
def alive(lake: Lake, instance: "DagsterInstance", run_id: str) -> Iterator[None]:
    """Mark a run as living. A command and its run's resource both do, one inside the other."""
    clear_orphans(lake, instance)
    with (lock := lake.lock(f"runs/{run_id}")):
        _mark(lake, run_id).touch()
        yield
        if lock.lock_counter == 1:
            _forget(lake, run_id)


def is_marked(lake: Lake, run_id: str) -> bool:
    """Whether a process has taken a run up, and has not ended it."""
    return _mark(lake, run_id).exists()


def orphans(lake: Lake) -> list[str]:
    """Runs that left their mark and hold no lock."""
    found = []
    for path in (lake.root / "locks" / "runs").glob("*.started"):
        if not (lock := lake.lock(f"runs/{path.stem}")).is_locked:
            with suppress(Timeout), lock.acquire(blocking=False):
                if path.exists():
                    found.append(path.stem)
    return found


def clear_orphans(lake: Lake, instance: "DagsterInstance") -> None:
    """Fail the runs that would otherwise stay started for ever, and keep their slot in the queue."""
    for run_id in orphans(lake):
        if (run := instance.get_run_by_id(run_id)) and not run.is_finished:
            instance.report_run_failed(run, "The run's process ended without finishing it.")
        _forget(lake, run_id)


def _mark(lake: Lake, run_id: str) -> Path:
    return lake.root / "locks" / "runs" / f"{run_id}.started"


def _forget(lake: Lake, run_id: str) -> None:
    for suffix in (".started", ".lock"):
        _mark(lake, run_id).with_suffix(suffix).unlink(missing_ok=True)
