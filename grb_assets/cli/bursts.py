"""Commands that put bursts in the lake."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from grb_assets.cli import display
from grb_assets.cli.options import DEFAULT_LAKE, Files, Force, LakePath, Mirror, environment
from grb_assets.errors import GrbError, InputError
from grb_assets.lake.views import TABLE_2_METHODS
from grb_assets.pipeline.settings import BurstSettings, ProductSettings, ReadSettings

if TYPE_CHECKING:
    from grb_assets.pipeline.engine.environment import Environment

_MOST_SKIPS_SHOWN = 10


def run(
    names: Annotated[list[str] | None, typer.Argument(help="Bursts, such as 060418 or 'GRB 060418'.")] = None,
    *,
    sample: Annotated[Literal["paper", "platinum", "all"] | None, typer.Option(help="A whole sample.")] = None,
    stale: Annotated[bool, typer.Option("--stale", help="Every burst of the lake that is stale.")] = False,
    force: Force = False,
    lake: LakePath = DEFAULT_LAKE,
    mirror: Mirror = None,
    of_lake: ProductSettings,
    settings: BurstSettings,
) -> None:
    """Fetch and process bursts, redoing only what has changed. Settings stay with a burst until you change them."""
    from grb_assets.pipeline.bursts import imports, selection
    from grb_assets.sources.names import resolve

    # An unquoted `GRB 060418` arrives as two words.
    typed = [name for name in names or [] if name.upper() != "GRB"]
    if not typed and not sample and not stale:
        raise InputError("name some bursts, or give --stale or --sample paper, platinum or all")
    env = environment(lake, mirror, create=not stale)
    selection.set_product(env.lake, of_lake.given().get("product"))
    if stale:
        typed += (behind := _stale_bursts(env))
        if not behind:
            print("No burst is stale.")
    if sample or not selection.are_imported(env.lake, typed):
        for warning in selection.update_catalogue(env):
            display.note(f"warning: {warning}")
    found, unknown = resolve(typed + (selection.of_sample(env, sample) if sample else []), selection.listed(env))
    for note in imports.join_archive(env, found):
        display.note(note)
    failures = process(env, found, settings, force=force)
    if sample == "paper":
        print(f"The views paper_table_2 and paper_table_3 fill in with each --method of {', '.join(TABLE_2_METHODS)}.")
    display.finish([*unknown, *failures])


def _stale_bursts(env: "Environment") -> list[str]:
    from grb_assets.pipeline.assets import GRAPH
    from grb_assets.pipeline.engine.survey import Survey
    from grb_assets.pipeline.publish import status

    return [each.name for each in status.of_bursts(Survey(GRAPH, env), env.lake.names()) if each.state == "stale"]


def import_files(
    paths: Files,
    *,
    replace: Annotated[bool, typer.Option("--replace", help="Also take bands that a burst already has.")] = False,
    lake: LakePath = DEFAULT_LAKE,
    settings: BurstSettings,
    reading: ReadSettings,
) -> None:
    """Process your own files. Their bands join their burst's, and the archive never overwrites them."""
    from grb_assets.pipeline.bursts import files, imports

    inputs = files.expand(paths)
    env = environment(lake, create=True)
    imported = imports.register(env, inputs, reading.options(), replace=replace)
    for note in imported.notes:
        display.note(note)
    display.finish([*imported.errors, *process(env, list(imported.hashes), settings)])


def process(env: "Environment", names: Sequence[str], settings: BurstSettings, *, force: bool = False) -> list[str]:
    """Run those of `names` that need it, and what follows them. Print the outcome, and give the failures."""
    from grb_assets.pipeline.assets import GRAPH
    from grb_assets.pipeline.bursts.selection import BURSTS
    from grb_assets.pipeline.engine.runner import Run

    changes, assets, needed, failures = settings.given() | {"method": settings.method}, GRAPH.names(BURSTS), [], []
    check = Run(GRAPH, env, frozenset(assets), names, changes, force)
    with display.progress("Checking", names) as advance:
        for name, is_needed in check.needed(BURSTS):
            needed += [name] if is_needed else []
            advance(name)
    for warning in check.warnings:
        display.note(f"warning: {warning}")
    if needed:
        from grb_assets.defs.launch import execute

        with display.progress("Processing", needed) as advance:
            config = changes | {"force": True} if force else changes
            outcome = execute(
                env,
                "process_bursts",
                keys=needed,
                config=config,
                assets=assets,
                on_progress=lambda done: advance(done.key),
            )
        failures = list(dict.fromkeys(failure.text for failure in outcome.failures))

    records = [env.lake.record(BURSTS.owner(name)) for name in names]
    if len(skipped := [record for record in records if record.status == "skipped"]) <= _MOST_SKIPS_SHOWN:
        for record in skipped:
            display.note(f"{record.name} is skipped: {record.reason}")
    for record in records:
        for warning in record.warnings:
            display.note(f"warning: {warning}")
        for name, entry in record.entries.items():
            for error in {shown.error for shown in entry.displays.values() if shown.error}:
                display.note(f"warning: {record.name}: {name} is made, but its figure is not: {error}")
    if names:
        counts = Counter(record.status for record in records)
        tally = ", ".join(f"{counts[status]} {status}" for status in ("ok", "skipped", "failed"))
        print(f"{tally} ({len(needed)} run, {len(names) - len(needed)} already up to date) in {env.lake.root}")
    return failures + settle(env, is_mirrored=bool(needed))


def settle(env: "Environment", *, is_mirrored: bool = False) -> list[str]:
    """After bursts have changed, bring the tables, Dagster and the calibrations of the lake up to date. Give errors."""
    from grb_assets.cli.calibrate import run_calibration
    from grb_assets.defs import home, runs
    from grb_assets.pipeline.assets import GRAPH
    from grb_assets.pipeline.engine.survey import Survey
    from grb_assets.pipeline.publish import status, tables

    if not is_mirrored and (
        not home.is_mirrored(env.lake, tables.publish(env.lake).statuses) or runs.orphans(env.lake)
    ):
        from grb_assets.defs.launch import synchronise

        synchronise(env)
    errors = []
    for sample in status.samples_behind(Survey(GRAPH, env)):
        try:
            errors += run_calibration(env, sample, {})[1]
            print(f"Recalibrated the sample {sample}.")
        except GrbError as error:
            display.note(f"warning: the sample {sample} keeps its earlier calibration, which is now stale: {error}")
    return errors
