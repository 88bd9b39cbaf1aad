"""The classes that a lake's `dagster.yaml` names."""

import os
from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dagster as dg

from grb_assets.defs import home, private
from grb_assets.lake.store import Lake

COMMAND_TAG = "grb/command"
"""Marks a run that a command executes in its own process."""


class StopsCommands:
    """For a run launcher: a command watches its run's status, and so is stopped by marking the run."""

    _instance: Any

    def terminate(self, run_id: str) -> bool:
        """Stop a run."""
        run = self._instance.get_run_by_id(run_id)
        if run and not run.is_finished and COMMAND_TAG in run.tags and "dagster/grpc_info" not in run.tags:
            self._instance.report_run_canceling(run)
            return True
        return super().terminate(run_id)  # type: ignore[misc]


class Launcher(StopsCommands, dg.DefaultRunLauncher):
    """Dagster's usual launcher."""

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Mapping[str, Any]) -> "Launcher":
        return cls(inst_data=inst_data, **config_value)


class TickLogs(private.LocalComputeLogManager):
    """Keeps the logs of sensors and schedules in the instance's folder. A run's output stays on its terminal."""

    @classmethod
    def config_type(cls) -> dict[str, Any]:
        return {}

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Mapping[str, Any]) -> "TickLogs":
        return cls("", inst_data=inst_data)

    def register_instance(self, instance: Any) -> None:
        super().register_instance(instance)
        self._base_dir = str(Path(instance.root_directory, "ticks"))

    @contextmanager
    def capture_logs(self, log_key: Sequence[str]) -> Generator[private.CapturedLogContext]:
        yield private.CapturedLogContext(log_key)


class CheckoutInstance(dg.DagsterInstance):
    """What `dagster dev` opens in the checkout: the history of the lake that `GRB_LAKE` names, not a temporary one."""

    @classmethod
    def config_schema(cls) -> dict[str, Any]:
        """It has no settings of its own."""
        return {}

    @staticmethod
    def config_defaults(base_dir: str) -> Mapping[str, Any]:
        """Every storage lives in the lake, whichever folder Dagster has chosen."""
        lake = Lake.open(os.environ.get("GRB_LAKE") or "data_lake", create=True)
        return private.InstanceRef.config_defaults(str(home.dagster_home(lake)))
