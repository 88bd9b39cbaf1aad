"""A calibration's figures as files that people open, from those that its assets declare."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from grb_assets.errors import InputError, LostFileError, NoResultError
from grb_assets.files import digest, write_atomically
from grb_assets.pipeline.calibration import hubble_diagram
from grb_assets.pipeline.calibration.distances import RECONSTRUCTED_DISTANCES
from grb_assets.pipeline.calibration.posteriors import MCMC_POSTERIORS, POSTERIOR_SUMMARY, draw_plane
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.calibration.selection_function import SELECTION_FUNCTION
from grb_assets.pipeline.engine.asset import Asset
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.survey import Assessment, Survey
from grb_assets.pipeline.publish import outputs

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FIGURES: "dict[str, tuple[Asset, Callable[[Inputs, Axes | None], Figure] | None]]" = {
    "plane": (POSTERIOR_SUMMARY, draw_plane),
    "hubble_diagram": (hubble_diagram.HUBBLE_DIAGRAM, hubble_diagram.draw),
    "corner": (MCMC_POSTERIORS, None),
    "distances": (RECONSTRUCTED_DISTANCES, None),
    "selection": (SELECTION_FUNCTION, None),
}
"""The asset that draws each, and what draws it in given axes."""
_WRITTEN = ".grb-figures.json"
"""Which files of a folder are ours, by the result that they show. No other file is ever deleted."""


def refresh(survey: Survey, sample: str) -> None:
    """Bring LAKE/figures/SAMPLE up to date, after the sample has been calibrated or removed."""
    write(survey, sample, survey.env.lake.root / "figures" / sample, with_pdf=False, overwrite=True)


def write(survey: Survey, sample: str, folder: Path, *, with_pdf: bool, overwrite: bool) -> list[Path]:
    """Put a sample's figures in `folder`, in place of its earlier ones. A stale result has only its PNG files."""
    earlier: dict[str, list[str]] = {}
    with suppress(FileNotFoundError, ValueError):
        earlier = json.loads((folder / _WRITTEN).read_bytes())
    written, ours = {}, {name for names in earlier.values() for name in names}
    for asset, assessment in _drawn_steps(survey, sample):
        assert assessment.entry
        version = digest(asset.name, assessment.entry.files, assessment.entry.figure_files)
        names = earlier.get(version, [])
        # A PDF is drawn anew each time, since the user's matplotlibrc may have changed.
        if with_pdf or not (names and all((folder / name).exists() for name in names)):
            files = _files(survey, asset, assessment, with_pdf=with_pdf)
            for name in () if overwrite else files.keys() - ours:
                outputs.check_figure(folder / name)
            for name, data in files.items():
                write_atomically(folder / name, data)
            names = list(files)
        written[version] = names
    current = {name for names in written.values() for name in names}
    for name in ours - current:
        (folder / Path(name).name).unlink(missing_ok=True)
    if written != earlier:
        write_atomically(folder / _WRITTEN, json.dumps(written).encode())
    return sorted(folder / name for name in current)


def figure(survey: Survey, sample: str, name: str, axes: "Axes | None") -> "Figure":
    """One of a sample's figures. Those of one panel can be drawn in `axes`."""
    asset, draw = _FIGURES[name]
    if axes and not draw:
        raise InputError(f"the figure {name} lays out its own axes, so it takes no ax=")
    for each, assessment in _drawn_steps(survey, sample):
        if each is asset and asset.draws and (asset.maker is not MCMC_POSTERIORS or assessment.step.variant == "main"):
            if assessment.outdated:
                raise NoResultError(f"the calibration of {sample} is stale; calibrate it again")
            inputs = survey.inputs(assessment, {}, assessment.entry)
            for made in [draw(inputs, axes)] if draw else asset.draws(inputs).values():
                assert not isinstance(made, bytes)
                return made
    raise NoResultError(f"the sample {sample} has no figure {name}")


def _drawn_steps(survey: Survey, sample: str) -> Iterator[tuple[Asset, Assessment]]:
    """Of the networks, only the one that the chains use."""
    network = survey.record(SAMPLES.owner(sample)).settings.get("network")
    for step in survey.steps(SAMPLES, sample).values():
        assessment = survey.assess(step, sample)
        if assessment.entry and step.settings.network == network:
            yield from ((asset, assessment) for asset in survey.graph.written_by(step.asset) if asset.draws)


def _files(survey: Survey, asset: Asset, assessment: Assessment, *, with_pdf: bool) -> dict[str, bytes]:
    assert assessment.entry and asset.draws
    # Drawing needs the result's inputs, which a stale result no longer has.
    if with_pdf and not assessment.outdated:
        from grb_assets.plots.style import render

        drawn = asset.draws(survey.inputs(assessment, {}, assessment.entry)).items()
        figures = {name: figure for name, figure in drawn if not isinstance(figure, bytes)}
        return {f"{name}.{kind}": render(figure, kind) for name, figure in figures.items() for kind in ("png", "pdf")}
    files, display = {}, assessment.entry.displays.get(asset.name)
    for name, file_name in display.figures.items() if display else ():
        with suppress(LostFileError):
            files[f"{name}.png"] = survey.env.lake.get(SAMPLES.owner(assessment.key), file_name)
    return files
