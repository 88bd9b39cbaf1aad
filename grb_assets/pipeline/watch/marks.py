"""What the lake's results cannot say: which bursts are history, and when each was last asked about.

A mark is an empty file in `watch/`, and its time of change is its value.
"""

import json
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from grb_assets.files import write_atomically
from grb_assets.lake.manifest import Record
from grb_assets.lake.store import Lake
from grb_assets.sources.names import burst_name, identity

DAY_S = 86400.0
SETTLED_S = 30 * DAY_S
"""A burst has settled once its date and its last change are this long ago."""
LONGEST_WAIT_S = 90 * DAY_S
Kind = Literal["news", "asked", "tried", "taken"]
"""It appeared or changed; the archive had what the lake has; it was asked about at all; the lake has held it."""


def mark(lake: Lake, kind: Kind, name: str) -> None:
    """Set a burst's mark to now."""
    _path(lake, kind, name).parent.mkdir(parents=True, exist_ok=True)
    _path(lake, kind, name).touch()


def marked(lake: Lake, kind: Kind, name: str) -> float:
    """When a burst's mark was set, in seconds since 1970, or 0."""
    return _modified(_path(lake, kind, name))


def forget(lake: Lake, name: str) -> None:
    """Stop following a burst that has been removed, and never take it for a new one."""
    mark(lake, "taken", identity(name))
    for kind in ("news", "asked", "tried"):
        _path(lake, kind, name).unlink(missing_ok=True)


def start_watching(lake: Lake) -> None:
    """Note the day of the first tick, even if the archive is down."""
    if not (path := lake.root / "watch" / "since").exists():
        write_atomically(path, b"")


def history(lake: Lake, listed: list[str]) -> set[str]:
    """The identities of the bursts that were listed before watching began. The first call settles them."""
    if not (path := lake.root / "watch" / "history.json").exists():
        first_day = _modified(path.with_name("since")) // DAY_S * DAY_S
        write_atomically(path, json.dumps([identity(name) for name in listed if date_of(name) < first_day]).encode())
    return set(json.loads(path.read_bytes()))


def quiet_s(lake: Lake, name: str, now: float) -> float:
    """The time since a burst's date or its last change."""
    return now - max(date_of(name), marked(lake, "news", name))


def is_due(lake: Lake, record: Record, now: float) -> bool:
    """At every tick for a day, then after a tenth of the time that it has been quiet. A failed fetch is no answer."""
    if record.status is None or record.warnings or "raw_light_curves" in record.failures:
        return True
    fetched = lake.root / (f"downloads/{record.sources[-1].sha256}" if record.sources else record.owner)
    quiet, asked = quiet_s(lake, record.name, now), max(marked(lake, "asked", record.name), _modified(fetched))
    return quiet < DAY_S or now - asked > min(quiet / 10, LONGEST_WAIT_S)


def date_of(name: str) -> float:
    """The start of the day in a burst's name, in seconds since 1970, or 0."""
    try:
        date = datetime.strptime((burst_name(name) or "")[3:9], "%y%m%d").replace(tzinfo=UTC).timestamp()
    except ValueError:
        return 0.0
    return date if date < time.time() + DAY_S else 0.0


def _path(lake: Lake, kind: Kind, name: str) -> Path:
    return lake.root / "watch" / kind / name


def _modified(path: Path) -> float:
    return path.stat().st_mtime if path.exists() else 0.0
