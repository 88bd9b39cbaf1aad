"""The state of a result, in the one form that `grb status`, the tables and Dagster all show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from grb_assets.lake.manifest import Entry

State = Literal["fresh", "stale", "missing", "skipped", "failed"]
CODE = "code"
"""The cause of staleness when an asset's version has been raised."""


@dataclass(frozen=True)
class Status:
    """Of one variant of an asset, for one partition."""

    asset: str
    key: str
    variant: str
    state: State
    reason: str
    cause: str | None
    """None while the result holds. Otherwise `CODE`, the parent in the lineage that has changed, or empty."""
    entry: Entry | None
    """The stored result, which may be older than a failure."""
    n_rows: int


def overall(statuses: Sequence[Status]) -> tuple[State, str]:
    """The state of several steps together, and its reason. What is only partly made is stale."""
    by_state = {status.state: status for status in reversed(statuses)}
    if failed := by_state.get("failed"):
        return "failed", failed.reason
    if unmade := by_state.get("stale") or by_state.get("missing"):
        return ("missing" if by_state.keys() == {"missing"} else "stale"), unmade.reason
    if "fresh" in by_state:
        return "fresh", ""
    return ("skipped", by_state["skipped"].reason) if statuses else ("missing", "it is not asked for")
