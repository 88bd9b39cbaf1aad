"""Commands that put bursts in the lake."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from grb_assets.cli import display
from grb_assets.cli.options import DEFAULT_LAKE, Files, LakePath, Mirror, absolute
from grb_assets.errors import InputError
from grb_assets.lake.views import TABLE_2_METHODS
from grb_assets.pipeline.settings import BurstSettings, Product, ReadSettings

if TYPE_CHECKING:
    from grb_assets.pipeline.archive import Archive


def run(
    names: Annotated[list[str] | None, typer.Argument(help="Bursts, such as 060418 or 'GRB 060418'.")] = None,
    *,
    sample: Annotated[Literal["paper", "platinum", "all"] | None, typer.Option(help="A whole sample.")] = None,
    product: Annotated[Product | None, typer.Option(help="The flux product, for this lake from now on.")] = None,
    lake: LakePath = DEFAULT_LAKE,
    mirror: Mirror = None,
    settings: BurstSettings,
) -> None:
    """Fetch and process bursts, redoing only what has changed."""
    from grb_assets.lake.store import Lake
    from grb_assets.pipeline import selection
    from grb_assets.pipeline.archive import Archive

    # An unquoted `GRB 060418` arrives as two words.
    typed = [name for name in names or [] if name.upper() != "GRB"]
    if not typed and not sample:
        raise InputError("name some bursts, or give --sample paper, platinum or all")
    archive = Archive(Lake.open(lake, create=True), absolute(mirror))
    selection.set_product(archive.lake, product)
    is_listed = bool(sample) or not selection.are_imported(archive, typed)
    if is_listed and (missing := archive.update_catalogue().entries["swift_catalogue"].notes["problems"]):
        display.note(f"warning: swift_catalogue is incomplete: {missing}")
    found, unknown = selection.resolve(archive, typed + (selection.of_sample(archive, sample) if sample else []))
    failures = process(archive, found, settings, with_catalogue=is_listed)
    if sample == "paper":
        print(f"The views paper_table_2 and paper_table_3 fill in with each --method of {', '.join(TABLE_2_METHODS)}.")
    display.finish([*unknown, *failures])


def import_files(
    paths: Files, *, lake: LakePath = DEFAULT_LAKE, settings: BurstSettings, reading: ReadSettings
) -> None:
    """Process your own files. Each takes the place of its burst's curve, and the archive never overwrites it."""
    from grb_assets.lake.store import Lake
    from grb_assets.pipeline import files, imports
    from grb_assets.pipeline.archive import Archive

    inputs = files.expand(paths)
    archive = Archive(Lake.open(lake, create=True))
    imported = imports.register(archive, inputs, reading.options())
    for note in imported.notes:
        display.note(note)
    display.finish([*imported.errors, *process(archive, list(imported.hashes), settings, with_catalogue=False)])


def process(archive: "Archive", names: Sequence[str], settings: BurstSettings, *, with_catalogue: bool) -> list[str]:
    """Run those of `names` that are stale, and what depends on them. Print the outcome, and give the failures."""
    from grb_assets.cli.calibrate import refresh_dependents
    from grb_assets.defs.runs import orphans
    from grb_assets.lake import database
    from grb_assets.pipeline.burst_steps import UPSTREAM
    from grb_assets.pipeline.bursts import Run

    planner = Run(archive, settings)
    with display.progress("Checking", names) as advance:
        stale = [name for name in names if (planner.why_stale(name, ask_archive=True), advance(name))[0]]
    if stale or orphans(archive.lake):
        from grb_assets.defs.launch import BurstsFailedError, materialize

        config: dict[str, dict[str, Any]] = {"bursts": settings.model_dump() | {"bursts": stale}}
        config |= {"swift_catalogue": {"add_partitions": False}} if with_catalogue else {}
        assets = [*["swift_catalogue"] * with_catalogue, "population_bilstm", *UPSTREAM]
        with display.progress("Processing", stale) as advance, suppress(BurstsFailedError):
            materialize(archive, "process_bursts", assets, config, advance)
    database.refresh(archive.lake)

    records = [archive.lake.record(f"bursts/{name}") for name in names]
    failures = [f"{record.name}: {record.reason}" for record in records if record.status == "failed"]
    if len(skipped := [record for record in records if record.status == "skipped"]) <= 10:
        for record in skipped:
            display.note(f"{record.name} is skipped: {record.reason}")
    if names:
        counts = Counter(record.status for record in records)
        tally = ", ".join(f"{counts[status]} {status}" for status in ("ok", "skipped", "failed"))
        print(f"{tally} ({len(stale)} run, {len(names) - len(stale)} already up to date) in {archive.lake.root}")
    return failures + refresh_dependents(archive)
