"""The manifest: one JSON record for each burst or shared result, saying which files are current and why."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from grb_assets.files import digest

Status = Literal["ok", "skipped", "failed"]


@dataclass
class Entry:
    """One step's result, and all that it depends on."""

    code_version: str
    settings: dict[str, Any]
    inputs: dict[str, str]
    """Hashes. A name without a colon is an entry of the same record."""
    files: dict[str, str] = field(default_factory=dict)
    """File names in the owner's folder, by table or role."""
    rows: dict[str, int] = field(default_factory=dict)
    """Row counts, by table."""
    notes: dict[str, Any] = field(default_factory=dict)

    @property
    def data_version(self) -> str:
        """Files are named by content, so this changes exactly when the result does."""
        return digest(self.files)


@dataclass
class Source:
    """One version of a burst's file."""

    sha256: str
    origin: str
    location: str
    options: dict[str, Any] = field(default_factory=dict)
    member: str | None = None
    """The burst's name inside the file."""

    @property
    def version(self) -> tuple[str, str]:
        """What tells one version from another."""
        return self.sha256, self.origin


@dataclass
class Record:
    """Replaced in one rename, so that no reader ever sees half a burst."""

    owner: str
    """`bursts/<name>` or `shared/<name>`: the folder that holds the record and its files."""
    entries: dict[str, Entry] = field(default_factory=dict)
    """By `<asset>` or `<asset>/<variant>`."""
    requests: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The settings last asked for, by variant, the latest last."""
    sources: list[Source] = field(default_factory=list)
    """The active one last."""
    status: Status | None = None
    reason: str = ""
    holds_earlier_curve: bool = False

    @property
    def name(self) -> str:
        """The burst's or the shared result's name."""
        return self.owner.partition("/")[2]

    @property
    def is_burst(self) -> bool:
        """Whether a burst owns the record."""
        return self.owner.startswith("bursts/")

    def of_asset(self, asset: str) -> dict[str, Entry]:
        """All variants of an asset."""
        return {name: entry for name, entry in self.entries.items() if name.partition("/")[0] == asset}

    def prune(self) -> None:
        """Forget results whose inputs in this record have changed or gone."""
        while outdated := [name for name, entry in self.entries.items() if not self._rests_on_current(entry)]:
            for name in outdated:
                del self.entries[name]

    def _rests_on_current(self, entry: Entry) -> bool:
        own = {name: version for name, version in entry.inputs.items() if ":" not in name}
        return all(name in self.entries and self.entries[name].data_version == own[name] for name in own)

    def to_json(self) -> bytes:
        """The stored form."""
        return json.dumps(asdict(self)).encode()

    @classmethod
    def from_json(cls, data: bytes) -> "Record":
        """Undo `to_json`."""
        stored = json.loads(data)
        stored["entries"] = {name: Entry(**entry) for name, entry in stored["entries"].items()}
        stored["sources"] = [Source(**source) for source in stored["sources"]]
        return cls(**stored)
