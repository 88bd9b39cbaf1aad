"""A user's files as the active curves of their bursts."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

from grb_assets.errors import InputError, NoResultError
from grb_assets.lake.manifest import CurveFile
from grb_assets.pipeline.bursts import files, swift_catalogue
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.sources import readers
from grb_assets.sources.names import identity
from grb_assets.sources.readers import cleaning


@dataclass
class Imported:
    """The bursts that now await a run, and what to tell the user."""

    hashes: dict[str, str] = field(default_factory=dict)
    """Of each burst's file."""
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def register(env: Environment, paths: Sequence[Path], options: readers.ReadOptions) -> Imported:
    """Copy each readable file into the lake. A file that cannot be read changes nothing."""
    lake, result = env.lake, Imported()
    records = [lake.parse(owner, data) for owner, data in lake.manifests("bursts/").items()]
    listed = [row["grb"] for row in swift_catalogue.listed(lake).values()]
    spellings = {identity(name): name for name in [*listed, *(record.name for record in records)]}
    earlier = {(s.location, s.member): record.name for record in records for s in record.sources[-1:]}
    taken: set[str] = set()

    holders = {record.name: Path(s.location) for record in records for s in record.sources[-1:] if s.origin == "import"}

    def is_taken(burst: str | None, path: Path, name: str) -> bool:
        # A name made from a path stays with that path. A burst's own passes to its newest file, unless the
        # earlier file is still there and has the same stem or shares the inbox.
        if holder := holders.get(name):
            in_inbox = all(each.is_relative_to(lake.root / "inbox") for each in (holder, path.resolve()))
            if holder.exists() and (in_inbox or holder.stem == path.stem):
                return True
        return identity(name) in taken or (name != burst and identity(name) in spellings)

    for path in paths:
        try:
            curves = readers.read_bytes(data := readers.load(path), str(path), options)
        except NoResultError as error:
            result.notes.append(f"skipped {error}")
            continue
        except InputError as error:
            result.errors.append(str(error))
            continue
        result.notes += [f"{path}: {cleaning.describe(curve.dropped)}" for curve in curves if curve.dropped]
        content_hash, location = env.remote.keep(data), str(path.resolve())
        for member in dict.fromkeys(curve.name for curve in curves):
            burst = member and spellings.get(identity(member), member)
            name = earlier.get((location, member), "")
            if not name or identity(name) in taken:
                name = files.distinct_name(burst, path, partial(is_taken, burst, path))
                result.notes += [f"{path} takes the place of {holders[name]} as {name}"] if name in holders else []
            if name != files.distinct_name(burst, path, lambda _: False):
                result.notes.append(f"{path} is imported as {name}, since its name is taken")
            taken.add(identity(name))
            result.hashes[name] = content_hash
            with lake.lock(f"bursts/{name}"):
                record = lake.record(f"bursts/{name}")
                record.activate(CurveFile(content_hash, "import", location, asdict(options), member))
                record.failures.pop("raw_light_curves", None)  # It was that of another file.
                lake.commit(record)
    return result
