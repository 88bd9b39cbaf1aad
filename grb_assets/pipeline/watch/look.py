"""What one tick of a sensor has found."""

from dataclasses import dataclass, field

from grb_assets.pipeline.bursts.raw_light_curves import RAW_LIGHT_CURVES
from grb_assets.pipeline.bursts.selection import BURSTS
from grb_assets.pipeline.engine.survey import Assessment, Survey

MAX_RUNS = 20
"""A tick asks for no more. The rest are found again by the next."""


@dataclass
class Look:
    """The bursts that need a run, and what to tell the user."""

    wanted: dict[str, str] = field(default_factory=dict)
    """The version of the curve that each burst lacks, by name."""
    partitions: list[str] = field(default_factory=list)
    """Further bursts that should be there to choose in the UI."""
    list_version: str = ""
    """The hash of the archive's list, if `swift_catalogue` was made from another."""
    answers: int = 0
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def raw_step(survey: Survey, name: str) -> Assessment:
    """How a burst's `raw_light_curves` stands. A burst is committed whole, so all else was tried along with it."""
    return survey.assess(survey.steps(BURSTS, name)[RAW_LIGHT_CURVES.name], name)
