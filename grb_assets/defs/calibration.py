"""A calibration as `grb calibrate` and the Python function run it."""

from collections.abc import Callable
from contextlib import suppress

from grb_assets.defs import launch
from grb_assets.errors import GrbError
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.bursts import selection, swift_catalogue
from grb_assets.pipeline.calibration.samples import requested
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.partition import Progress
from grb_assets.pipeline.engine.runner import Run
from grb_assets.pipeline.engine.scope import Changes
from grb_assets.pipeline.publish import tables

_STALE_FITS = "SELECT partition FROM asset_status WHERE asset = 'plateau_fits' AND state = 'stale' ORDER BY 1"


def calibrate(
    env: Environment,
    sample: str,
    config: Changes,
    on_progress: Callable[[Progress], None] = lambda _: None,
    name: str | None = None,
) -> tuple[str, launch.Outcome]:
    """Calibrate a sample, under its own name or as `name`, and give that name. It raises if a step fails."""
    name, defining = requested(env, sample, config, name)
    if (env.mirror or defining["sample"] == "platinum") and not swift_catalogue.listed(env.lake):
        with suppress(GrbError):  # It serves only the check of redshifts, which says if it is missing.
            selection.update_catalogue(env)
    if defining["sample"] == "lake":
        _refit_stale_bursts(env)
    if defining.get("where") and config.get("where") and sample != name:  # A part of another sample.
        config = {**config, "where": f"({defining['where']}) AND ({config['where']})"}
    config = {**defining, **config, "sample": defining["sample"]}
    outcome = launch.execute(env, "calibrate", keys=[name], config=config, on_progress=on_progress)
    outcome.raise_failure()
    return name, outcome


def _refit_stale_bursts(env: Environment) -> None:
    """So that a new verdict or window counts. Dagster hears of these fits with the calibration's run."""
    with tables.connect(env.lake, reassess=True) as connection:
        names = [name for (name,) in connection.execute(_STALE_FITS).fetchall()]
    if names:
        with suppress(GrbError):  # The sample's check names a fit that has failed.
            Run(GRAPH, env, frozenset(["plateau_fits"]), names, is_offline=True).complete()
