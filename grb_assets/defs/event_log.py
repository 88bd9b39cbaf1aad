"""Dagster's SQLite event log without a new connection and a disk flush for every event."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage
from dagster._core.storage.event_log.polling_event_watcher import SqlPollingEventWatcher
from filelock import FileLock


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
