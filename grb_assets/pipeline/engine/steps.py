"""The steps that a partition's settings call for."""

import json
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from grb_assets.lake.manifest import Record
from grb_assets.pipeline.engine.asset import AnySettings, Asset, Read
from grb_assets.pipeline.engine.scope import Scope

if TYPE_CHECKING:
    from grb_assets.pipeline.engine.graph import Graph


@dataclass(frozen=True, eq=False)
class Step:
    """One variant of an asset. It is the same for all partitions that have the same settings."""

    asset: Asset
    settings: AnySettings

    @cached_property
    def variant(self) -> str:
        """Empty for an asset that is made once."""
        return self.asset.variant(self.settings) if self.asset.variant else ""

    @cached_property
    def name(self) -> str:
        """The name of its entry in the record."""
        return step_name(self.asset, self.variant)

    @property
    def code_version(self) -> str:
        """The asset's version, and then its variant's."""
        of_variant = self.asset.variant_version and self.asset.variant_version(self.settings)
        return f"{self.asset.version}.{of_variant}" if of_variant else self.asset.version

    @cached_property
    def own_settings(self) -> dict[str, Any]:
        """The settings that affect it."""
        names = self.asset.settings
        return self.settings.only(*(names(self.settings) if callable(names) else names))

    @cached_property
    def reads(self) -> tuple[Read, ...]:
        """The inputs that it has under its settings."""
        return tuple(read for read in self.asset.inputs if read.when(self.settings))


def step_name(asset: Asset, variant: str) -> str:
    """`<asset>`, or `<asset>/<variant>`."""
    return f"{asset.name}/{variant}" if variant else asset.name


def steps_of(graph: "Graph", scope: Scope, record: Record) -> dict[str, Step]:
    """A record's steps by name, upstream first."""
    return _steps(graph, scope, json.dumps([record.settings, record.variants]))


@lru_cache(maxsize=256)
def _steps(graph: "Graph", scope: Scope, stored: str) -> dict[str, Step]:
    settings, variants = json.loads(stored)
    latest = scope.settings(**settings)
    of_variants = [scope.settings(**settings | own) for own in variants.values()] if settings else [latest]
    steps = {}
    for asset in graph.assets:
        if asset.scope is scope and not asset.made_with:
            default_cases = of_variants if asset.variant else [latest]
            for case in asset.cases(latest, of_variants) if asset.cases else default_cases:
                step = Step(asset, case)
                steps[step.name] = step
    return steps
