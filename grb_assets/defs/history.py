"""Reading and correcting Dagster's event log, where its public interface can only add to it."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import dagster as dg
import sqlalchemy as sa

from grb_assets.defs import private
from grb_assets.defs.events import STAMP_TAG

_EVENTS, _TAGS, _ASSETS = private.SqlEventLogStorageTable, private.AssetEventTagsTable, private.AssetKeyTable
_MATERIALIZATION = dg.DagsterEventType.ASSET_MATERIALIZATION
_PLANNED = dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED


@dataclass(frozen=True)
class Author:
    """The run and step that events are filed under. The default is no run."""

    run_id: str = private.RUNLESS_RUN_ID
    job_name: str = private.RUNLESS_JOB_NAME
    step_key: str | None = None

    def entry(self, event: dg.AssetMaterialization | dg.AssetObservation) -> dg.EventLogEntry:
        """An event in the log's form."""
        if isinstance(event, dg.AssetMaterialization):
            return self._entry(_MATERIALIZATION, private.StepMaterializationData(event), event.description)
        return self._entry(
            dg.DagsterEventType.ASSET_OBSERVATION, private.AssetObservationData(event), event.description
        )

    def plan(self, asset: str, key: str) -> dg.EventLogEntry:
        """Say that this run was to make a partition. Dagster shows it as failed if the last such run did fail."""
        return self._entry(_PLANNED, private.AssetMaterializationPlannedData(dg.AssetKey(asset), key or None), None)

    def _entry(self, kind: dg.DagsterEventType, data: Any, message: str | None) -> dg.EventLogEntry:
        event = dg.DagsterEvent(
            kind.value, self.job_name, event_specific_data=data, message=message, step_key=self.step_key
        )
        return dg.EventLogEntry(None, logging.DEBUG, "", self.run_id, time.time(), self.step_key, self.job_name, event)


@dataclass(frozen=True)
class Shown:
    """What Dagster has of one asset, by partition. The key of an unpartitioned asset is empty."""

    stamps: dict[str, str]
    """Of the latest materialisations."""
    attempts: dict[str, str]
    """The run that has planned to make a partition since its latest materialisation."""


class History:
    """The asset events of an instance."""

    def __init__(self, instance: dg.DagsterInstance) -> None:
        self.instance = instance
        storage = instance.event_log_storage
        # An instance whose storages are configured one by one wraps each of them.
        self.log = cast(private.SqlEventLogStorage, getattr(storage, "_storage", storage))
        self.log = getattr(self.log, "event_log_storage", self.log)

    def add(self, entries: Sequence[dg.EventLogEntry]) -> None:
        """Store events, at once where the log can."""
        if store_all := getattr(self.log, "store_asset_events", None):
            store_all(entries)
        else:
            for entry in entries:
                self.log.store_event(entry)

    def shown(self, asset: str, *, is_partitioned: bool) -> Shown:
        """What Dagster has of an asset."""
        key = dg.AssetKey(asset)
        if is_partitioned:
            return self._shown_by_partition(key)
        record = next(iter(self.log.get_asset_records([key])), None)
        latest = record.asset_entry.last_materialization_record if record else None
        planned = self.log.get_latest_planned_materialization_info(key)
        is_attempted = planned and planned.storage_id > (latest.storage_id if latest else 0)
        return Shown(
            {"": (latest.event_log_entry.tags or {}).get(STAMP_TAG, "")} if latest else {},
            {"": planned.run_id} if planned and is_attempted else {},
        )

    def _shown_by_partition(self, key: dg.AssetKey) -> Shown:
        """Dagster's own queries for this read every event, figures and all. These read only indexes."""
        made, planned = (
            self.log.get_latest_storage_id_by_partition(key, kind) for kind in (_MATERIALIZATION, _PLANNED)
        )
        unmet = [event_id for partition, event_id in planned.items() if event_id > made.get(partition, 0)]
        is_version = (_TAGS.c.asset_key == key.to_string()) & (_TAGS.c.key == private.DATA_VERSION_TAG)
        with self.log.index_connection() as connection:
            versions = dict(connection.execute(sa.select(_TAGS.c.event_id, _TAGS.c.value).where(is_version)).all())
            attempts = dict(
                connection.execute(
                    sa.select(_EVENTS.c.partition, _EVENTS.c.run_id).where(_EVENTS.c.id.in_(unmet))
                ).all()
            )
        return Shown({partition: versions.get(event_id, "") for partition, event_id in made.items()}, attempts)

    def amend(self, event: dg.AssetMaterialization) -> None:
        """Put `event` in the place of the latest materialisation, whose result is the same but stands otherwise."""
        partitions = [event.partition] if event.partition else None
        query = dg.AssetRecordsFilter(event.asset_key, asset_partitions=partitions)
        (record,) = self.log.fetch_materializations(query, limit=1).records
        old = record.event_log_entry
        entry = Author(old.run_id, old.job_name or "", old.step_key).entry(event)._replace(timestamp=old.timestamp)
        with self.log.index_transaction() as connection:
            text = dg.serialize_value(entry)
            connection.execute(_EVENTS.update().where(_EVENTS.c.id == record.storage_id).values(event=text))
            if version := (event.tags or {}).get(private.DATA_VERSION_TAG):
                is_its_version = (_TAGS.c.event_id == record.storage_id) & (_TAGS.c.key == private.DATA_VERSION_TAG)
                connection.execute(_TAGS.update().where(is_its_version).values(value=version))

    def forget(self, asset: str, keys: Sequence[str]) -> None:
        """Make partitions missing again. Their events stay in their runs' logs, and leave the asset's."""
        of_asset = _EVENTS.c.asset_key == dg.AssetKey(asset).to_string()
        with self.log.index_transaction() as connection:
            for key in keys:
                where = of_asset & (_EVENTS.c.partition == key) if key else of_asset
                connection.execute(_EVENTS.update().where(where).values(asset_key=None))

    def settle(self, asset: str) -> None:
        """After `amend`, `forget` or a new plan, renew what Dagster has cached of an asset."""
        key = dg.AssetKey(asset)
        latest = self.log.fetch_materializations(key, limit=1).records
        values = {"last_materialization": dg.serialize_value(latest[0]) if latest else sa.null()}
        with self.log.index_transaction() as connection:
            connection.execute(_ASSETS.update().where(_ASSETS.c.asset_key == key.to_string()).values(**values))
        self.log.wipe_asset_cached_status(key)
