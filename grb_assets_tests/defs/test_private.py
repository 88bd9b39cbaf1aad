"""What we rely on in Dagster that it does not promise. A failure here says which feature a new Dagster breaks."""

import ast
import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[2] / "grb_assets"
STALENESS = "stale results in the UI (defs/events.py)"
HISTORY = "failed, stale and removed partitions in the UI (defs/history.py)"
COMMANDS = "command-line runs in the UI (defs/launch.py)"
EVENT_LOG = "the speed of backfills (defs/event_log.py)"
TICK_LOGS = "the logs of sensors and schedules (defs/instance.py)"
LATER_OPS = "runs of several ops (defs/execution.py)"

# For each name in defs/private.py: what rests on it, and the members that we use with their parameters.
USED = {
    "CODE_VERSION_TAG": (STALENESS, {}),
    "DATA_VERSION_TAG": (STALENESS, {}),
    "DEFAULT_DATA_VERSION": (STALENESS, {"value": ""}),
    "get_input_data_version_tag": (STALENESS, {"": "input_key"}),
    "get_input_event_pointer_tag": (STALENESS, {"": "input_key"}),
    "RUNLESS_JOB_NAME": (HISTORY, {}),
    "RUNLESS_RUN_ID": (HISTORY, {}),
    "AssetEventTagsTable": (HISTORY, {"c.event_id": "", "c.key": "", "c.value": ""}),
    "AssetKeyTable": (HISTORY, {"c.asset_key": "", "c.last_materialization": ""}),
    "SqlEventLogStorageTable": (HISTORY, {"c.id": "", "c.event": "", "c.asset_key": "", "c.partition": ""}),
    "AssetMaterializationPlannedData": (HISTORY, {"": "asset_key partition"}),
    "AssetObservationData": (HISTORY, {"": "asset_observation"}),
    "StepMaterializationData": (HISTORY, {"": "materialization"}),
    "SqlEventLogStorage": (
        HISTORY,
        {
            "index_transaction": "",
            "wipe_asset_cached_status": "asset_key",
            "index_connection": "",
            "get_latest_storage_id_by_partition": "asset_key event_type",
            "get_latest_planned_materialization_info": "asset_key",
        },
    ),
    "ConsolidatedSqliteEventLogStorage": (
        EVENT_LOG,
        {
            "_connect": "",
            "_event_to_row": "event",
            "_store_asset_event": "conn event event_id",
            "_store_asset_event_tags": "conn events event_ids",
            "_has_asset_key_col_on_connection": "conn column_name",
        },
    ),
    "SqlPollingEventWatcher": (EVENT_LOG, {"watch_run": "run_id cursor callback", "unwatch_run": "run_id handler"}),
    "InMemoryJob": (COMMANDS, {"": "job_def"}),
    "execute_run": (COMMANDS, {"": "job dagster_run instance raise_on_error"}),
    "RegisteredCodeLocationOrigin": (COMMANDS, {"location_name": ""}),
    "RemoteJobOrigin": (COMMANDS, {"repository_origin": "", "job_name": ""}),
    "RemoteRepositoryOrigin": (COMMANDS, {"code_location_origin": "", "repository_name": ""}),
    "StepOutputData": (LATER_OPS, {"": "step_output_handle"}),
    "StepOutputHandle": (LATER_OPS, {"": "step_key output_name"}),
    "CapturedLogContext": (TICK_LOGS, {"log_key": ""}),
    "LocalComputeLogManager": (TICK_LOGS, {"__init__": "base_dir", "capture_logs": "log_key"}),
    "InstanceRef": ("`dagster dev` in the checkout (defs/instance.py)", {"config_defaults": "base_dir"}),
}
MODULES = {
    alias.name: node.module
    for node in ast.parse((PACKAGE / "defs/private.py").read_text()).body
    if isinstance(node, ast.ImportFrom)
    for alias in node.names
}


@pytest.mark.parametrize("name", MODULES)
def test_dagster_still_has(name):
    feature, members = USED[name]
    try:
        found = getattr(import_module(MODULES[name]), name)
        for path, parameters in members.items():
            member = found
            for part in filter(None, path.split(".")):
                member = getattr(member, part)
            if wanted := parameters.split():
                taken = [each for each in inspect.signature(member).parameters if each != "self"]
                assert taken[: len(wanted)] == wanted, f"{name}.{path} now takes {taken}, which breaks {feature}"
    except (ImportError, AttributeError) as error:
        pytest.fail(f"{error}, which breaks {feature}")


def test_no_other_module_imports_private_names():
    importers = [
        path.name for path in PACKAGE.rglob("*.py") if re.search(r"(from|import) dagster\w*\._", path.read_text())
    ]
    assert importers == ["private.py"]
