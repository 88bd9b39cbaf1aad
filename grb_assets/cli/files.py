"""Commands on files, which need no lake."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from grb_assets.cli import display
from grb_assets.cli.options import Files
from grb_assets.pipeline.settings import MethodSettings, ReadSettings

if TYPE_CHECKING:
    from grb_assets.arrays import Weights
    from grb_assets.curves.light_curve import LightCurve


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
    from grb_assets.pipeline import files

    inputs = files.expand(paths)
    problems: list[str] = []
    work = partial(_reconstructed, settings, draws, shipped.load(weights) if weights else None)
    taken = {path.stem.lower() for path in inputs if path.suffix == ".csv" and path.resolve().parent == out.resolve()}
    out.mkdir(parents=True, exist_ok=True)
    few = 1 if settings.method == "paper" else 150
    with display.progress("Reconstructing", [str(path) for path in inputs]) as advance:
        for result in files.process(inputs, reading.options(), work, worth_a_process=few):
            for burst, parts in result.bursts.items():
                name = files.distinct_name(burst, result.path, lambda name: name.lower() in taken)
                taken.add(name.lower())
                rows = [{**part, "grb": burst or name} for part in parts]
                files.save_csv(out / f"{name}.csv", "reconstructed_curves", rows, _draw_names(draws))
                if name != files.distinct_name(burst, result.path, lambda _: False):
                    result.notes.append(f"{result.path} is written as {name}.csv, since its name is taken")
            for note in result.notes:
                display.note(note)
            problems += filter(None, [result.error])
            advance(str(result.path))
    display.finish(problems)


def _draw_names(count: int) -> list[str]:
    return [f"draw_{k + 1}" for k in range(count)]


def _reconstructed(
    settings: MethodSettings, draws: int, weights: "Weights | None", curve: "LightCurve"
) -> dict[str, Any]:
    from grb_assets.arrays import generator
    from grb_assets.curves import methods
    from grb_assets.pipeline import curve_rows

    filled = methods.reconstruct(curve.detections(), settings.method, settings.options(weights))
    drawn: Any = filled.draws(draws, generator(settings.seed, "draws")) if draws else ()
    return curve_rows.from_reconstruction(curve, settings.method, filled) | dict(
        zip(_draw_names(draws), drawn, strict=True)
    )
