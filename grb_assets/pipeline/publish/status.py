"""What is fresh, stale, skipped and failed in a lake, and why. The archive is not asked."""

from collections.abc import Iterator
from dataclasses import dataclass

from grb_assets.pipeline.bursts.selection import BURSTS
from grb_assets.pipeline.calibration.plateau_sample import is_of_lake
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.engine.scope import Scope
from grb_assets.pipeline.engine.status import State, overall
from grb_assets.pipeline.engine.steps import step_name
from grb_assets.pipeline.engine.survey import Survey

STATES = ("fresh", "stale", "skipped", "failed")


@dataclass(frozen=True)
class Summary:
    """All steps of one burst, sample or shared result. One that is not wholly made is stale."""

    name: str
    state: State
    reason: str


def of_partition(survey: Survey, scope: Scope, key: str, name: str) -> Summary:
    """The worst state among a partition's steps."""
    statuses, record = survey.statuses(scope, key), survey.record(scope.owner(key))
    state, reason = overall(statuses)
    if state == "failed":
        failed = next(status for status in statuses if status.state == "failed")
        return Summary(name, state, f"{step_name(survey.graph[failed.asset], failed.variant)}: {reason}")
    if state in ("stale", "missing"):
        return Summary(name, "stale", reason)
    return Summary(name, "skipped", record.reason) if record.status == "skipped" else Summary(name, "fresh", "")


def of_bursts(survey: Survey, names: list[str]) -> list[Summary]:
    """Each burst, under its own settings."""
    return [of_partition(survey, BURSTS, name, name) for name in names]


def of_the_rest(survey: Survey) -> Iterator[Summary]:
    """Each calibration, and each shared result that the lake holds."""
    for scope in survey.graph.scopes.values():
        if scope is not BURSTS:
            for key in survey.keys(scope):
                name = f"calibration of {key}" if scope is SAMPLES else scope.folder.removeprefix("shared/")
                yield of_partition(survey, scope, key, name)


def samples_behind(survey: Survey) -> list[str]:
    """The calibrations that follow the lake's own fits, and whose results no longer hold."""
    return [
        key
        for key in survey.env.lake.names(SAMPLES.folder)
        if is_of_lake(SAMPLES.settings(**survey.record(SAMPLES.owner(key)).settings))  # type: ignore[arg-type]
        and any(status.cause is not None for status in survey.statuses(SAMPLES, key))
    ]
