"""`grb calibrate`."""

from typing import TYPE_CHECKING, Any

from grb_assets.cli import display
from grb_assets.cli.options import DEFAULT_LAKE, Force, LakePath, Mirror, environment
from grb_assets.pipeline.settings import CalibrationSettings

if TYPE_CHECKING:
    from grb_assets.pipeline.engine.environment import Environment
    from grb_assets.pipeline.engine.partition import Progress

_SUMMARY = """
    SELECT analysis, any_value(n_bursts) AS bursts, {}, any_value(sigma_unit) AS sigma_unit
    FROM posterior_summary WHERE sample = $1 AND analysis NOT LIKE 'grid%' GROUP BY ALL ORDER BY 1
"""
_COSMOLOGY = """
    SELECT model, data,
           string_agg(format('{} = {:.3f} ± {:.3f}', parameter, median, sd), ', ' ORDER BY parameter) AS result
    FROM cosmology_summary WHERE sample = $1 AND parameter IN ('omega_m', 'w') GROUP BY ALL ORDER BY 1, 2 DESC
"""


def calibrate(
    *, force: Force = False, lake: LakePath = DEFAULT_LAKE, mirror: Mirror = None, settings: CalibrationSettings
) -> None:
    """Fit the Dainotti relation and cosmology to a sample. Settings stay with the sample until you change them."""
    from grb_assets.pipeline.calibration.plateau_sample import IGNORED_COLUMNS
    from grb_assets.pipeline.calibration.samples import SAMPLES
    from grb_assets.pipeline.publish import tables

    env = environment(lake, mirror, create=settings.sample != "lake")
    name, errors = run_calibration(env, settings.sample, settings.given() | ({"force": True} if force else {}))
    record = env.lake.record(SAMPLES.owner(name))
    stored = CalibrationSettings(**record.settings)
    if (sample := record.entries.get("plateau_sample")) and (ignored := sample.notes.get(IGNORED_COLUMNS)):
        display.note(f"{settings.sample}: ignored: {ignored}")
    display.kept_settings(settings, stored)

    shown = ["a", "b", "c0", "k", "sigma_int"] if stored.evolution else ["a", "b", "c0", "sigma_int"]
    columns = (f"any_value(format('{{:.3f}} ± {{:.3f}}', median, sd)) FILTER (parameter = '{p}') AS {p}" for p in shown)
    with tables.connect(env.lake) as connection:
        display.table(connection.sql(_SUMMARY.format(", ".join(columns)), params=[name]))
        display.table(connection.sql(_COSMOLOGY, params=[name]))
        left_out = tables.rows(connection, "FROM sample_exclusions WHERE sample = $1", name)
    if left_out:
        print(f"{len(left_out)} of the lake's bursts are not in the sample; sample_exclusions says why.")
    print(f"Figures: {env.lake.root / 'figures' / name}")
    display.finish(errors)


def run_calibration(env: "Environment", sample: str, config: dict[str, Any]) -> tuple[str, list[str]]:
    """Calibrate a sample, and print its checks' warnings. It gives the sample's name, and their errors."""
    from grb_assets.defs import calibration
    from grb_assets.pipeline.assets import GRAPH
    from grb_assets.pipeline.calibration.samples import SAMPLES

    with display.progress("Calibrating", GRAPH.names(SAMPLES)) as advance:

        def follow(progress: "Progress") -> None:
            for status in progress.statuses:
                advance(status.asset)

        name, outcome = calibration.calibrate(env, sample, config, follow)
    for warning in outcome.warnings:
        display.note(f"warning: {warning}")
    return name, outcome.errors
