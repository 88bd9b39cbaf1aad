"""Everything that we use of Dagster but that Dagster does not export. No other module imports its private names.

Dagster is held to one minor version because of these. `test_private.py` checks each, and says what rests on it.
"""

from dagster._core.definitions.data_version import (
    CODE_VERSION_TAG,
    DATA_VERSION_TAG,
    DEFAULT_DATA_VERSION,
    get_input_data_version_tag,
    get_input_event_pointer_tag,
)
from dagster._core.definitions.job_base import InMemoryJob
from dagster._core.events import AssetMaterializationPlannedData, AssetObservationData, StepMaterializationData
from dagster._core.execution.api import execute_run
from dagster._core.execution.plan.outputs import StepOutputData, StepOutputHandle
from dagster._core.instance.ref import InstanceRef
from dagster._core.instance.utils import RUNLESS_JOB_NAME, RUNLESS_RUN_ID
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin
from dagster._core.storage.compute_log_manager import CapturedLogContext
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage
from dagster._core.storage.event_log.polling_event_watcher import SqlPollingEventWatcher
from dagster._core.storage.event_log.schema import AssetEventTagsTable, AssetKeyTable, SqlEventLogStorageTable
from dagster._core.storage.event_log.sql_event_log import SqlEventLogStorage
from dagster._core.storage.local_compute_log_manager import LocalComputeLogManager

__all__ = [
    "CODE_VERSION_TAG",
    "DATA_VERSION_TAG",
    "DEFAULT_DATA_VERSION",
    "RUNLESS_JOB_NAME",
    "RUNLESS_RUN_ID",
    "AssetEventTagsTable",
    "AssetKeyTable",
    "AssetMaterializationPlannedData",
    "AssetObservationData",
    "CapturedLogContext",
    "ConsolidatedSqliteEventLogStorage",
    "InMemoryJob",
    "InstanceRef",
    "LocalComputeLogManager",
    "RegisteredCodeLocationOrigin",
    "RemoteJobOrigin",
    "RemoteRepositoryOrigin",
    "SqlEventLogStorage",
    "SqlEventLogStorageTable",
    "SqlPollingEventWatcher",
    "StepMaterializationData",
    "StepOutputData",
    "StepOutputHandle",
    "execute_run",
    "get_input_data_version_tag",
    "get_input_event_pointer_tag",
]
