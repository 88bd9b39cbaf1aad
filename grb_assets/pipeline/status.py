"""What is fresh, stale, skipped and failed in a lake, and why. The archive is not asked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from grb_assets.lake.manifest import Record
from grb_assets.pipeline.archive import Archive
from grb_assets.pipeline.bursts import Run
from grb_assets.pipeline.settings import BenchmarkSettings, BurstSettings

STATES = ("fresh", "stale", "skipped", "failed")


@dataclass(frozen=True)
class State:
    """One burst or shared result."""

    name: str
    state: Literal["fresh", "stale", "skipped", "failed"]
    reason: str


def of_bursts(archive: Archive, names: Sequence[str]) -> Iterator[State]:
    """Each burst, under its own settings."""
    run = Run(archive, BurstSettings(), keep_settings=True)
    for name in names:
        yield _state(name, archive.lake.record(f"bursts/{name}"), run.why_stale(name, ask_archive=False))


def of_shared(archive: Archive) -> Iterator[State]:
    """Each calibration, and the gap benchmark."""
    lake, names = archive.lake, archive.lake.names("shared")
    if any(name.startswith("sample-") for name in names):
        from grb_assets.pipeline.calibration import Calibration

        for study in Calibration.stored(archive):
            yield _state(f"calibration of {study.name}", lake.record(study.owner), study.why_stale())
    if "gap_benchmark" in names:
        from grb_assets.pipeline import benchmark

        record = lake.record(benchmark.OWNER)
        yield _state(
            "gap_benchmark", record, benchmark.step(lake, BenchmarkSettings(**record.requests[""])).why_stale(record)
        )


def _state(name: str, record: Record, why_stale: str | None) -> State:
    if record.status == "failed":
        return State(name, "failed", record.reason)
    if why_stale:
        return State(name, "stale", why_stale)
    return State(name, "skipped" if record.status == "skipped" else "fresh", record.reason)
