"""What assets are partitioned by, and the settings that stay with each partition."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from grb_assets.lake.manifest import Record
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.settings import Settings

Changes = Mapping[str, Any]
"""The settings that a user gave. Those left out keep their stored values."""


@dataclass
class Resolved:
    """The partitions that some typed keys mean."""

    keys: dict[str, str] = field(default_factory=dict)
    """Each partition's own key, by what was typed."""
    changes: dict[str, Changes] = field(default_factory=dict)
    """Settings that follow from what was typed, by partition."""
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Partitions:
    """A family of partitions, such as the bursts."""

    resolve: Callable[[Environment, Sequence[str], Changes], Resolved]
    listed: Callable[[Environment], list[str]]
    """The keys that can be run, whether or not the lake holds them."""
    listed_by: str | None = None
    """The asset that they come from, if any."""
    is_many: bool = False
    """Many small partitions are each committed whole, and shared among processes. Others commit step by step."""
    is_slow: Callable[[Changes], bool] = lambda _: False
    """Whether one partition takes longer than starting a process."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Scope:
    """Assets that are stored together, under the same settings."""

    name: str
    folder: str
    """The folder in the lake. A partition's key is added to it."""
    op: str
    """The step of a Dagster run that makes them, under which the Launchpad has their settings."""
    settings: type[Settings] = Settings
    lake_settings: type[Settings] = Settings
    """Settings that a run can also be given, and that `partitions.resolve` stores for the whole lake."""
    partitions: Partitions | None = None
    variant: Callable[[Any], str] | None = None
    """Names the variant that some settings ask for. It joins those that the partition already has."""
    variant_settings: tuple[str, ...] = ()
    """The settings that each variant has its own values of."""
    serves_readers: bool = False
    """Whether its variants are made under their readers' settings, and kept only while they have a reader."""

    def owner(self, key: str) -> str:
        """The folder of a partition. The key of an asset of the whole lake is empty."""
        return self.folder + key

    def key_of(self, owner: str) -> str | None:
        """Undo `owner`. It gives None for the owners of other scopes."""
        is_ours = owner.startswith(self.folder) if self.partitions else owner == self.folder
        return owner.removeprefix(self.folder) if is_ours else None

    def all_settings(self, record: Record) -> dict[str, Any]:
        """A record's common settings and each variant's own, whichever variant was asked for last."""
        common = {name: value for name, value in record.settings.items() if name not in self.variant_settings}
        return {"": common, **record.variants}

    def apply(self, record: Record, changes: Changes) -> None:
        """Change those of a record's settings that `changes` names, and keep the rest."""
        changes = {name: value for name, value in changes.items() if name in self.settings.model_fields}
        is_new = not record.settings
        chosen = self.settings.checked(**record.settings | changes)
        if self.variant and (is_new or changes.keys() & set(self.variant_settings)):
            name = self.variant(chosen)
            if name != self.variant(self.settings(**record.settings)) and not self.serves_readers:
                stored = self.all_settings(record)
                chosen = self.settings.checked(**stored[""] | stored.get(name, {}) | changes)
            record.variants[name] = chosen.only(*self.variant_settings)
        record.settings = chosen.model_dump()
