"""Dagster's SQLite event log without a new connection and a disk flush for every event."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import dagster as dg
import sqlalchemy as sa
from filelock import FileLock

from grb_assets.defs import private
from grb_assets.defs.private import ConsolidatedSqliteEventLogStorage, SqlPollingEventWatcher


class PooledEventLog(ConsolidatedSqliteEventLogStorage):
    """Lives in its instance's folder, so a lake can be moved. Dagster exports no public base class for this."""

    def __init__(self, inst_data: Any = None) -> None:
        self._inst_data = inst_data
        super(ConsolidatedSqliteEventLogStorage, self).__init__()

    @classmethod
    def config_type(cls) -> dict[str, Any]:
        return {}

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Mapping[str, Any]) -> Self:
        return cls(inst_data)

    def register_instance(self, instance: Any) -> None:
        folder = Path(instance.root_directory, "history")
        with FileLock(folder / "event_log.lock"):
            super().__init__(str(folder), self._inst_data)
        super().register_instance(instance)

    @cached_property
    def _engine(self) -> sa.Engine:
        engine = sa.create_engine(self._conn_string, connect_args={"timeout": 60}, max_overflow=-1)
        # In WAL mode this survives any crash of a process; a power cut can cost the last events, never the file.
        sa.event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous = NORMAL"))
        return engine

    @contextmanager
    def _connect(self) -> Iterator[sa.Connection]:
        with self._engine.begin() as connection:
            yield connection

    # The base class inspects the database's schema for every event, which takes longer than storing the event.
    def has_table(self, table_name: str) -> bool:
        return table_name in self._table_names

    @cached_property
    def _table_names(self) -> set[str]:
        return set(sa.inspect(self._engine).get_table_names())

    def _has_asset_key_col_on_connection(self, conn: sa.Connection, column_name: str) -> bool:
        return column_name in self._asset_columns

    @cached_property
    def _asset_columns(self) -> set[str]:
        return {column["name"] for column in sa.inspect(self._engine).get_columns(private.AssetKeyTable.name)}

    def store_asset_events(self, entries: Sequence[dg.EventLogEntry]) -> None:
        """Store materialisations, observations and plans in one transaction."""
        if not entries:
            return
        events = private.SqlEventLogStorageTable
        with self._connect() as connection:
            insert = events.insert().returning(events.c.id, sort_by_parameter_order=True)
            ids = connection.execute(insert, [self._event_to_row(entry) for entry in entries]).scalars().all()
            self._store_asset_event_tags(connection, entries, ids)
            # An asset's own row holds only its latest event of each kind.
            latest = {
                (entry.get_dagster_event().asset_key, entry.dagster_event_type): (event_id, entry)
                for event_id, entry in zip(ids, entries, strict=True)
            }
            for event_id, entry in sorted(latest.values(), key=lambda pair: pair[0]):
                self._store_asset_event(connection, entry, event_id)

    # The base class watches the database file, which open connections in WAL mode seldom touch.
    @cached_property
    def _watcher(self) -> SqlPollingEventWatcher:
        return SqlPollingEventWatcher(self)

    def watch(self, run_id: str, cursor: str | None, callback: Any) -> None:
        self._watcher.watch_run(run_id, cursor, callback)

    def end_watch(self, run_id: str, handler: Any) -> None:
        self._watcher.unwatch_run(run_id, handler)

    def dispose(self) -> None:
        if "_watcher" in vars(self):
            self._watcher.close()
        self._engine.dispose()
