"""A user's files as curves of their bursts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

from grb_assets.curves.light_curve import XRT_BAND
from grb_assets.errors import GrbError, InputError, NoResultError
from grb_assets.lake.manifest import CurveFile, Record
from grb_assets.pipeline.bursts import files, selection, swift_catalogue
from grb_assets.pipeline.bursts.raw_light_curves import Download, download
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.sources import readers
from grb_assets.sources.names import burst_name, identity
from grb_assets.sources.readers import account


@dataclass
class Imported:
    """The bursts that now await a run, and what to tell the user."""

    hashes: dict[str, str] = field(default_factory=dict)
    """Of each burst's file."""
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def register(
    env: Environment, paths: Sequence[Path], options: readers.ReadOptions, *, replace: bool = False
) -> Imported:
    """Copy each readable file into the lake. A file that cannot be read changes nothing.

    New bands join their burst. A band that it already has from another file is only taken with `replace`.
    """
    importer = _Importer(env, options, replace)
    for path in paths:
        try:
            importer.take(path)
        except NoResultError as error:
            importer.result.notes.append(f"skipped {error}")
        except InputError as error:
            importer.result.errors.append(str(error))
    return importer.result


def join_archive(env: Environment, names: Sequence[str]) -> list[str]:
    """Give the archive's curve to those of `names` that began as imports of other bands. It gives what to tell."""
    notes = []
    holding = {owner for owner, data in env.lake.manifests("bursts/").items() if b'"import"' in data}
    for name in (name for name in names if burst_name(name) and f"bursts/{name}" in holding):
        with env.lake.lock(f"bursts/{name}"):
            record = env.lake.record(f"bursts/{name}")
            if not record.is_imported or any(XRT_BAND in _bands(env, file) for file in record.imported_files):
                continue
            try:
                if not swift_catalogue.listed(env.lake):
                    selection.update_catalogue(env)
                file, _ = download(env, name, env.lake.settings["product"])
            except GrbError as error:
                notes.append(f"{name} has only its imported bands: {error}")
                continue
            record.added, record.sources = record.imported_files, []
            record.activate(file)
            env.lake.commit(record)
    return notes


def _bands(env: Environment, file: CurveFile) -> set[str]:
    """A copy that is lost has none to protect."""
    try:
        return {curve.band for curve in Download(env.remote, file).curves()}
    except GrbError:
        return set()


class _Importer:
    """One command's imports, which must not take each other's names."""

    def __init__(self, env: Environment, options: readers.ReadOptions, replace: bool) -> None:
        self.env, self.options, self.replace, self.result = env, options, replace, Imported()
        records = [env.lake.parse(owner, data) for owner, data in env.lake.manifests("bursts/").items()]
        listed = [row["grb"] for row in swift_catalogue.listed(env.lake).values()]
        self.spellings = {identity(name): name for name in [*listed, *(record.name for record in records)]}
        self.earlier = {file.place: record.name for record in records for file in record.imported_files}
        self.holders = {record.name: [Path(file.location) for file in record.imported_files] for record in records}
        self.taken: dict[str, str] = {}

    def take(self, path: Path) -> None:
        """Import every burst of one file."""
        reading = readers.inspect(data := readers.load(path), str(path), self.options)
        self.result.notes.append(f"{path}: {account.one_line(reading)}")
        content_hash, bands_of = self.env.remote.keep(data), defaultdict(set)
        for curve in reading.curves:
            bands_of[curve.name].add(curve.band)
        for member, bands in bands_of.items():
            file = CurveFile(content_hash, "import", str(path.resolve()), asdict(self.options), member)
            name = self._name(path, file, bands)
            with self.env.lake.lock(f"bursts/{name}"):
                record = self.env.lake.record(f"bursts/{name}")
                if (clashes := self._clashes(record, file, bands)) and not self.replace:
                    self.result.errors.append(
                        f"{path}: {name} already has {clashes}; `grb import --replace` replaces it"
                    )
                    continue
                self.result.notes += [f"{path} replaces {clashes} in {name}"] if clashes else []
                self._join(record, file, bands)
                self.env.lake.commit(record)
            self.taken[identity(name)], self.result.hashes[name] = name, content_hash

    def _name(self, path: Path, file: CurveFile, bands: set[str]) -> str:
        """A file keeps its earlier name, or else joins its burst if their bands differ."""
        key = identity(file.member or "")
        burst = file.member and self.spellings.get(key, self.taken.get(key, file.member))
        name = self.earlier.get(file.place, "")
        if not name and burst and not self._clashes(self.env.lake.record(f"bursts/{burst}"), file, bands):
            name = burst
        if not name:
            name = files.distinct_name(burst, path, partial(self._is_taken, burst, path))
        if name != files.distinct_name(burst, path, lambda _: False):
            self.result.notes.append(f"{path} is imported as {name}, since its name is taken")
        return name

    def _is_taken(self, burst: str | None, path: Path, name: str) -> bool:
        """A name made from a path stays with that path. Two files of one stem, or both in the inbox, both stay."""
        for holder in () if self.replace else self.holders.get(name, ()):
            in_inbox = all(each.is_relative_to(self.env.lake.root / "inbox") for each in (holder, path.resolve()))
            if holder.exists() and (in_inbox or holder.stem == path.stem):
                return True
        return identity(name) in self.taken or (name != burst and identity(name) in self.spellings)

    def _clashes(self, record: Record, file: CurveFile, bands: set[str]) -> str:
        """In words, the burst's bands that `file` would displace, other than those of its own earlier version."""
        shown = {band: each for each in [*record.sources[-1:], *record.added] for band in _bands(self.env, each)}
        return " and ".join(
            f"the band {band} from {other.location}"
            for band, other in shown.items()
            if band in bands and other.place != file.place and other.sha256 != file.sha256
        )

    def _join(self, record: Record, file: CurveFile, bands: set[str]) -> None:
        """A file that has all bands of the active one takes its place. Any other is added to it."""
        record.failures.pop("raw_light_curves", None)  # It was that of other files.
        if file in record.imported_files:
            return
        record.added = [each for each in record.added if each.place != file.place and _bands(self.env, each) - bands]
        if record.sources:
            is_whole = _bands(self.env, record.sources[-1]) <= bands
        else:
            is_whole = not record.absence or XRT_BAND in bands
        is_shadowed = any(_bands(self.env, each) & bands for each in record.added)
        if (record.sources and record.sources[-1].place == file.place) or (is_whole and not is_shadowed):
            record.activate(file)
        else:
            record.added.append(file)
