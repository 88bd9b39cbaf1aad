"""Comparing the lake with the archive, within the minute that Dagster gives a tick."""

import copy
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from grb_assets.errors import GrbError, NoResultError, UnreachableError
from grb_assets.files import sha256
from grb_assets.lake.manifest import Record
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.bursts import selection
from grb_assets.pipeline.bursts.selection import BURSTS
from grb_assets.pipeline.bursts.swift_catalogue import CATALOGUE
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.survey import Survey
from grb_assets.pipeline.watch import marks
from grb_assets.pipeline.watch.look import MAX_RUNS, Look, raw_step
from grb_assets.sources.names import identity
from grb_assets.sources.swift import curves

MAX_BURSTS = 30
"""Bursts asked about in one tick."""
PATIENCE_S = 20.0
LAST_START_S = 15.0
"""No further burst is asked about after this."""
GIVE_UP_S = 45.0
"""For an archive that answers slowly enough to outlast all time-outs."""


@dataclass(kw_only=True)
class Comparison:
    """One tick. Each burst is the business of one of the three switches, at most."""

    env: Environment
    busy: Collection[str] = ()
    """Bursts that already have a run."""
    new: bool
    """Whether to look at listed bursts that the lake has never held."""
    unsettled: bool
    settled: bool
    look: Look = field(default_factory=Look)

    def run(self) -> Look:
        """Ask the archive, and give what has been found in time."""
        if self.env.lake.settings["product"] == "simulated":
            return Look(notes=["This lake holds the simulated sample, so the archive is not asked."])
        self.env = replace(self.env, patience_s=PATIENCE_S)
        worker = ThreadPoolExecutor(1)
        try:
            worker.submit(self._compare).result(GIVE_UP_S)
        except TimeoutError:
            self.look.problems.append(f"The archive was still answering after {GIVE_UP_S:.0f} s")
        except GrbError as error:
            self.look.problems.append(str(error))
        finally:
            worker.shutdown(wait=False)
        return copy.deepcopy(self.look)

    def _compare(self) -> None:
        lake, last_start = self.env.lake, time.monotonic() + LAST_START_S
        if self.new:
            marks.start_watching(lake)
        listing = curves.fetch_list(self.env.remote)
        listed = curves.parse_list(listing)
        records = [lake.parse(owner, data) for owner, data in lake.manifests(BURSTS.folder).items()]
        if self.new:
            self._find_new(list(listed), records)
            self._compare_catalogue(sha256(listing))
        in_list = {identity(name): (name, target_ids) for name, target_ids in listed.items()}
        # A burst that is withdrawn from the list keeps its results, and is not asked about.
        for record in self._due([each for each in records if identity(each.name) in in_list]):
            if time.monotonic() > last_start or len(self.look.wanted) >= MAX_RUNS:
                break
            self._ask(record, *in_list[identity(record.name)])

    def _find_new(self, listed: list[str], records: list[Record]) -> None:
        lake, held = self.env.lake, {identity(record.name) for record in records}
        history, new = marks.history(lake, listed), []
        for name in listed:
            if identity(name) not in history and not marks.marked(lake, "taken", identity(name)):
                if identity(name) in held:
                    marks.mark(lake, "taken", identity(name))
                elif name not in self.busy:
                    new.append(name)
        for name in new[-MAX_RUNS:]:
            marks.mark(lake, "news", name)
            self.look.wanted[name] = "listed"
        self.look.partitions = selection.lake_names(lake, listed)

    def _compare_catalogue(self, list_hash: str) -> None:
        record = self.env.lake.record(CATALOGUE.folder)
        entry = record.entries.get("swift_catalogue")
        if record.failures or not entry or entry.inputs.get("swift_tables:list") != list_hash:
            self.look.list_version = list_hash

    def _due(self, records: list[Record]) -> list[Record]:
        """Unsettled bursts first, and otherwise in turn, so that one that always fails starves no other."""
        lake, now, turns = self.env.lake, time.time(), []
        for record in records:
            is_settled = marks.quiet_s(lake, record.name, now) > marks.SETTLED_S
            is_ours = (self.settled if is_settled else self.unsettled) and not record.is_imported
            if is_ours and record.name not in self.busy and marks.is_due(lake, record, now):
                turns.append(((is_settled, marks.marked(lake, "tried", record.name)), record))
        return [record for _, record in sorted(turns, key=lambda turn: turn[0])[:MAX_BURSTS]]

    def _ask(self, record: Record, listed_as: str, target_ids: list[str]) -> None:
        lake, name, product = self.env.lake, record.name, self.env.lake.settings["product"]
        held = record.sources[-1].sha256 if record.sources and record.sources[-1].origin == product else None
        marks.mark(lake, "tried", name)
        try:
            fetched = curves.fetch_curve(self.env.remote, listed_as, target_ids, product)
            current, problems = sha256(fetched.data), fetched.problems
        except UnreachableError:
            raise
        except GrbError as error:
            if held or not isinstance(error, NoResultError):
                self.look.problems.append(f"{name}: {error}")
                return
            current, problems = None, []
        self.look.answers += 1
        self.look.problems += [f"{name}: {problem}" for problem in problems]
        if current != held:
            marks.mark(lake, "news", name)
        if current != held or self._is_unfinished(name) or (record.warnings and not problems):
            self.look.wanted[name] = current or "no curve"
        elif not problems:
            marks.mark(lake, "asked", name)

    def _is_unfinished(self, name: str) -> bool:
        """A failed fetch is worth another run, now that the archive answers. A step that raised would raise again."""
        raw = raw_step(Survey(GRAPH, self.env), name)
        has_raised = raw.failure and raw.outdated and not raw.source_error
        return not has_raised and raw.verdict()[0] not in ("fresh", "skipped")
