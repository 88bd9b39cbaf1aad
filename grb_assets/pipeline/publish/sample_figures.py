"""A calibration's figures as files that people open, from those that its assets declare."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grb_assets.errors import LostFileError
from grb_assets.files import digest, write_atomically
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.engine.asset import Asset
from grb_assets.pipeline.engine.survey import Assessment, Survey
from grb_assets.pipeline.publish import outputs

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
        has_pdf = any(name.endswith(".pdf") for name in names)
        if not (names and all((folder / name).exists() for name in names) and (has_pdf or not with_pdf)):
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


def _drawn_steps(survey: Survey, sample: str) -> Iterator[tuple[Asset, Assessment]]:
    """Of the networks, only the one that the chains use."""
    network = survey.record(SAMPLES.owner(sample)).settings.get("network")
    for step in survey.steps(SAMPLES, sample).values():
        assessment = survey.assess(step, sample)
        if assessment.entry and step.settings.network == network:
            yield from ((asset, assessment) for asset in survey.graph.written_by(step.asset) if asset.draws)


def _files(survey: Survey, asset: Asset, assessment: Assessment, *, with_pdf: bool) -> dict[str, bytes]:
    assert assessment.entry and asset.draws
    files, display = {}, assessment.entry.displays.get(asset.name)
    for name, file_name in display.figures.items() if display else ():
        with suppress(LostFileError):
            files[f"{name}.png"] = survey.env.lake.get(SAMPLES.owner(assessment.key), file_name)
    # Drawing needs the result's inputs, which a stale result no longer has.
    if with_pdf and not assessment.outdated:
        from grb_assets.plots.style import render

        for name, figure in asset.draws(survey.inputs(assessment, {}, assessment.entry)).items():
            assert not isinstance(figure, bytes)
            files[f"{name}.png"] = files.get(f"{name}.png") or render(figure, "png")
            files[f"{name}.pdf"] = render(figure, "pdf")
    return files
