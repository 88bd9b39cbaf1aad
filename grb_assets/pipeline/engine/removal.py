"""Taking results out of the lake. Only the user's word, or a change of their settings, does so."""

from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.graph import Graph
from grb_assets.pipeline.engine.partition import conclude, keep_only
from grb_assets.pipeline.engine.scope import Scope
from grb_assets.pipeline.engine.steps import steps_of
from grb_assets.pipeline.engine.survey import Survey


def remove_partition(graph: Graph, env: Environment, scope: Scope, key: str) -> None:
    """Delete all of a partition's results and settings."""
    env.lake.remove(scope.owner(key))
    drop_unread(graph, env, readers=scope)


def remove_variant(graph: Graph, env: Environment, scope: Scope, key: str, variant: str) -> bool:
    """Delete one variant of a partition, and say whether it had that variant."""
    with env.lake.lock(scope.owner(key)):
        if variant not in env.lake.record(scope.owner(key)).variants:
            return False
        _drop_variants(graph, env, scope, key, {variant})
    drop_unread(graph, env, readers=scope)
    return True


def drop_unread(graph: Graph, env: Environment, *, readers: Scope) -> None:
    """In each scope that serves `readers`, delete the variants that none of their partitions needs any more."""
    read = {each.scope for asset in graph.assets if asset.scope is readers for each in graph.upstream(asset)}
    for scope in read - {readers}:
        if not (scope.serves_readers and scope.variant):
            continue
        with env.lake.lock(scope.owner("")):
            survey = Survey(graph, env)
            steps = [step for key in survey.keys(readers) for step in survey.steps(readers, key).values()]
            targets = [(step, read.target) for step in steps for read in step.reads]
            needed = {
                scope.variant(step.settings)
                for step, target in targets
                if any(target is asset for asset in graph.assets if asset.scope is scope)
            }
            if unread := survey.record(scope.owner("")).variants.keys() - needed:
                _drop_variants(graph, env, scope, "", unread)


def _drop_variants(graph: Graph, env: Environment, scope: Scope, key: str, variants: set[str]) -> None:
    record = env.lake.record(scope.owner(key))
    record.variants = {name: own for name, own in record.variants.items() if name not in variants}
    if record.variants and scope.variant and scope.variant(scope.settings(**record.settings)) in variants:
        record.settings |= list(record.variants.values())[-1]
    if scope.serves_readers and not record.variants:
        env.lake.remove(record.owner)
        return
    steps = steps_of(graph, scope, record)
    keep_only(record, steps)
    conclude(record, steps)
    env.lake.commit(record)
