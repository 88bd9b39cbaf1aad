"""Commands on files, which need no lake."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from grb_assets.cli import display
from grb_assets.cli.options import Files
from grb_assets.errors import InputError, NoResultError
from grb_assets.pipeline.settings import FitSettings, MethodSettings, ReadSettings
from grb_assets.sources.names import burst_within, lake_key

if TYPE_CHECKING:
    from grb_assets.arrays import Weights
    from grb_assets.curves.light_curve import LightCurve
    from grb_assets.lake.schema import Part
    from grb_assets.pipeline.bursts.files import FileResult

_OTHER_FORMATS = (".ecsv", ".fits", ".fit", ".vot", ".xml", ".tex", ".parquet", ".json", ".xlsx", ".tsv", ".qdp", ".gz")


class CsvFolder:
    """One file a burst, under a name that no input and no file of the user's has."""

    def __init__(self, path: Path, table: str, inputs: list[Path]) -> None:
        from grb_assets.pipeline.bursts import files

        self.path, self.table = path, table
        path.mkdir(parents=True, exist_ok=True)
        own = [each for each in inputs if each.suffix == ".csv" and each.resolve().parent == path.resolve()]
        own += [each for each in path.iterdir() if each.suffix.lower() == ".csv" and files.is_users(each, table)]
        self.taken = {each.stem.lower() for each in own}

    def save(self, burst: str | None, source: Path, parts: Sequence["Part"], extra: Sequence[str] = ()) -> str:
        """It gives the file's stem."""
        from grb_assets.pipeline.bursts import files

        name = files.distinct_name(burst, source, lambda name: name.lower() in self.taken)
        self.taken.add(name.lower())
        files.save_csv(self.path / f"{name}.csv", self.table, [{**part, "grb": burst or name} for part in parts], extra)
        if name != files.distinct_name(burst, source, lambda _: False):
            display.note(f"{source} is written as {name}.csv, since its name is taken")
        return name


def inspect(paths: Files, *, reading: ReadSettings) -> None:
    """Say how each file would be read: its columns, units and limits, and all that is ignored."""
    from grb_assets.pipeline.bursts import files
    from grb_assets.sources import readers
    from grb_assets.sources.readers import account

    problems = []
    for path in files.expand(paths):
        try:
            lines = account.whole(readers.inspect(readers.load(path), str(path), reading.options()))
            print(path, *lines, sep="\n  ")
        except NoResultError as error:
            print(error)
        except InputError as error:
            problems.append(error)
    display.finish(problems)


def reconstruct(
    paths: Files,
    *,
    out: Annotated[Path, typer.Option(help="The folder for one CSV file a burst.")],
    draws: Annotated[int, typer.Option(min=0, max=1000, help="Add this many joint draws, as draw_1 and so on.")] = 0,
    weights: Annotated[Path | None, typer.Option(help="bilstm: a retrained network's weights_path.")] = None,
    settings: MethodSettings,
    reading: ReadSettings,
) -> None:
    """Fill the gaps of light-curve files."""
    from grb_assets.curves.population import shipped
    from grb_assets.pipeline.bursts import files

    inputs = files.expand(paths)
    problems: list[str] = []
    work = partial(_reconstructed, settings, draws, shipped.load(weights) if weights else None)
    folder = CsvFolder(out, "reconstructed_curves", inputs)
    few = 1 if settings.method == "paper" else 150
    results = files.process(inputs, reading.options(), work, worth_a_process=few)
    for result in reported("Reconstructing", inputs, results, problems):
        for burst, parts in result.bursts.items():
            folder.save(burst, result.path, parts, _draw_names(draws))
    display.finish(problems)


def _draw_names(count: int) -> list[str]:
    return [f"draw_{k + 1}" for k in range(count)]


def _reconstructed(
    settings: MethodSettings, draws: int, weights: "Weights | None", curve: "LightCurve"
) -> list[dict[str, Any]]:
    from grb_assets.curves import methods
    from grb_assets.pipeline.bursts import curve_rows

    filled = methods.reconstruct(curve.detections(), settings.method, settings.options(weights).for_curve(curve))
    drawn: Any = filled.draws(draws, curve.detections().generator(settings.seed, "draws")) if draws else ()
    rows = curve_rows.from_reconstruction(curve, settings.method, filled)
    return [rows | dict(zip(_draw_names(draws), drawn, strict=True))]


def fit(
    paths: Files,
    *,
    out: Annotated[Path, typer.Option(help="The CSV file to write, with a row for each curve and model.")],
    model: Annotated[
        str, typer.Option(help="willingale, bpl, sbpl, magnetar, two-component, a list of them, or all.")
    ] = "willingale",
    window: Annotated[str, typer.Option(help="auto, all, or START:END in seconds, fitted with nothing cut.")] = "auto",
    settings: FitSettings,
    reading: ReadSettings,
) -> None:
    """Fit the plateaus of light-curve files."""
    from grb_assets.curves.plateau.fitters import model_names
    from grb_assets.curves.plateau.window import Window
    from grb_assets.pipeline.bursts import files, fit_rows

    models = model_names(model, settings.fitter)
    work, inputs = partial(fit_rows.fitted, Window.parse(window), models, settings), files.expand(paths)
    is_sampled = "two-component" in models
    if is_sampled and "sections" not in reading.given():
        reading = reading.model_copy(update={"sections": "all"})  # The prompt emission is in BAT's.
    if out.suffix.lower() in _OTHER_FORMATS:
        raise InputError(
            f"expected --out to be a CSV file, got {out}; `grb import` and `grb export` give other formats"
        )
    if files.is_users(out, "plateau_fits"):
        raise InputError(f"--out {out} exists, and is not a table of fits; name a new CSV file")
    rows: list[dict[str, Any]] = []
    problems: list[str] = []
    n_failed = 0
    for result in reported(
        "Fitting",
        inputs,
        files.process(inputs, reading.options(), work, worth_a_process=1 if is_sampled else 150),
        problems,
    ):
        n_failed += bool(result.errors) and not result.bursts
        found = result.bursts or {
            burst_within(result.path.name): [
                {"model": name, "status": "no_fit", "reason": (result.errors or result.notes)[-1]} for name in models
            ]
        }
        for burst, parts in found.items():
            rows += [{**part, "grb": burst or lake_key(result.path.stem), "file": str(result.path)} for part in parts]
    if n_failed < len(inputs):
        files.save_csv(out, "plateau_fits", rows, ["file"])
        first = rows[:: len(models)]
        summary = f"{sum(row['status'] == 'ok' for row in first)} of {len(first)} curves have a plateau fit, in {out}"
        (print if out.is_file() and not out.is_symlink() else display.note)(summary)
    display.finish(problems)


def reported(
    label: str, inputs: list[Path], results: Iterator["FileResult"], problems: list[str]
) -> Iterator["FileResult"]:
    """`results`, with a progress bar. Their notes are printed, and their errors added to `problems`."""
    with display.progress(label, [str(path) for path in inputs]) as advance:
        for result in results:
            yield result
            for note in result.notes:
                display.note(note)
            problems += result.errors
            advance(str(result.path))
