"""Running bursts: each one alone, under its own lock, and committed whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from threadpoolctl import ThreadpoolController

from grb_assets.curves.plateau.window import Window
from grb_assets.errors import ArchiveError, InputError, NoResultError, explain
from grb_assets.lake.manifest import Record, Source
from grb_assets.pipeline import overrides, population
from grb_assets.pipeline.archive import Archive
from grb_assets.pipeline.burst_steps import RAW, UPSTREAM, Burst
from grb_assets.pipeline.settings import BurstSettings
from grb_assets.pipeline.steps import with_upstream
from grb_assets.pipeline.workers import spread
from grb_assets.sources.names import identity, is_key
from grb_assets.sources.remote import UnreachableError


@dataclass(frozen=True)
class Result:
    """How one burst's run ended."""

    record: Record
    failed: frozenset[str]
    """Assets that could not be made."""


@dataclass(frozen=True)
class Run:
    """What is asked of some bursts."""

    archive: Archive
    settings: BurstSettings
    keep_settings: bool = False
    """Whether a burst that has run before keeps its own methods and settings."""
    assets: frozenset[str] = frozenset(UPSTREAM)
    product: str = field(init=False)
    population_version: str = field(init=False)

    def __post_init__(self) -> None:
        # Read once, so that all bursts of a run agree.
        object.__setattr__(self, "product", self.archive.lake.settings["product"])
        object.__setattr__(self, "population_version", population.version(self.archive.lake))

    @cached_property
    def _windows(self) -> dict[str, Window]:
        return overrides.read(self.archive.lake)

    def process(self, names: Sequence[str]) -> Iterator[Result]:
        """Bring each burst up to date, on all cores."""
        if unsafe := [name for name in names if not is_key(name)]:
            raise InputError(f"expected burst names such as GRB060418, got {unsafe[0]!r}")
        self._windows  # noqa: B018 (a bad overrides table stops the run before it starts)
        is_slow = self.settings.method == "paper"
        yield from spread(self.process_one, names, worth_a_process=1 if is_slow else 15, chunk=1 if is_slow else 4)

    def process_one(self, name: str) -> Result:
        """Fetch a burst and run its stale steps. Only trouble with the disk or the connection is raised."""
        lake = self.archive.lake
        # One thread, so that the numbers are the same in a worker and outside one.
        with lake.lock(f"bursts/{name}"), _threads().limit(limits=1):
            record = self._requested(name)
            record.status, record.reason, record.holds_earlier_curve = "ok", "", False
            try:
                self._update_source(record)
                failed = self._run_steps(record)
            except UnreachableError:
                raise
            except (NoResultError, ArchiveError, InputError) as error:
                failed = self._without_curve(record, error)
            record.prune()
            self.unreported(name).parent.mkdir(exist_ok=True)
            self.unreported(name).touch()
            lake.commit(record)
        return Result(record, frozenset(failed))

    def unreported(self, name: str) -> Path:
        """A mark that stands from a burst's commit until Dagster has heard of it, so a crash between is mended."""
        return self.archive.lake.root / "locks" / "unreported" / name

    def why_stale(self, name: str, *, ask_archive: bool) -> str | None:
        """Why a burst needs a run, or None. With `ask_archive`, a changed file in the archive counts."""
        record = self._requested(name)
        if record.status is None:
            return "it has not been run"
        if record.status == "failed":
            return record.reason
        if self.unreported(name).exists():
            return "its last run was interrupted"
        if record.entries and record.sources[-1].origin not in ("import", self.product):
            return f"the lake's product is now {self.product}"
        if ask_archive:
            try:
                self._update_source(record)
            except UnreachableError:
                raise
            except NoResultError as error:
                return str(error) if record.entries else None
            except (ArchiveError, InputError) as error:
                return str(error)
        if not record.sources or record.sources[-1].origin not in ("import", self.product):
            return None
        return next(filter(None, (step.why_stale(record) for step in self._burst(record).steps())), None)

    def _requested(self, name: str) -> Record:
        record = self.archive.lake.record(f"bursts/{name}")
        if not (self.keep_settings and record.requests):
            record.requests.pop(self.settings.method, None)
            record.requests[self.settings.method] = self.settings.only(*BurstSettings.model_fields)
        return record

    def _burst(self, record: Record) -> Burst:
        window = self._windows.get(identity(record.name), Window())
        return Burst(self.archive.lake, record, self.population_version, window)

    def _update_source(self, record: Record) -> None:
        if not record.sources or record.sources[-1].origin != "import":
            activate(record, self.archive.fetch(record.name, self.product))

    def _without_curve(self, record: Record, error: Exception) -> set[str]:
        if record.sources and record.sources[-1].origin != self.product:
            record.entries.clear()  # Flux scales never mix.
        record.holds_earlier_curve = RAW in record.entries
        is_normal = isinstance(error, NoResultError) and not record.holds_earlier_curve
        record.status = "skipped" if is_normal else "failed"
        record.reason = str(error) + "; the tables hold the last good version" * record.holds_earlier_curve
        return set() if is_normal else set(UPSTREAM)

    def _run_steps(self, record: Record) -> set[str]:
        wanted, failed = {up for asset in self.assets for up in with_upstream(asset, UPSTREAM)}, set()
        for step in self._burst(record).steps():
            if step.asset not in wanted:
                continue
            if any(name not in record.entries for name in step.after):
                record.entries.pop(step.name, None)
                failed.add(step.asset)
                continue
            try:
                step.run(self.archive.lake, record)
            except OSError:
                raise
            except Exception as error:
                failed.add(step.asset)
                record.status, record.reason = "failed", record.reason or f"{step.name}: {explain(error)}"
        batches = record.of_asset("symlog_batches").values()
        if not failed and batches and not any(entry.rows["symlog_batches"] for entry in batches):
            record.status, record.reason = "skipped", next(iter(batches)).notes["skipped"]
        return failed


def activate(record: Record, source: Source) -> None:
    """Make `source` the burst's active file, keeping the earlier ones."""
    record.sources = [*(old for old in record.sources if old.version != source.version), source]


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()
