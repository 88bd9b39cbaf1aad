"""The values and figures that the UI shows of a result. They are made with it, and stay with it."""

from typing import Any

from grb_assets.errors import explain
from grb_assets.lake.manifest import Display
from grb_assets.pipeline.engine.asset import Asset
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.survey import Assessment, Survey


def are_spoilt(survey: Survey, assessment: Assessment) -> bool:
    """Whether one of a result's displays failed, or has lost a figure."""
    if not (entry := assessment.entry):
        return False
    lost = survey.lost_files(assessment.step.asset.scope.owner(assessment.key))
    return any(display.error for display in entry.displays.values()) or not lost.isdisjoint(entry.figure_files)


def bring_up_to_date(survey: Survey, assessment: Assessment, tables: dict[str, Any]) -> None:
    """Give a current result the displays that it lacks."""
    entry, maker = assessment.entry, assessment.step.asset
    if not entry or not entry.files or assessment.outdated or assessment.skipped:
        return
    if are_spoilt(survey, assessment):
        entry.sizes = {name: size for name, size in entry.sizes.items() if name not in entry.figure_files}
        entry.displays = {}
    owner, inputs = maker.scope.owner(assessment.key), survey.inputs(assessment, tables, entry)
    for asset in survey.graph.written_by(maker):
        if asset.name not in entry.displays and (asset.shows or asset.draws):
            entry.displays[asset.name], images = _made(asset, inputs)
            for name, png in images.items():
                file_name = survey.env.lake.put(owner, "figure.png", png)
                entry.displays[asset.name].figures[name], entry.sizes[file_name] = file_name, len(png)
                survey.lost_files(owner).discard(file_name)


def _made(asset: Asset, inputs: Inputs) -> tuple[Display, dict[str, bytes]]:
    display, images = Display(), {}
    try:
        display.values = asset.shows(inputs) if asset.shows else {}
        for name, figure in (asset.draws(inputs) if asset.draws else {}).items():
            from grb_assets.plots.style import render

            images[name] = figure if isinstance(figure, bytes) else render(figure)
    except Exception as error:
        display.error = explain(error)
    return display, images
