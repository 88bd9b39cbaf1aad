"""A calibration as `grb calibrate` and the Python function run it."""

from collections.abc import Callable
from contextlib import suppress

from grb_assets.defs import launch
from grb_assets.errors import GrbError
from grb_assets.pipeline.bursts import selection, swift_catalogue
from grb_assets.pipeline.calibration.samples import name_and_source
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.partition import Progress
from grb_assets.pipeline.engine.scope import Changes


def calibrate(
    env: Environment, sample: str, config: Changes, on_progress: Callable[[Progress], None] = lambda _: None
) -> tuple[str, launch.Outcome]:
    """Calibrate platinum, lake or a file, and give the sample's name. It raises if a step fails."""
    name, source = name_and_source(env, sample)
    if (env.mirror or source == "platinum") and not swift_catalogue.listed(env.lake):
        with suppress(GrbError):  # It serves only the check of redshifts, which says if it is missing.
            selection.update_catalogue(env)
    outcome = launch.execute(
        env, "calibrate", keys=[name], config={**config, "sample": source}, on_progress=on_progress
    )
    outcome.raise_failure()
    return name, outcome
