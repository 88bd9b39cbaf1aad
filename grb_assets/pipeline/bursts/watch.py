"""What the sensors and the schedule look for: new bursts, changed curves and finished files."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from grb_assets.errors import GrbError, UnreachableError
from grb_assets.lake.store import Lake
from grb_assets.pipeline.bursts.files import is_hidden
from grb_assets.pipeline.bursts.raw_light_curves import download
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.sources.names import burst_name

MAX_REQUESTS = 30
"""Bursts asked about in one tick."""
_TICK_LIMIT_S = 30.0
_LONGEST_WAIT_S = 90 * 86400.0
_FRESH_S = 86400.0
_UNFINISHED = (".part", ".partial", ".tmp", ".crdownload", ".download", ".filepart", ".swp", "~")
REJECTION_SUFFIX = ".rejected.txt"


def mark_news(lake: Lake, name: str) -> None:
    """Note that a burst has just appeared or changed, so that it is asked about often for a while."""
    _touch(lake.root / "watch" / "news" / name)


def forget(lake: Lake, name: str) -> None:
    """Stop asking about a burst."""
    for kind in ("news", "asked"):
        (lake.root / "watch" / kind / name).unlink(missing_ok=True)


def changed_curves(env: Environment) -> Iterator[str]:
    """Ask the archive about the bursts that are due, and give those whose curve is not the lake's."""
    lake, product, deadline = env.lake, env.lake.settings["product"], time.monotonic() + _TICK_LIMIT_S
    for name in due(lake, time.time())[:MAX_REQUESTS]:
        if time.monotonic() > deadline:
            return
        record = lake.record(f"bursts/{name}")
        _touch(lake.root / "watch" / "asked" / name)
        if record.is_imported:
            continue
        if record.status is None:  # Its first run never ended.
            yield name
            continue
        try:
            current = download(env, name, product)[0].sha256
        except UnreachableError:
            return
        except GrbError:
            continue  # No curve yet, or a passing fault: it is asked about again when it is next due.
        if "raw_light_curves" in record.failures or not record.sources or record.sources[-1].sha256 != current:
            mark_news(lake, name)
            yield name


def due(lake: Lake, now: float) -> list[str]:
    """Bursts to ask about, the liveliest first.

    A burst is due at every tick for a day after its date or its last change, and later after a tenth of the
    time that it has been quiet.
    """
    watch, waiting = lake.root / "watch", {}
    for name in {*lake.names(), *(path.name for path in (watch / "news").glob("*"))}:
        quiet = now - max(_date(name), _stamp(watch / "news" / name))
        asked = max(_stamp(watch / "asked" / name), _stamp(lake.root / "bursts" / name))
        if quiet < _FRESH_S or now - asked > min(quiet / 10, _LONGEST_WAIT_S):
            waiting[name] = (quiet > 30 * _FRESH_S, asked)
    return sorted(waiting, key=lambda name: waiting[name])


def inbox_state(lake: Lake) -> dict[str, str]:
    """Each candidate file's size and time of change. A file is complete once these have held for a whole tick."""
    inbox, state = lake.root / "inbox", {}
    for path in sorted(inbox.rglob("*")):
        if is_hidden(relative := path.relative_to(inbox)) or path.name.endswith((*_UNFINISHED, REJECTION_SUFFIX)):
            continue
        if path.is_file() and (status := path.stat()).st_size:
            state[relative.as_posix()] = f"{status.st_size}@{status.st_mtime_ns}"
    return state


def _date(name: str) -> float:
    try:
        date = datetime.strptime((burst_name(name) or "")[3:9], "%y%m%d").replace(tzinfo=UTC).timestamp()
    except ValueError:
        return 0.0
    return date if date < time.time() + _FRESH_S else 0.0


def _stamp(path: Path) -> float:
    return path.stat().st_mtime if path.exists() else 0.0


def _touch(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
