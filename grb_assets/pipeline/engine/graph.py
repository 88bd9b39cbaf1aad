"""All assets, and what follows from their declarations taken together."""

import pkgutil
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from grb_assets.pipeline.engine.asset import Asset, Bridge, Source
from grb_assets.pipeline.engine.scope import Scope


@dataclass(frozen=True, eq=False)
class Graph:
    """`assets` lists each asset after those that it reads."""

    assets: tuple[Asset, ...]
    location: str
    """`module:name`, from which a worker process imports the graph."""

    def __post_init__(self) -> None:
        for position, asset in enumerate(self.assets):
            for upstream in self.upstream(asset):
                if upstream not in self.assets[:position]:
                    raise ValueError(f"{asset.name} reads {upstream.name}, which must be listed before it")

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (self.location,)

    def __getitem__(self, name: str) -> Asset:
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Asset]:
        return {asset.name: asset for asset in self.assets}

    @cached_property
    def scopes(self) -> dict[str, Scope]:
        """By name, in the order of their first assets."""
        return {asset.scope.name: asset.scope for asset in self.assets}

    def position(self, name: str) -> int:
        """An asset's place in the list."""
        return self.assets.index(self[name])

    def names(self, *scopes: Scope) -> list[str]:
        """The assets of some scopes."""
        return [asset.name for asset in self.assets if asset.scope in scopes]

    def written_by(self, maker: Asset) -> list[Asset]:
        """An asset, and those that are made with it."""
        return [asset for asset in self.assets if asset.maker is maker]

    def upstream(self, asset: Asset) -> list[Asset]:
        """The assets that one reads, under any settings."""
        read = [each.target for each in asset.inputs if isinstance(each.target, Asset)]
        return [asset.made_with] if asset.made_with else read

    def makers_for(self, names: Iterable[str]) -> set[Asset]:
        """The assets whose steps must be current for `names` to be, within the same partition."""
        needed = {self[name].maker for name in names}
        for asset in reversed(self.assets):
            if asset in needed:
                needed |= {each.maker for each in self.upstream(asset) if each.scope is asset.scope}
        return needed

    @cached_property
    def lineage(self) -> dict[str, list[str]]:
        """The parents of every asset, source and bridge, by name. Files that ship are left out."""
        parents: dict[str, list[str]] = {}
        for asset in self.assets:
            own = [asset.made_with.name] if asset.made_with else []
            for read in asset.inputs:
                if isinstance(read.target, Source):
                    parents[read.target.name] = []
                    own.append(read.target.name)
                elif isinstance(read.target, Asset):
                    if read.through:
                        parents.setdefault(read.through.name, []).append(read.target.name)
                    own.append((read.through or read.target).name)
            parents[asset.name] = list(dict.fromkeys(own))
        return parents

    @cached_property
    def outside(self) -> dict[Source | Bridge, str]:
        """The parts of the lineage that are not assets, each with the group of its last reader."""
        found: dict[Source | Bridge, str] = {}
        for asset in self.assets:
            for read in asset.inputs:
                if isinstance(node := read.through or read.target, Source | Bridge):
                    found[node] = asset.group
        return found
