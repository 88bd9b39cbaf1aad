"""`grb calibrate`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from grb_assets.cli import display
from grb_assets.cli.options import DEFAULT_LAKE, Force, LakePath, Mirror, environment
from grb_assets.pipeline.settings import CalibrationSettings

if TYPE_CHECKING:
    from grb_assets.pipeline.engine.environment import Environment
    from grb_assets.pipeline.engine.partition import Progress

_SHOWN = ("a", "b", "c0", "k", "sigma_int")
_RESULTS = """
    SELECT analysis, any_value(n_bursts) AS bursts, {}, any_value(sigma_unit) AS sigma_unit
    FROM posterior_summary WHERE sample = $1 AND analysis NOT LIKE 'grid%' GROUP BY ALL ORDER BY 1
"""
_COSMOLOGY = """
    SELECT model, replace(data, 'supernovae', coalesce(anchor, 'pantheon')) AS data,
           string_agg(format('{} = {:.3f} ± {:.3f}', parameter, median, sd), ', ' ORDER BY parameter) AS result
    FROM cosmology_summary WHERE sample = $1 AND parameter IN ('omega_m', 'w') GROUP BY ALL ORDER BY 1, 2 DESC
"""
_QUOTED = "FROM posterior_summary WHERE sample = $1 AND analysis = $2"


def calibrate(
    *,
    name: Annotated[str | None, typer.Option(help="Keep the sample under this name, beside the others.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Also print the paper's analyses and the cosmology.")] = False,
    force: Force = False,
    lake: LakePath = DEFAULT_LAKE,
    mirror: Mirror = None,
    settings: CalibrationSettings,
) -> None:
    """Fit and test the Dainotti relation, and cosmology, on a sample. Settings stay with it until you change them."""
    from grb_assets.pipeline.calibration import samples

    changes = settings.given() | ({"force": True} if force else {})
    is_of_lake = changes.get("sample", "lake" if settings.where else "") in ("lake", *samples.READY)
    env, problems = environment(lake, mirror, create=not is_of_lake), []
    typed = samples.typed_or_implied(env, changes, name)
    parts = {} if settings.where or name else samples.several_in(env, typed)
    for own_name in parts or [name]:
        own = {"where": parts[own_name]} if own_name in parts else {}
        key, errors = run_calibration(env, typed, changes | own, own_name)
        _report(env, key, settings, every=every)
        problems += errors
    display.finish(problems)


def _report(env: "Environment", key: str, typed: CalibrationSettings, *, every: bool) -> None:
    """What to quote, and the tests' verdicts on it."""
    from grb_assets.pipeline.calibration.plateau_sample import IGNORED_COLUMNS
    from grb_assets.pipeline.calibration.samples import READY, SAMPLES
    from grb_assets.pipeline.publish import tables

    record = env.lake.record(SAMPLES.owner(key))
    stored = CalibrationSettings(**record.settings)
    if ignored := record.entries["plateau_sample"].notes.get(IGNORED_COLUMNS):
        display.note(f"{stored.sample}: ignored: {ignored}")
    if stored.sample != "lake" and key in READY:
        display.note(f"warning: in this lake, {key} is your table {stored.sample}, and not the ready sample")
    if stored.sample != "lake" and stored.platinum_cuts:
        display.note("warning: --platinum-cuts needs the lake's own fits, so it cuts nothing from a table")
    display.kept_settings(typed, stored)
    with tables.connect(env.lake) as connection:
        for analysis, heading in {"default": "The default analysis, to quote", "evolution": "With evolution"}.items():
            if rows := tables.rows(connection, _QUOTED, key, analysis):
                print(f"{heading}: {rows[0]['n_bursts']} calibrators of the sample {key}, on {stored.anchor}")
                print("  " + ", ".join(f"{row['parameter']} = {row['median']:.3f} ± {row['sd']:.3f}" for row in rows))
        print("Its tests:")
        for test in tables.rows(connection, "FROM calibration_tests WHERE sample = $1", key):
            print(f"  {'WARNING: ' if test['is_warning'] else ''}{test['verdict']}")
        if every:
            shown = (p for p in _SHOWN if stored.evolution or p != "k")
            each = "any_value(format('{{:.3f}} ± {{:.3f}}', median, sd)) FILTER (parameter = '{0}') AS {0}"
            display.table(connection.sql(_RESULTS.format(", ".join(map(each.format, shown))), params=[key]))
            display.table(connection.sql(_COSMOLOGY, params=[key]))
        if left_out := tables.rows(connection, "FROM sample_exclusions WHERE sample = $1", key):
            print(f"{len(left_out)} bursts are not in the sample; sample_exclusions says why.")
    print(f"Figures: {env.lake.root / 'figures' / key}")


def run_calibration(
    env: "Environment", sample: str, config: dict[str, Any], name: str | None = None
) -> tuple[str, list[str]]:
    """Calibrate a sample, and print its checks' warnings. It gives the sample's name, and their errors."""
    from grb_assets.defs import calibration
    from grb_assets.pipeline.assets import GRAPH
    from grb_assets.pipeline.calibration.samples import SAMPLES

    with display.progress("Calibrating", GRAPH.names(SAMPLES)) as advance:

        def follow(progress: "Progress") -> None:
            for status in progress.statuses:
                advance(status.asset)

        name, outcome = calibration.calibrate(env, sample, config, follow, name)
    for warning in outcome.warnings:
        display.note(f"warning: {warning}")
    return name, outcome.errors
