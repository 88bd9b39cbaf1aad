"""What a run works in."""

from dataclasses import dataclass, field
from pathlib import Path

from grb_assets.lake.store import Lake
from grb_assets.sources.remote import Remote


@dataclass(frozen=True)
class Environment:
    """A lake, and where its inputs come from."""

    lake: Lake
    mirror: str | None = None
    """A folder or URL that stands in for the remote hosts."""
    folder: Path = field(default_factory=Path.cwd)
    """Where the user's relative paths start."""
    patience_s: float | None = None
    """As `Remote.patience_s`."""

    @property
    def remote(self) -> Remote:
        """The lake's download cache."""
        return Remote(self.lake.root / "downloads", self.mirror, self.patience_s)
