"""`grb forecast`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from grb_assets.cli import amounts, display
from grb_assets.cli.files import CsvFolder, reported
from grb_assets.cli.options import DEFAULT_LAKE, LakePath, environment
from grb_assets.errors import InputError
from grb_assets.pipeline.settings import ReadSettings
from grb_assets.sources.names import burst_name, is_key, resolve

if TYPE_CHECKING:
    from grb_assets.arrays import Weights
    from grb_assets.curves.light_curve import LightCurve
    from grb_assets.pipeline.bursts.files import FileResult


def forecast(
    bursts: Annotated[list[str], typer.Argument(help="Bursts of the lake, light-curve files, or folders of them.")],
    *,
    at: Annotated[list[str] | None, typer.Option(help="Times since the trigger, such as 11h,1d or 5000.")] = None,
    until: Annotated[str | None, typer.Option(help="Reach at least this time, in seconds or with a unit.")] = None,
    above: Annotated[
        str | None, typer.Option(help="Give the chance of being brighter than this, such as 1e-12, 0.01ct/s or 22mag.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A folder for one CSV file a burst.")] = None,
    plot: Annotated[bool, typer.Option("--plot", help="Also draw each forecast into --out.")] = False,
    lake: LakePath = DEFAULT_LAKE,
    reading: ReadSettings,
) -> None:
    """Say how bright bursts will be."""
    from grb_assets.pipeline.bursts import files

    if plot and not out:
        raise InputError("--plot needs --out, a folder for the figures")
    at_s, until_s = amounts.seconds("--at", ",".join(at or ())), amounts.seconds("--until", until or "")
    work = partial(_forecast, at_s, until_s, None if above is None else amounts.Brightness.parse(above))
    names = [each for each in bursts if not Path(each).exists() and (burst_name(each) or _is_name(each, lake))]
    paths = [Path(each) for each in bursts if each not in names and each.upper() != "GRB"]
    inputs, problems = files.expand(paths) if paths or not names else [], list[str]()
    from_files = files.process(inputs, reading.options(), partial(work, None), worth_a_process=400)
    results = [*reported("Forecasting", inputs, from_files, problems), *_of_lake(lake, names, work, problems)]
    folder = out and CsvFolder(out, "forecasts", inputs)
    for result in results:
        for burst, parts in result.bursts.items():
            for part in parts:
                print(f"{burst or result.path.name} {part['text']}")
            if folder:
                rows = [{key: value for key, value in part.items() if key not in ("text", "drawn")} for part in parts]
                name = folder.save(burst, result.path, rows)
                if plot:
                    _draw(folder.path / name, parts)
    display.finish(problems)


def _is_name(typed: str, lake: Path) -> bool:
    """An imported burst can have any name."""
    return is_key(typed) and (lake / "bursts" / typed).is_dir()


def _forecast(
    at_s: list[float],
    until_s: list[float],
    above: amounts.Brightness | None,
    weights: "Weights | None",
    curve: "LightCurve",
) -> list[dict[str, Any]]:
    """Rows of `forecasts`, with what is printed and drawn."""
    import numpy as np

    from grb_assets.curves.forecasting import forecast, outlook
    from grb_assets.pipeline.bursts import curve_rows

    found = forecast.forecast(curve, max(at_s + until_s, default=None), weights)
    if min(at_s, default=np.inf) < found.time_s[0]:
        raise InputError(f"expected --at to be after the last detection, at {outlook.duration(found.time_s[0])}")
    times_s = np.unique(at_s or [*outlook.usual_times(found), *(each for each in until_s if each > found.made_from_s)])
    described = outlook.described(curve, found, times_s, above.of(curve) if above else None)
    lines = [
        f"({curve.band}), from data up to {outlook.duration(found.made_from_s)} after the trigger:",
        *(f"{time}: {text}" for time, text in described.items()),
        outlook.plateau_sentence(curve, found),
    ]
    return [
        curve_rows.from_forecast(curve, found) | {"text": "\n  ".join(filter(None, lines)), "drawn": (curve, [found])}
    ]


def _of_lake(path: Path, typed: list[str], work: Any, problems: list[str]) -> Iterator["FileResult"]:
    """From the curves that the lake holds, by its own network."""
    if not typed:
        return
    from grb_assets.errors import GrbError
    from grb_assets.pipeline.bursts.files import FileResult
    from grb_assets.pipeline.population.networks import retrained_weights
    from grb_assets.pipeline.population.population_forecaster import POPULATION_FORECASTER
    from grb_assets.pipeline.publish import figures, tables

    lake = environment(path).lake
    names, unknown = resolve(typed, lake.names())
    problems += [f"{error}; `grb run` fetches a burst" for error in unknown]
    with tables.connect(lake) as connection:
        scenes = figures.scenes(connection, names)
    for name in names:
        if name not in scenes:
            problems.append(f"{name} has no curve: {lake.record(f'bursts/{name}').reason}")
        parts = []
        for scene in scenes.get(name, []):
            try:
                (part,) = work(retrained_weights(lake, POPULATION_FORECASTER), scene.curve)
                parts.append(part | {"drawn": (scene.curve, scene.forecasts[:-1] + part["drawn"][1])})
            except GrbError as error:
                problems.append(f"{name} ({scene.curve.band}): {error}")
        yield FileResult(Path(name), {name: parts} if parts else {})


def _draw(stem: Path, parts: list[Any]) -> None:
    from grb_assets.pipeline.publish import figures
    from grb_assets.plots import drawing, forecasts
    from grb_assets.sources.names import lake_key

    for part in parts:
        band = f"_{lake_key(part['band'])}" if len(parts) > 1 else ""
        figures.save(
            drawing.figure(forecasts.chart(*part["drawn"])),
            stem.with_name(f"{stem.name}{band}_forecast"),
            overwrite=False,
        )
