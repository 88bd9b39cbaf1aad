"""What is stale: a step must run when its code, its settings or the content of an input has changed.

A survey reads each record once, and asks no server.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from grb_assets.errors import GrbError
from grb_assets.files import digest, sha256
from grb_assets.lake.manifest import Display, Entry, Record
from grb_assets.lake.store import DAMAGED
from grb_assets.pipeline.engine.asset import Asset, Read, Source
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.graph import Graph
from grb_assets.pipeline.engine.inputs import Inputs, Stored
from grb_assets.pipeline.engine.scope import Scope
from grb_assets.pipeline.engine.status import CODE, State, Status
from grb_assets.pipeline.engine.steps import Step, step_name, steps_of


@dataclass(frozen=True)
class Cause:
    """Why a result does not hold."""

    parent: str
    """As `Status.cause`."""
    text: str


@dataclass
class Assessment:
    """One step of one partition, against its inputs as they are now."""

    step: Step
    key: str
    entry: Entry | None
    failure: str
    given: dict[Asset | Source, Any] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    """Of the inputs that it follows."""
    unfollowed: dict[str, str] = field(default_factory=dict)
    parents: dict[str, str] = field(default_factory=dict)
    """The name in the lineage of each input."""
    elsewhere: list["Assessment"] = field(default_factory=list)
    """The steps of other scopes that it needs."""
    waits_for: Cause | None = None
    """Why it cannot run yet."""
    source_error: str = ""
    trouble: str = ""
    skipped: str = ""
    outdated: Cause | None = None
    """Why it must run, or None if its result holds."""

    def verdict(self) -> tuple[State, str]:
        """Its state, and the reason."""
        if self.failure:
            return "failed", self.failure
        if self.outdated:
            return ("stale" if self.entry else "missing"), self.outdated.text
        if self.trouble:
            return "stale", self.trouble
        return ("skipped", self.skipped) if self.skipped else ("fresh", "")


class Survey:
    """One look at the lake."""

    def __init__(self, graph: Graph, env: Environment) -> None:
        self.graph, self.env = graph, env
        self._records: dict[str, Record] = {}
        self._lost: dict[str, set[str]] = {}
        self._assessed: dict[str, dict[str, Assessment]] = {}
        self._file_hashes: dict[Path, str] = {}
        self._fan_in: dict[Asset, tuple[dict[str, Record], str]] = {}

    @cached_property
    def manifests(self) -> dict[str, bytes]:
        """Every stored record, by owner."""
        return self.env.lake.manifests()

    def record(self, owner: str) -> Record:
        """An owner's record, as this survey first saw it."""
        if owner not in self._records:
            lake, data = self.env.lake, vars(self).get("manifests", {}).get(owner)
            self._records[owner] = lake.record(owner) if data is None else lake.parse(owner, data)
        return self._records[owner]

    def keys(self, scope: Scope) -> list[str]:
        """The partitions that the lake holds."""
        return [key for owner in self.manifests if (key := scope.key_of(owner)) is not None]

    def lost_files(self, owner: str) -> set[str]:
        """The files of an owner that are gone or damaged."""
        if owner not in self._lost:
            self._lost[owner] = self.env.lake.lost_files(owner, self.record(owner).entries.values())
        return self._lost[owner]

    def steps(self, scope: Scope, key: str) -> dict[str, Step]:
        """The steps that a partition's settings call for."""
        return steps_of(self.graph, scope, self.record(scope.owner(key)))

    def reassess(self, owner: str) -> None:
        """Take note that the survey's own copy of a record has been changed."""
        self._assessed.pop(owner, None)

    def reread(self, owner: str) -> None:
        """Take note that an owner's record has been committed by someone else."""
        self._records[owner] = self.env.lake.record(owner)
        self._lost.pop(owner, None)
        self._assessed.clear()

    def anew(self, *, keeping: Record) -> "Survey":
        """Another look, in which one record is not read again since it is being worked on."""
        survey = Survey(self.graph, self.env)
        survey._records[keeping.owner] = keeping
        return survey

    def statuses(self, scope: Scope, key: str) -> list[Status]:
        """Of every asset and variant of one partition."""
        lost, found = self.lost_files(scope.owner(key)), []
        for step in self.steps(scope, key).values():
            assessment = self.assess(step, key)
            (state, reason), entry = assessment.verdict(), assessment.entry
            cause = assessment.outdated.parent if assessment.outdated else "" if assessment.trouble else None
            for asset in self.graph.written_by(step.asset):
                has_rows = entry is not None and entry.files.get(asset.name) not in lost
                n_rows = entry.rows.get(asset.name, 0) if entry and has_rows else 0
                found.append(Status(asset.name, key, step.variant, state, reason, cause, entry, n_rows))
        return found

    def everything(self) -> Iterator[Status]:
        """Of the whole lake."""
        for scope in self.graph.scopes.values():
            stored_keys = self.keys(scope)
            for key in stored_keys if scope.partitions else [""]:
                yield from self.statuses(scope, key)
                if scope.partitions:
                    self.reassess(scope.owner(key))  # It holds the sources' contents.

    def inputs(self, assessment: Assessment, tables: dict[str, Any], result: Entry | None = None) -> Inputs:
        """What a step is handed. Its displays also get its `result`."""
        step, given = assessment.step, dict(assessment.given)
        if result:
            given[step.asset] = Stored(step.asset.scope.owner(assessment.key), result)
        return Inputs(self.env.lake, assessment.key, step.variant, SimpleNamespace(**step.own_settings), given, tables)

    def assess(self, step: Step, key: str) -> Assessment:
        """Compare a step's entry with what it would be made from now."""
        record = self.record(step.asset.scope.owner(key))
        known = self._assessed.setdefault(record.owner, {})
        if step.name not in known:
            failure = DAMAGED if record.reason == DAMAGED else record.failures.get(step.name, "")
            assessment = Assessment(step, key, record.entries.get(step.name), failure)
            for read in step.reads:
                self._read(assessment, read, record)
            if step.asset.is_live:
                assessment.entry = self._live_entry(assessment)
            else:
                assessment.outdated = self._why_outdated(assessment, record)
            if assessment.entry and not assessment.skipped:
                assessment.skipped = assessment.entry.skipped
            known[step.name] = assessment
        return known[step.name]

    def _read(self, assessment: Assessment, read: Read, record: Record) -> None:
        if isinstance(read.target, Path):
            versions = {f"file:{read.target.name}": self._file_hash(read.target)}
        elif isinstance(read.target, Source):
            versions = self._read_source(assessment, read.target, record)
        elif read.target.scope.partitions and read.target.scope is not assessment.step.asset.scope:
            assessment.given[read.target.maker], version = self._all_partitions(read.target.maker)
            versions = {f"{read.target.name}/*": version}
        else:
            versions = self._read_result(assessment, read, read.target)
        (assessment.versions if read.is_followed else assessment.unfollowed).update(versions)
        if not isinstance(read.target, Path):
            assessment.parents |= dict.fromkeys(versions, (read.through or read.target).name)

    def _read_source(self, assessment: Assessment, source: Source, record: Record) -> dict[str, str]:
        try:
            given = source.read(self.env, record, assessment.step.settings)
        except GrbError as error:
            assessment.waits_for, assessment.source_error = Cause(source.name, str(error)), str(error)
            return {}
        if given is None:
            return {}
        assessment.given[source] = given.value
        assessment.trouble = assessment.trouble or given.trouble
        details = {f"{source.name}:{name}": version for name, version in given.details.items()}
        return {source.name: given.version} | details if given.version else details

    def _read_result(self, assessment: Assessment, read: Read, target: Asset) -> dict[str, str]:
        reader, maker = assessment.step, target.maker
        key = assessment.key if maker.scope is reader.asset.scope else ""
        if maker.scope.serves_readers:
            step = Step(maker, reader.settings)
        else:
            variant = read.variant or (maker.variant(reader.settings) if maker.variant else "")
            step = self.steps(maker.scope, key)[step_name(maker, variant)]
        upstream = self.assess(step, key)
        if upstream.outdated and (read.is_followed or maker.scope is reader.asset.scope):
            text = f"{reader.name} waits for {step.name}: {upstream.failure or upstream.outdated.text}"
            is_passed_on = upstream.waits_for and not upstream.failure
            cause = Cause((read.through or target).name, upstream.outdated.text if is_passed_on else text)
            assessment.waits_for = assessment.waits_for or cause
        elif read.is_followed and upstream.skipped:
            assessment.skipped = upstream.skipped
        if read.is_followed and maker.scope is not reader.asset.scope:
            assessment.elsewhere.append(upstream)
        if not upstream.entry:
            return {}
        assessment.given[maker] = Stored(maker.scope.owner(key), upstream.entry)
        return {step.name: upstream.entry.data_version}

    def _all_partitions(self, asset: Asset) -> tuple[dict[str, Record], str]:
        """Every partition's record, and one version of them all. The reader takes stale results as they are."""
        if asset not in self._fan_in:
            records = {key: self.record(asset.scope.owner(key)) for key in self.keys(asset.scope)}
            versions = {
                key: [entry.data_version for entry in record.of_asset(asset.name).values()] or record.reason
                for key, record in records.items()
            }
            self._fan_in[asset] = records, digest(versions)
        return self._fan_in[asset]

    def _file_hash(self, path: Path) -> str:
        if path not in self._file_hashes:
            found = path.stat()
            self._file_hashes[path] = _hash(path, found.st_size, found.st_mtime_ns)
        return self._file_hashes[path]

    def _live_entry(self, assessment: Assessment) -> Entry:
        asset = assessment.step.asset
        values = asset.shows(self.inputs(assessment, {})) if asset.shows else {}
        rows = {asset.name: values.pop("rows")}
        return Entry(asset.version, {}, {}, rows=rows, displays={asset.name: Display(values)})

    def _why_outdated(self, assessment: Assessment, record: Record) -> Cause | None:
        step, entry = assessment.step, assessment.entry
        if assessment.skipped:
            assessment.waits_for = None
            return Cause("", f"{step.name} no longer has an input") if entry and any(entry.rows.values()) else None
        if entry is None:
            return Cause("", f"{step.name} has not been made")
        if entry.code_version != step.code_version:
            return Cause(CODE, f"the code of {step.name} has changed")
        if changed := _differing(entry.settings, step.own_settings):
            return Cause("", f"the setting {changed[0]} of {step.name} has changed")
        if self.lost_files(record.owner).intersection(entry.files.values()):
            return Cause("", f"a file of {step.name} is gone or damaged")
        if assessment.waits_for:
            return assessment.waits_for
        unfollowed = [read.target.name for read in step.reads if not read.is_followed]
        for name in _differing(entry.inputs, assessment.versions):
            if name.partition("/")[0] not in unfollowed:
                return Cause(assessment.parents.get(name, ""), f"the input {name} of {step.name} has changed")
        return None


def _differing(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    return [] if old == new else [name for name in new | old if old.get(name) != new.get(name)]


@lru_cache(maxsize=32)
def _hash(path: Path, size: int, modified_ns: int) -> str:
    """`size` and `modified_ns` only key the cache."""
    return sha256(path.read_bytes())[:20]
