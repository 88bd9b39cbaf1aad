"""Making one partition. These are the failure rules of every asset.

- A step that raises is recorded as failed. Its earlier result stays, and so does all that was made from it.
- Only the steps that read an outdated result wait for it. Other methods, bursts and samples go on.
- A display that raises costs only the display.
- New settings that fail are not kept. A burst forgets those of the failed step. A calibration, whose steps make
  one result, goes back whole to what it was.
- A new sample whose first step fails, such as a file that cannot be read, leaves nothing behind.
- A full disk or an unreachable archive says nothing about a result. It ends the run, and is not recorded.
"""

import copy
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from grb_assets.errors import GrbError, LostFileError, UnreachableError, explain
from grb_assets.files import digest
from grb_assets.lake.manifest import Entry, Record
from grb_assets.pipeline.engine import displays
from grb_assets.pipeline.engine.asset import Source
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.graph import Graph
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.engine.scope import Changes, Scope
from grb_assets.pipeline.engine.status import Status
from grb_assets.pipeline.engine.steps import Step
from grb_assets.pipeline.engine.survey import Assessment, Survey
from grb_assets.threads import one_thread

_ENDS_THE_RUN = (OSError, UnreachableError)


@dataclass(frozen=True)
class Task:
    """What a user asks of one partition."""

    scope: str
    key: str
    assets: frozenset[str]
    """These are brought up to date, with all that they need."""
    changes: Changes = field(default_factory=dict)
    force: bool = False
    """Whether `assets` are made again even if they are current. They may include some that serve the partition."""
    is_offline: bool = False
    """Whether to remake only what is outdated, from the files that have already been fetched."""


@dataclass(frozen=True)
class Failure:
    """A step that raised."""

    key: str
    step: str
    reason: str
    setting_names: tuple[str, ...]
    error: GrbError | None
    """The error itself, if it is one that is written for the user."""
    trace: str

    @property
    def text(self) -> str:
        """One line for the user."""
        return f"{self.key}: {self.step}: {self.reason}" if self.key else f"{self.step}: {self.reason}"


@dataclass(frozen=True)
class Progress:
    """What has just been committed for one partition."""

    scope: str
    key: str
    statuses: list[Status]
    """Of the assets that the run has finished with since its last report."""
    failures: list[Failure]
    warnings: Sequence[str] = ()


class PartitionRun:
    """One task, carried out under the partition's lock."""

    def __init__(self, graph: Graph, env: Environment, task: Task) -> None:
        self.graph, self.env, self.task = graph, env, task
        self.scope: Scope = graph.scopes[task.scope]
        self.owner = self.scope.owner(task.key)
        self.survey = Survey(graph, env)
        self.failures: list[Failure] = []
        self._tables: dict[str, Any] = {}
        self._tried_elsewhere: set[str] = set()

    @property
    def record(self) -> Record:
        """The working copy, which the lake gets at each commit."""
        return self.survey.record(self.owner)

    def is_needed(self) -> bool:
        """Whether a run would do anything. It asks the sources for changes, and commits nothing."""
        if self.task.force or self.record.status is None or not self.env.lake.is_committed(self.record):
            return True
        stored = self.scope.all_settings(self.record)
        steps = self._planned()
        if self.scope.all_settings(self.record) != stored:
            return True
        try:
            for step in steps:
                self._fetch(step)
        except _ENDS_THE_RUN:
            raise
        except GrbError:
            return True
        assessments = [self.survey.assess(step, self.task.key) for step in steps]
        return any(
            each.verdict()[0] not in ("fresh", "skipped") or displays.are_spoilt(self.survey, each)
            for each in assessments
        )

    def run(self, only: Step | None = None) -> Iterator[Progress]:
        """Make the task's assets. With `only`, make that one step and what it needs, for a reader elsewhere."""
        with self.env.lake.lock(self.owner):
            earlier = replace(self.record, entries=dict(self.record.entries))
            earlier.settings, earlier.variants = copy.deepcopy((earlier.settings, earlier.variants))
            steps = self._planned()
            if only:
                steps = self._needed_for(only)
            is_committed_whole = bool(self.scope.partitions and self.scope.partitions.is_many)
            unreported: set[str] = set()
            for step, following in zip(steps, [*steps[1:], None], strict=False):
                yield from self._make_needs(step)
                self._make(step)
                unreported |= {asset.name for asset in self.graph.written_by(step.asset)}
                is_asset_done = following is not None and following.asset is not step.asset
                if is_asset_done and not is_committed_whole and not self.failures:
                    yield self._commit(unreported, [])
                    unreported = set()
            is_new_partition = self.scope.partitions and not earlier.settings
            if is_new_partition and not is_committed_whole and not self.record.entries:
                yield Progress(self.scope.name, self.task.key, [], self.failures)
                return
            if self.failures and not self.scope.serves_readers:
                (self._forget_failed_settings if is_committed_whole else self._go_back)(earlier)
                self.survey.reassess(self.owner)
            self._drop_unasked()
            yield self._commit(unreported, self.failures)

    def _planned(self) -> list[Step]:
        self.scope.apply(self.record, self.task.changes)
        makers = self.graph.makers_for(self.task.assets)
        return [step for step in self.survey.steps(self.scope, self.task.key).values() if step.asset in makers]

    def _needed_for(self, wanted: Step) -> list[Step]:
        makers = self.graph.makers_for([wanted.asset.name])
        return [Step(asset, wanted.settings) for asset in self.graph.assets if asset in makers]

    def _make_needs(self, step: Step) -> Iterator[Progress]:
        """Make what a step reads from other scopes, each at most once."""
        for needed in self.survey.assess(step, self.task.key).elsewhere:
            scope, name = needed.step.asset.scope, needed.step.name
            is_forced = self.task.force and scope.serves_readers and needed.step.asset.name in self.task.assets
            is_wanting = needed.outdated or is_forced or (needed.failure and scope.serves_readers)
            if is_wanting and name not in self._tried_elsewhere:
                self._tried_elsewhere.add(name)
                changes = needed.step.settings.only(*scope.variant_settings) if scope.serves_readers else {}
                forced = self.task.assets & set(self.graph.names(scope) if is_forced else ())
                task = Task(scope.name, "", forced, changes, is_forced, self.task.is_offline)
                other = PartitionRun(self.graph, self.env, task)
                for progress in other.run(only=needed.step):
                    yield Progress(progress.scope, progress.key, progress.statuses, [], progress.warnings)
                self.failures += other.failures
                self.survey.reread(other.owner)

    def _make(self, step: Step) -> None:
        if self.task.is_offline and not self.survey.assess(step, self.task.key).outdated:
            return
        self.record.failures.pop(step.name, None)
        if not self.task.is_offline:
            self._attempt(step, self._fetch)
        self._attempt(step, self._compute)
        displays.bring_up_to_date(self.survey, self.survey.assess(step, self.task.key), self._tables)

    def _attempt(self, step: Step, action: Callable[[Step], None]) -> None:
        try:
            try:
                action(step)
            except LostFileError:
                # Another run may have replaced an input since the survey saw it, so look once more.
                self.survey = self.survey.anew(keeping=self.record)
                action(step)
        except _ENDS_THE_RUN:
            raise
        except Exception as error:
            if step.name not in self.record.failures:
                self.record.failures[step.name] = reason = explain(error)
                own = error if isinstance(error, GrbError) else None
                trace = "" if own else traceback.format_exc()
                self.failures.append(Failure(self.task.key, step.name, reason, tuple(step.own_settings), own, trace))
            self.survey.reassess(self.owner)

    def _fetch(self, step: Step) -> None:
        for read in step.reads:
            if isinstance(read.target, Source) and read.target.fetch:
                read.target.fetch(self.env, self.record, step.settings)
        self.survey.reassess(self.owner)

    def _compute(self, step: Step) -> None:
        assessment = self.survey.assess(step, self.task.key)
        if assessment.source_error:
            raise GrbError(assessment.source_error)
        if assessment.waits_for or not step.asset.compute or not self._is_due(assessment):
            return
        if assessment.skipped and not (assessment.entry and assessment.entry.skipped):
            self.record.entries.pop(step.name, None)
        else:
            entry = Entry(step.code_version, step.own_settings, assessment.versions | assessment.unfollowed)
            tables = [asset.name for asset in self.graph.written_by(step.asset)] + list(step.asset.side_tables)
            with one_thread():
                output = Output(self.env.lake, self.owner, entry, tables, self._tables, assessment.entry)
                step.asset.compute(self.survey.inputs(assessment, self._tables), output)
            entry.data_version = entry.data_version or _data_version(step, entry, assessment.entry)
            self.record.entries[step.name] = entry
            self.survey.lost_files(self.owner).difference_update(entry.sizes)
        self.survey.reassess(self.owner)

    def _is_due(self, assessment: Assessment) -> bool:
        entry = assessment.entry
        is_asked = any(asset.name in self.task.assets for asset in self.graph.written_by(assessment.step.asset))
        if assessment.outdated or (is_asked and self.task.force):
            return True
        # Asking for a result with settings, as `grb retrain` does, also catches up with inputs that it does not follow.
        is_asked_anew = is_asked and self.task.changes.keys() & assessment.step.own_settings.keys()
        return bool(is_asked_anew and entry and not assessment.unfollowed.items() <= entry.inputs.items())

    def _failed_changes(self) -> set[str]:
        return {name for failure in self.failures for name in failure.setting_names} & self.task.changes.keys()

    def _forget_failed_settings(self, earlier: Record) -> None:
        """A new variant keeps its settings, and so does a new partition: they have no others."""
        if not (failed := self._failed_changes()) or not earlier.settings:
            return
        record, variant = self.record, self.scope.variant
        name = variant(self.scope.settings(**record.settings)) if variant else ""
        own = failed & set(self.scope.variant_settings)
        record.settings |= {setting: earlier.settings[setting] for setting in failed - own}
        if name in earlier.variants:
            record.variants[name] |= {setting: earlier.variants[name][setting] for setting in own}
            record.settings |= record.variants[name]

    def _go_back(self, earlier: Record) -> None:
        """The earlier results' files are still there, since none is swept while the partition is locked."""
        record = self.record
        if not earlier.settings:
            kept = {name: value for name, value in self.task.changes.items() if name not in self._failed_changes()}
            record.settings, record.variants = {}, {}
            self.scope.apply(record, kept)
        elif (record.settings, record.variants) != (earlier.settings, earlier.variants):
            record.settings, record.variants, record.entries = earlier.settings, earlier.variants, earlier.entries

    def _drop_unasked(self) -> None:
        """Results go only when the user's settings no longer call for them."""
        keep_only(self.record, self.survey.steps(self.scope, self.task.key))

    def _commit(self, assets: set[str], failures: list[Failure]) -> Progress:
        conclude(self.record, self.survey.steps(self.scope, self.task.key))
        self.env.lake.commit(self.record)
        self.survey.reassess(self.owner)
        statuses = [each for each in self.survey.statuses(self.scope, self.task.key) if each.asset in assets]
        return Progress(self.scope.name, self.task.key, statuses, failures, self.record.warnings)


def keep_only(record: Record, steps: dict[str, Step]) -> None:
    """Forget the results and failures of all other steps."""
    record.entries = {name: entry for name, entry in record.entries.items() if name in steps}
    record.failures = {name: reason for name, reason in record.failures.items() if name in steps}


def conclude(record: Record, steps: dict[str, Step]) -> None:
    """Sum a partition up. It is skipped if a step that all variants share is, or else one of each variant's."""
    skips = {
        step.variant: entry.skipped
        for name, step in steps.items()
        if (entry := record.entries.get(name)) and entry.skipped
    }
    if failed := next((name for name in steps if name in record.failures), None):
        record.status, record.reason = "failed", f"{failed}: {record.failures[failed]}"
    elif "" in skips or (skips and skips.keys() >= record.variants.keys()):
        record.status, record.reason = "skipped", skips.get("") or next(iter(skips.values()))
    else:
        record.status, record.reason = "ok", ""


def _data_version(step: Step, entry: Entry, earlier: Entry | None) -> str:
    def readable(of: Entry) -> dict[str, str]:
        return {role: name for role, name in of.files.items() if role not in step.asset.side_tables}

    # Earlier releases may have derived the version in another way, and their readers still hold.
    return earlier.data_version if earlier and readable(earlier) == readable(entry) else digest(readable(entry))
