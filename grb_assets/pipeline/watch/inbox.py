"""Comparing the lake with `LAKE/inbox`. A file is read once its size and time of change have held for a tick."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from grb_assets.errors import InputError
from grb_assets.files import digest, sha256, write_atomically
from grb_assets.lake.manifest import CurveFile, Record
from grb_assets.lake.store import Lake
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.bursts import imports
from grb_assets.pipeline.bursts.files import is_hidden
from grb_assets.pipeline.bursts.selection import BURSTS
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.survey import Survey
from grb_assets.pipeline.watch import options_files
from grb_assets.pipeline.watch.look import MAX_RUNS, Look, raw_step
from grb_assets.sources import readers

NOTE_SUFFIX = ".rejected.txt"
_UNFINISHED = (".part", ".partial", ".tmp", ".crdownload", ".download", ".filepart", ".swp", "~")


@dataclass
class _Seen:
    """A file, as the last tick left it."""

    stamp: str
    bursts: list[str] | None = None
    """None until it has been read."""


def compare(env: Environment, busy: Collection[str] = ()) -> Look:
    """Copy finished files into the lake, and give the bursts from the inbox that have not been run."""
    look, state_path = Look(), env.lake.root / "watch" / "inbox.json"
    (inbox := env.lake.root / "inbox").mkdir(exist_ok=True)
    stored = json.loads(state_path.read_bytes()) if state_path.exists() else {}
    earlier, stamps = {name: _Seen(**seen) for name, seen in stored.items()}, _stamps(inbox)
    vanished = {seen.stamp: seen for name, seen in earlier.items() if name not in stamps}
    state, n_read = {}, 0
    for name, stamp in stamps.items():
        if name in earlier and earlier[name].stamp == stamp:
            state[name] = earlier[name]
            if state[name].bursts is None and n_read < MAX_RUNS:
                state[name].bursts, n_read = _read(env, inbox / name, look), n_read + 1
        elif (renamed := vanished.get(stamp)) and renamed.bursts and not set(renamed.bursts) & set(env.lake.names()):
            state[name] = renamed  # Its bursts have been removed, and a new name does not bring them back.
        else:
            state[name] = _Seen(stamp)
    for name in earlier.keys() - stamps.keys():
        (inbox / f"{name}{NOTE_SUFFIX}").unlink(missing_ok=True)
    if (updated := {name: asdict(seen) for name, seen in state.items()}) != stored:
        write_atomically(state_path, json.dumps(updated).encode())

    survey = Survey(GRAPH, env)
    for record in _from_inbox(env.lake):
        raw = raw_step(survey, record.name)
        if raw.outdated and not raw.failure and record.name not in busy and len(look.wanted) < MAX_RUNS:
            look.wanted[record.name] = digest([file.sha256 for file in record.imported_files])
    return look


def _stamps(inbox: Path) -> dict[str, str]:
    stamps = {}
    for path in sorted(inbox.rglob("*")):
        relative = path.relative_to(inbox)
        if is_hidden(relative) or path.name.endswith((*_UNFINISHED, NOTE_SUFFIX, options_files.SUFFIX)):
            continue
        with suppress(FileNotFoundError):
            if path.is_file():
                stamps[relative.as_posix()] = " ".join(
                    f"{each.stat().st_size}@{each.stat().st_mtime_ns}"
                    for each in [path, *options_files.of(path, inbox)]
                )
    return stamps


def _from_inbox(lake: Lake) -> list[Record]:
    records = [lake.parse(owner, data) for owner, data in lake.manifests(BURSTS.folder).items() if b"inbox" in data]
    return [each for each in records if any(map(_is_in_inbox, each.imported_files))]


def _is_in_inbox(file: CurveFile) -> bool:
    return "inbox" in Path(file.location).parts


def _read(env: Environment, path: Path, look: Look) -> list[str]:
    """Import one file, and give its bursts. A file that is refused, wholly or in part, gets a note beside it."""
    (note := path.with_name(path.name + NOTE_SUFFIX)).unlink(missing_ok=True)
    result, twins = imports.Imported(), _holding_the_same(env.lake, path)
    if copied := [f"{file.location}, which is {name}" for name, file in twins if Path(file.location).exists()]:
        result.errors.append(f"{path} is a copy of {copied[0]}")
    else:
        for name, file in twins:
            _relocate(env.lake, name, file, path)
            look.notes.append(f"{path} is the file of {name}, renamed")
        try:
            reading, replace = options_files.read(path, env.lake.root / "inbox")
            result = imports.register(env, [path], reading, replace=replace)
        except InputError as error:
            result.errors.append(str(error))
    if result.hashes:
        look.notes += [*result.notes, f"{path} is imported as {', '.join(result.hashes)}"]
    if result.errors or not result.hashes:
        note.write_text("\n".join([*result.errors, *result.notes, options_files.hint(path)]) + "\n")
        look.problems += result.errors + result.notes
    return list(result.hashes)


def _holding_the_same(lake: Lake, path: Path) -> list[tuple[str, CurveFile]]:
    """The bursts that have this content from another file in the inbox, each with that file."""
    try:
        content_hash = sha256(readers.load(path))
    except InputError:
        return []
    files = [(each.name, file) for each in _from_inbox(lake) for file in each.imported_files if _is_in_inbox(file)]
    return [
        (name, file) for name, file in files if file.sha256 == content_hash and file.location != str(path.resolve())
    ]


def _relocate(lake: Lake, name: str, moved: CurveFile, path: Path) -> None:
    with lake.lock(BURSTS.owner(name)):
        record = lake.record(BURSTS.owner(name))
        for file in record.imported_files:
            if file == moved:
                file.location = str(path.resolve())
        lake.commit(record)
