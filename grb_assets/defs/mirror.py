"""The lake is the truth, and Dagster is made to show it, by comparing the two."""

import time
import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import dagster as dg

from grb_assets.defs import home
from grb_assets.defs.events import Showing, showings
from grb_assets.defs.history import Author, History
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.engine.asset import Asset
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.scope import Scope
from grb_assets.pipeline.engine.status import Status

_BATCH_SECONDS = 0.5
_BATCH_EVENTS = 500


@dataclass
class Mirror:
    """Reports to one instance, from within a run or from outside any."""

    instance: dg.DagsterInstance
    env: Environment
    author: Author = field(default_factory=Author)
    _waiting: list[dg.EventLogEntry] = field(init=False, default_factory=list)
    _stored_at: float = field(init=False, default=0.0)
    _run_statuses: dict[str, dg.DagsterRunStatus | None] = field(init=False, default_factory=dict)

    @cached_property
    def _history(self) -> History:
        return History(self.instance)

    def report(self, statuses: Iterable[Status], asked: frozenset[str], aliases: Iterable[str] = ()) -> None:
        """Tell Dagster at once of the assets that a run was asked for. `reconcile` finds all else that it made.

        A backfill waits for each partition by the name that it knows, so `aliases` get the same events.
        """
        for showing in showings(statuses):
            state, _ = showing.verdict
            if showing.asset.name in asked and state in ("fresh", "skipped"):
                for partition in (showing.key, *aliases):
                    self._add(self.author.entry(showing.materialization(self.env.lake, partition)))
        if time.monotonic() - self._stored_at > _BATCH_SECONDS:
            self.flush()

    def flush(self) -> None:
        """Store the events that are waiting."""
        waiting, self._waiting, self._stored_at = self._waiting, [], time.monotonic()
        self._history.add(waiting)

    def _add(self, entry: dg.EventLogEntry) -> None:
        self._waiting.append(entry)
        if len(self._waiting) >= _BATCH_EVENTS:
            self.flush()

    def reconcile(self, statuses: list[Status], *, will_fail: bool = False) -> None:
        """Make Dagster show `statuses`, which are of the whole lake. `will_fail` says how the author's run ends."""
        self.flush()
        ending = dg.DagsterRunStatus.FAILURE if will_fail else dg.DagsterRunStatus.SUCCESS
        self._run_statuses = {self.author.run_id: ending}
        by_asset: dict[str, dict[str, Showing]] = defaultdict(dict)
        for showing in showings(statuses):
            by_asset[showing.asset.name][showing.key] = showing
        for scope in GRAPH.scopes.values():
            assets = [asset for asset in GRAPH.assets if asset.scope is scope]
            held = {key for asset in assets for key in by_asset[asset.name]}
            strays = [self._reconcile_asset(asset, by_asset[asset.name], held) for asset in assets]
            if scope.partitions:
                self._reconcile_partitions(scope, held, {key: was for each in strays for key, was in each.items()})
        home.note_mirrored(self.env.lake, statuses)

    def _reconcile_asset(self, asset: Asset, wanted: Mapping[str, Showing], held: set[str]) -> dict[str, bool]:
        """It gives the partitions that have events and no record, and whether each had been materialised."""
        shown = self._history.shown(asset.name, is_partitioned=bool(asset.scope.partitions))
        forgotten, strays, needs_settling = [], {}, False
        for key in sorted({*wanted, *shown.stamps, *shown.attempts}):
            showing, stamp = wanted.get(key, Showing(asset, key, [])), shown.stamps.get(key)
            attempt = self._status_of(shown.attempts.get(key))
            if attempt not in (None, *_ENDED) or (key not in held and key and self._is_backfilling):
                continue  # Another run is about to make it.
            looks_failed = attempt == dg.DagsterRunStatus.FAILURE
            if not showing.has_result and stamp is not None:
                forgotten.append(key)
                looks_failed = False
            elif showing.has_result and stamp != showing.stamp:
                event = showing.materialization(self.env.lake)
                if stamp and stamp.partition("-")[0] == showing.stamp.partition("-")[0]:
                    self._history.amend(event)
                    needs_settling = True
                else:
                    self._add(self.author.entry(event))
                    looks_failed = False
            if key and key not in held:
                strays[key] = stamp is not None
            needs_settling |= self._reconcile_failure(showing, looks_failed, shown.attempts.get(key))
        self._history.forget(asset.name, forgotten)
        for key in forgotten:
            removal = dg.AssetObservation(asset.name, "Removed from the lake.", {"status": "removed"}, key or None)
            self._add(self.author.entry(removal))
        self.flush()
        if forgotten or needs_settling:
            self._history.settle(asset.name)
        return strays

    def _reconcile_failure(self, showing: Showing, looks_failed: bool, attempted_by: str | None) -> bool:
        """Dagster knows a failure only as a plan that a failed run left unmet. It gives whether a plan was added."""
        has_failed = showing.verdict[0] == "failed"
        if has_failed and (not looks_failed or attempted_by == self.author.run_id):
            self._add(self.author.entry(showing.failure()))
        if has_failed != looks_failed:
            planner = self._failed_author if has_failed else Author()
            self._add(planner.plan(showing.asset.name, showing.key))
        return has_failed != looks_failed

    def _reconcile_partitions(self, scope: Scope, held: set[str], strays: dict[str, bool]) -> None:
        """Drop those that were removed, or typed in another spelling or by mistake."""
        assert scope.partitions
        listed = set(scope.partitions.listed(self.env)) if strays or not scope.partitions.is_many else set()
        for key, was_materialised in strays.items():
            if was_materialised or key not in listed:
                self.instance.delete_dynamic_partition(scope.name, key)
            if key not in listed:
                for name in GRAPH.names(scope):
                    self._history.forget(name, [key])
        wanted = held if scope.partitions.is_many else held | listed
        if new := wanted - set(self.instance.get_dynamic_partitions(scope.name)):
            self.instance.add_dynamic_partitions(scope.name, sorted(new))

    def _status_of(self, run_id: str | None) -> dg.DagsterRunStatus | None:
        if not run_id:
            return None
        if run_id not in self._run_statuses:
            run = self.instance.get_run_by_id(run_id)
            self._run_statuses[run_id] = run.status if run else None
        return self._run_statuses[run_id]

    @cached_property
    def _is_backfilling(self) -> bool:
        return any(
            backfill.status.value in ("REQUESTED", "CANCELING") for backfill in self.instance.get_backfills(limit=20)
        )

    @cached_property
    def _failed_author(self) -> Author:
        """The author, if its run fails. Failures from before this history began get a run that stands for them."""
        if self._status_of(self.author.run_id) == dg.DagsterRunStatus.FAILURE:
            return self.author
        run = dg.DagsterRun("earlier_failures", str(uuid.uuid4()), status=dg.DagsterRunStatus.FAILURE)
        self.instance.add_run(run)
        return Author(run.run_id, run.job_name)


_ENDED = (dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED)
