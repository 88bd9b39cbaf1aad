"""The lake as a resource, and the clean-up of runs whose process has died."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import dagster as dg
from filelock import Timeout
from pydantic import Field

from grb_assets.lake.store import Lake
from grb_assets.pipeline.archive import Archive


class LakeResource(dg.ConfigurableResource):
    """Where results go, and where remote files come from."""

    path: str = Field(description="The lake's folder.")
    mirror: str = Field(default="", description="A folder or URL with the remote files as host/path; empty for none.")

    def archive(self) -> Archive:
        """The lake, with its source of bursts."""
        return Archive(Lake.open(self.path, create=True), self.mirror or None)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator["LakeResource"]:
        if context.run is None or context.instance is None:
            yield self
        else:
            with alive(self.archive().lake, context.instance, context.run.run_id):
                yield self


@contextmanager
def alive(lake: Lake, instance: dg.DagsterInstance, run_id: str) -> Iterator[None]:
    """Hold a lock for as long as a run lives. A lock file that nobody holds then marks a killed run."""
    clear_orphans(lake, instance)
    lock = lake.lock(f"runs/{run_id}")
    with lock:
        (mark := lake.root / "locks" / "runs" / f"{run_id}.started").touch()
        yield
        if lock.lock_counter == 1:
            mark.unlink(missing_ok=True)


def clear_orphans(lake: Lake, instance: dg.DagsterInstance) -> None:
    """Mark as failed the runs that would otherwise stay started for ever, and keep their slot in the queue."""
    for path in (lake.root / "locks" / "runs").glob("*.lock"):
        if (lock := lake.lock(f"runs/{path.stem}")).is_locked:
            continue
        with suppress(Timeout), lock.acquire(blocking=False):
            run = instance.get_run_by_id(path.stem)
            if run and not run.is_finished:
                if not path.with_suffix(".started").exists():
                    continue
                instance.report_run_failed(run, "The run's process ended without finishing it.")
            path.with_suffix(".started").unlink(missing_ok=True)
            path.unlink(missing_ok=True)
