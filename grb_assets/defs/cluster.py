"""The run launcher of a cluster, which needs the `cluster` extra."""

from dagster_celery.launcher import CeleryRunLauncher

from grb_assets.defs.instance import StopsCommands


class Launcher(StopsCommands, CeleryRunLauncher):
    """Celery's, which can also stop a command's run."""
