"""What Dagster is told of one asset for one partition.

Dagster infers staleness from data versions, which cannot say that an edit of `overrides.csv` touches one burst, or that
a new network leaves `linear` alone. So its inference is made inert, and each event carries the lake's own verdict.
"""

import base64
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import dagster as dg

from grb_assets.defs import private
from grb_assets.errors import LostFileError
from grb_assets.files import digest
from grb_assets.lake.store import Lake
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.engine.asset import Asset
from grb_assets.pipeline.engine.status import CODE, State, Status, overall

STAMP_TAG = "grb/stamp"
"""Unpartitioned assets carry their stamp here. As a data version it would make all of their readers stale."""
_AFTER_EVERY_EVENT, _BEFORE_EVERY_EVENT = str(2**62), "1"


@dataclass(frozen=True)
class Showing:
    """All variants of an asset, for one partition."""

    asset: Asset
    key: str
    statuses: list[Status]

    @cached_property
    def verdict(self) -> tuple[State, str]:
        """Its state, and the reason."""
        return overall(self.statuses)

    @property
    def has_result(self) -> bool:
        """Whether it counts as materialised. That there is nothing to make is a result too."""
        return any(status.entry or status.state == "skipped" for status in self.statuses)

    @cached_property
    def cause(self) -> str | None:
        """As `Status.cause`, of the first variant that does not hold."""
        return next((status.cause for status in self.statuses if status.cause is not None), None)

    @cached_property
    def stamp(self) -> str:
        """`<what is stored>-<how it stands>`. A change in the first part is a new materialisation."""
        stored = [
            (s.variant, s.entry.data_version, s.entry.files, [vars(each) for each in s.entry.displays.values()])
            for s in self.statuses
            if s.entry
        ]
        standing = self.verdict, self.cause, self.asset.maker.version, GRAPH.lineage[self.asset.name]
        return f"{digest(stored)[:12]}-{digest(standing)[:6]}"

    def materialization(self, lake: Lake, partition: str | None = None) -> dg.AssetMaterialization:
        """With its main values and figures."""
        state, reason = self.verdict
        description = f"{self.key or self.asset.name} is {state}: {reason}" if reason else None
        metadata = {"status": state} | ({"reason": reason} if reason else {}) | self._shown(lake)
        partition = partition or self.key or None
        return dg.AssetMaterialization(self.asset.name, description, metadata, partition, self._tags())

    def failure(self) -> dg.AssetObservation:
        """Dagster shows that a partition has failed, and this adds why."""
        _, reason = self.verdict
        metadata = {"status": "failed", "reason": reason}
        return dg.AssetObservation(self.asset.name, f"Failed: {reason}", metadata, self.key or None)

    def _shown(self, lake: Lake) -> dict[str, Any]:
        shown: dict[str, Any] = {"dagster/row_count": sum(status.n_rows for status in self.statuses)}
        for status in self.statuses:
            if not (entry := status.entry):
                continue
            prefix = f"{status.variant}: " if status.variant and len(self.statuses) > 1 else ""
            values = dict(entry.notes)
            if display := entry.displays.get(self.asset.name):
                values |= display.values | ({"figure could not be drawn": display.error} if display.error else {})
                for name, file_name in display.figures.items():
                    with suppress(LostFileError):
                        label = f"figure {name}" if name == status.variant else f"{prefix}figure {name}"
                        shown[label] = _image(lake.get(self.asset.scope.owner(self.key), file_name))
            if entry.inputs:
                values["made from"] = ", ".join(
                    dict.fromkeys(name.removeprefix("file:").partition(":")[0] for name in entry.inputs)
                )
            if entry.settings:
                values["settings"] = ", ".join(f"{name} = {value}" for name, value in entry.settings.items())
            shown |= {prefix + name: _value(value) for name, value in values.items() if value != ""}
        return shown

    def _tags(self) -> dict[str, str]:
        is_partitioned, parents = bool(self.asset.scope.partitions), GRAPH.lineage[self.asset.name]
        tags = {private.DATA_VERSION_TAG if is_partitioned else STAMP_TAG: self.stamp}
        tags[private.CODE_VERSION_TAG] = (
            f"before {self.asset.maker.version}" if self.cause == CODE else self.asset.maker.version
        )
        inputs = dict.fromkeys(parents, (private.DEFAULT_DATA_VERSION.value, _AFTER_EVERY_EVENT))
        if self.cause not in (None, CODE):
            # Where Dagster can be told which parent has changed, it is. Otherwise it learns that an input is gone.
            inputs[self.cause if self._can_blame(self.cause) else "what_it_was_made_from"] = (
                "earlier",
                _BEFORE_EVERY_EVENT,
            )
        for parent, (version, pointer) in inputs.items():
            tags[private.get_input_data_version_tag(dg.AssetKey(parent))] = version
            tags[private.get_input_event_pointer_tag(dg.AssetKey(parent))] = pointer
        return tags

    def _can_blame(self, parent: str | None) -> bool:
        """A partitioned parent may have no event to compare with, and one of many partitions is never compared."""
        assets = {asset.name: asset for asset in GRAPH.assets}
        return parent in GRAPH.lineage[self.asset.name] and not (parent in assets and assets[parent].scope.partitions)


def showings(statuses: Iterable[Status]) -> list[Showing]:
    """`statuses`, gathered by asset and partition."""
    gathered = defaultdict(list)
    for status in statuses:
        gathered[status.asset, status.key].append(status)
    return [Showing(GRAPH[asset], key, each) for (asset, key), each in gathered.items()]


def _image(png: bytes) -> dg.MetadataValue:
    return dg.MetadataValue.md(f"![figure](data:image/png;base64,{base64.b64encode(png).decode()})")


def _value(value: Any) -> Any:
    """A list of rows becomes a table."""
    if not isinstance(value, list):
        return value
    schema = dg.TableSchema([dg.TableColumn(name) for name in value[0]])
    return dg.MetadataValue.table([dg.TableRecord(row) for row in value], schema)
