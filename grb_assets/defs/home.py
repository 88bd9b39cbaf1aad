"""Where a lake's Dagster instance lives. This needs no Dagster, so that `grb ui` can hand over to it quickly."""

import os
from pathlib import Path

from grb_assets.files import write_atomically
from grb_assets.lake.store import Lake


def dagster_home(lake: Lake) -> Path:
    """The lake's own instance, with the package's settings, unless `GRB_DAGSTER_HOME` names a cluster's."""
    if chosen := os.environ.get("GRB_DAGSTER_HOME"):
        return Path(chosen).resolve()
    target, settings = lake.root / "dagster" / "dagster.yaml", Path(__file__).with_name("dagster.yaml").read_bytes()
    if not target.exists() or target.read_bytes() != settings:
        write_atomically(target, settings)
    return target.parent
