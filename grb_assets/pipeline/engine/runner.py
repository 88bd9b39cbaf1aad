"""The one runner, which the commands, the UI and the sensors all go through."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from grb_assets.errors import GrbError, InputError
from grb_assets.pipeline.engine import removal
from grb_assets.pipeline.engine.asset import Source
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.graph import Graph
from grb_assets.pipeline.engine.partition import Failure, PartitionRun, Progress, Task
from grb_assets.pipeline.engine.scope import Changes, Scope
from grb_assets.pipeline.engine.workers import spread
from grb_assets.sources.names import is_key

_PARTITIONS_WORTH_A_PROCESS = 15


@dataclass
class Run:
    """Some assets, for some partitions. Iterate over it to carry it out."""

    graph: Graph
    env: Environment
    assets: frozenset[str]
    typed_keys: Sequence[str] = ()
    changes: Changes = field(default_factory=dict)
    force: bool = False
    is_offline: bool = False

    keys: dict[str, str] = field(init=False, default_factory=dict)
    """Each partition's own key, by what was typed."""
    problems: list[str] = field(init=False, default_factory=list)
    """Typed keys that name no partition."""
    failures: list[Failure] = field(init=False, default_factory=list)
    warnings: list[str] = field(init=False, default_factory=list)
    """Of inputs that can be read, but may not be what the user meant."""

    def __iter__(self) -> Iterator[Progress]:
        scopes = self._scopes()
        for scope in scopes:
            scope.settings.checked(**{k: v for k, v in self.changes.items() if k in scope.settings.model_fields})
            self._validate_sources(scope)
        for scope in scopes:
            for progress in self._made(scope, self._tasks(scope)):
                self.failures += progress.failures
                yield progress
            removal.drop_unread(self.graph, self.env, readers=scope)

    def complete(self) -> None:
        """Carry the run out, and raise its first failure."""
        for _ in self:
            pass
        if self.failures:
            raise self.failures[0].error or GrbError(self.failures[0].reason)

    def needed(self, scope: Scope) -> Iterator[tuple[str, bool]]:
        """Each partition, and whether the run would do anything for it."""
        self._validate_sources(scope)
        for task in self._tasks(scope):
            yield task.key, PartitionRun(self.graph, self.env, task).is_needed()

    def _scopes(self) -> list[Scope]:
        """A scope that serves readers is left to them, if any is asked for: only they know its settings."""
        asked = [self.graph[name] for name in self.assets]
        needed = self.graph.makers_for(self.assets)
        read = {each.scope for asset in needed for each in self.graph.upstream(asset) if each.scope is not asset.scope}
        return [
            scope
            for scope in self.graph.scopes.values()
            if any(asset.scope is scope for asset in asked) and not (scope.serves_readers and scope in read)
        ]

    def _validate_sources(self, scope: Scope) -> None:
        for asset in self.graph.makers_for(self.assets & set(self.graph.names(scope))):
            for read in asset.inputs:
                if isinstance(read.target, Source) and read.target.validate:
                    self.warnings += [each for each in read.target.validate(self.env) if each not in self.warnings]

    def _tasks(self, scope: Scope) -> list[Task]:
        serving = [each for each in self.graph.scopes.values() if each.serves_readers and each.op == scope.op]
        assets = self.assets & set(self.graph.names(scope, *serving))
        if not scope.partitions:
            return [Task(scope.name, "", assets, self.changes, self.force, self.is_offline)]
        resolved = scope.partitions.resolve(self.env, self.typed_keys, self.changes)
        self.keys, self.problems = resolved.keys, resolved.problems
        if unsafe := [key for key in resolved.keys.values() if not is_key(key)]:
            raise InputError(f"expected names such as GRB060418, got {unsafe[0]!r}")
        return [
            Task(
                scope.name, key, assets, {**self.changes, **resolved.changes.get(key, {})}, self.force, self.is_offline
            )
            for key in dict.fromkeys(resolved.keys.values())
        ]

    def _made(self, scope: Scope, tasks: list[Task]) -> Iterator[Progress]:
        if not (scope.partitions and scope.partitions.is_many):
            for task in tasks:
                yield from PartitionRun(self.graph, self.env, task).run()
            return
        is_slow = scope.partitions.is_slow(self.changes)
        worth_a_process, chunk = (1, 1) if is_slow else (_PARTITIONS_WORTH_A_PROCESS, 4)
        for reports in spread(
            partial(_carry_out, self.graph, self.env), tasks, worth_a_process=worth_a_process, chunk=chunk
        ):
            yield from reports


def _carry_out(graph: Graph, env: Environment, task: Task) -> list[Progress]:
    return list(PartitionRun(graph, env, task).run())
