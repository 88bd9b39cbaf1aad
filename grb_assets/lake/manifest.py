"""The manifest: one JSON record for each burst or shared result, saying which files are current and why."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

Status = Literal["ok", "skipped", "failed"]


@dataclass
class Display:
    """What the UI shows of a result. Trouble here never counts against the result."""

    values: dict[str, Any] = field(default_factory=dict)
    figures: dict[str, str] = field(default_factory=dict)
    """Names of PNG files in the owner's folder, by the figure's name."""
    error: str = ""


@dataclass
class Entry:
    """One step's result, and all that it was made from."""

    code_version: str
    settings: dict[str, Any]
    inputs: dict[str, str]
    """The version of each result, source and data file that the step read."""
    data_version: str = ""
    """Changes exactly when what other steps can read of the result does."""
    files: dict[str, str] = field(default_factory=dict)
    """File names in the owner's folder, by table or role."""
    sizes: dict[str, int] = field(default_factory=dict)
    """Bytes, by file name."""
    rows: dict[str, int] = field(default_factory=dict)
    """Row counts, by table."""
    notes: dict[str, Any] = field(default_factory=dict)
    skipped: str = ""
    """Why there is no result, where that is normal."""
    displays: dict[str, Display] = field(default_factory=dict)
    """By asset."""

    @property
    def figure_files(self) -> list[str]:
        """The files of all its figures."""
        return [file for display in self.displays.values() for file in display.figures.values()]


@dataclass
class CurveFile:
    """One version of a burst's file."""

    sha256: str
    origin: str
    """xrt, burst-analyser, simulated or import."""
    location: str
    options: dict[str, Any] = field(default_factory=dict)
    member: str | None = None
    """The burst's name inside the file."""

    @property
    def place(self) -> tuple[str, str | None]:
        """What all versions of one file share."""
        return self.location, self.member


@dataclass
class Record:
    """Replaced in one rename, so that no reader ever sees half a burst."""

    owner: str
    """`bursts/<name>` or `shared/<name>`: the folder that holds the record and its files."""
    entries: dict[str, Entry] = field(default_factory=dict)
    """By step, which is `<asset>` or `<asset>/<variant>`."""
    failures: dict[str, str] = field(default_factory=dict)
    """Why a step's last attempt failed, by step. Its earlier entry stays."""
    settings: dict[str, Any] = field(default_factory=dict)
    """As the user last left them."""
    variants: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The methods or networks that have been asked for, each with the settings that are its own."""
    sources: list[CurveFile] = field(default_factory=list)
    """The active one last."""
    added: list[CurveFile] = field(default_factory=list)
    """Imported files whose bands join the active one's. Where two have a band, the later counts."""
    absence: dict[str, str] = field(default_factory=dict)
    """Why the archive gave no curve, by product."""
    warnings: list[str] = field(default_factory=list)
    """What the last fetch could not get, though it got enough to go on."""
    status: Status | None = None
    """How the last run ended."""
    reason: str = ""

    @property
    def name(self) -> str:
        """The burst's or the shared result's name."""
        return self.owner.partition("/")[2]

    @property
    def is_burst(self) -> bool:
        """Whether a burst owns the record."""
        return self.owner.startswith("bursts/")

    @property
    def is_imported(self) -> bool:
        """Whether the burst's curve is a user's file."""
        return bool(self.sources) and self.sources[-1].origin == "import"

    @property
    def imported_files(self) -> list[CurveFile]:
        """The user's files that the burst's curves come from."""
        return [*self.sources[-1:], *self.added] if self.is_imported else self.added

    def activate(self, file: CurveFile) -> None:
        """Make `file` the burst's active one, keeping the earlier ones."""
        others = [old for old in self.sources if (old.sha256, old.origin) != (file.sha256, file.origin)]
        self.sources, self.absence, self.warnings = [*others, file], {}, []

    def of_asset(self, asset: str) -> dict[str, Entry]:
        """All variants of an asset."""
        return {name: entry for name, entry in self.entries.items() if name.partition("/")[0] == asset}

    def to_json(self) -> bytes:
        """The stored form."""
        return json.dumps(self, default=vars).encode()

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Record":
        """From what `to_json` wrote."""
        record = cls(**stored)
        record.entries = {name: Entry(**entry) for name, entry in stored["entries"].items()}
        record.sources = [CurveFile(**source) for source in stored["sources"]]
        record.added = [CurveFile(**source) for source in stored.get("added", ())]
        for name, entry in record.entries.items():
            entry.displays = {asset: Display(**each) for asset, each in stored["entries"][name]["displays"].items()}
        return record
