"""`raw_light_curves`: a burst's measured points, from the archive or from a user's file."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from grb_assets.curves.light_curve import LightCurve
from grb_assets.errors import ArchiveError, GrbError, InputError, LostFileError, NoResultError, UnreachableError
from grb_assets.files import digest
from grb_assets.lake import parquet
from grb_assets.lake.manifest import CurveFile, Record
from grb_assets.lake.schema import Columns, to_columns
from grb_assets.lake.store import Lake
from grb_assets.pipeline.bursts import curve_rows, swift_catalogue
from grb_assets.pipeline.bursts.selection import BURSTS
from grb_assets.pipeline.engine.asset import Asset, Given, Read, Source
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.settings import Settings
from grb_assets.sources import readers, simulator
from grb_assets.sources.names import identity
from grb_assets.sources.remote import Remote
from grb_assets.sources.swift import curves as archive


@dataclass(frozen=True)
class Download:
    """The lake's copy of a burst's file."""

    remote: Remote
    file: CurveFile

    def curves(self) -> list[LightCurve]:
        """The burst's bands in the file."""
        file = self.file
        curves = _parsed(self.remote, file.sha256, file.location, readers.ReadOptions(**file.options))
        if file.origin != "import":
            return [replace(curve, flux_scale=file.origin) for curve in curves]
        if not (own := [curve for curve in curves if curve.name == file.member]):
            raise InputError(f"{file.location} no longer gives a curve for {file.member}; import it again")
        return own

    @property
    def source(self) -> str:
        """The file's name in the tables."""
        return Path(self.file.location).name if self.file.origin == "import" else self.file.location


def _given(env: Environment, files: list[CurveFile], version: str, details: dict[str, str]) -> Given:
    is_intact = all(env.remote.is_intact(file.sha256) for file in files)
    trouble = "" if is_intact else "the lake's copy of its file is gone or damaged"
    return Given([Download(env.remote, file) for file in files], version, details, trouble)


@lru_cache(maxsize=2)
def _parsed(remote: Remote, content_hash: str, location: str, options: readers.ReadOptions) -> list[LightCurve]:
    """Cached, since one imported table can hold many bursts."""
    if (data := remote.kept(content_hash)) is None:
        raise LostFileError(f"the lake's copy of {location} is gone or damaged")
    return readers.read_bytes(data, location, options)


def download(env: Environment, name: str, product: str) -> tuple[CurveFile, list[str]]:
    """The archive's current file for a burst, which is then in the download cache, and why any target failed."""
    if (row := swift_catalogue.listed(env.lake).get(identity(name))) is None:
        raise NoResultError(f"{name} is not in swift_catalogue")
    if product == "simulated":
        fetched = archive.Fetched(simulator.flux_qdp(int(name.removeprefix("SIMULATED"))), "simulated", [])
    else:
        fetched = archive.fetch_curve(env.remote, row["grb"], row["target_ids"], product)
    return CurveFile(env.remote.keep(fetched.data), product, fetched.location, {"quantity": "flux"}), fetched.problems


def _awaits_import(record: Record, product: str) -> bool:
    """A run that only has to add a user's band does not need the archive, and so works offline."""
    entry = record.entries.get("raw_light_curves")
    if not (record.added and entry) or "raw_light_curves" in record.failures:
        return False
    is_fetched = entry.inputs.get("swift_archive:product") == product
    return is_fetched and entry.inputs.get("imported_files:added") != _version_of_added(record)


def _version_of_added(record: Record) -> str:
    return digest([vars(file) for file in record.added], readers.VERSION)


def _fetch_from_archive(env: Environment, record: Record, settings: Settings) -> None:
    product = env.lake.settings["product"]
    if record.is_imported or _awaits_import(record, product):
        return
    try:
        file, problems = download(env, record.name, product)
        record.activate(file)
        record.warnings = [f"{record.name} may have more data: {problem}" for problem in problems]
    except UnreachableError as error:
        if not record.added:
            raise
        record.warnings = [f"only {record.name}'s imported bands are up to date: {error}"]
    except NoResultError as error:
        if record.sources and record.sources[-1].origin == product:
            raise ArchiveError(f"{error}; the tables hold the last good version") from error
        record.absence, record.warnings = {product: str(error)}, []


def _read_from_archive(env: Environment, record: Record, settings: Settings) -> Given | None:
    """The value is the download in a list, or the reason that there is none."""
    if record.is_imported:
        return None
    product = env.lake.settings["product"]
    if record.sources and (file := record.sources[-1]).origin == product:
        return _given(env, [file], file.sha256, {"location": file.location, "product": product})
    if reason := record.absence.get(product):
        return Given(reason, reason, {"product": product})
    raise GrbError(f"the lake's product is now {product}" if record.sources or record.absence else "it is not fetched")


def _restore_import(env: Environment, record: Record, settings: Settings) -> None:
    """Copy an imported file again if the lake's copy is lost, and the original is unchanged."""
    for file in record.imported_files:
        if not env.remote.is_intact(file.sha256):
            with suppress(InputError):
                env.remote.keep(readers.load(Path(file.location)))
            if not env.remote.is_intact(file.sha256):
                raise InputError(f"the lake's copy of {file.location} is gone or damaged; import that file again")


def _read_import(env: Environment, record: Record, settings: Settings) -> Given | None:
    """The value is the downloads."""
    if not (files := record.imported_files):
        return None
    details = {"added": _version_of_added(record)} if record.added else {}
    if not record.is_imported:
        return _given(env, files, "", details)
    reading = {"location": files[0].location, "member": files[0].member, **files[0].options}
    return _given(env, files, files[0].sha256, {"reading": digest(reading, readers.VERSION)} | details)


SWIFT_ARCHIVE = Source(
    "swift_archive",
    "Each burst's light curve at the UK Swift Science Data Centre.",
    _read_from_archive,
    _fetch_from_archive,
)
IMPORTED_FILES = Source(
    "imported_files", "Your own files, from `grb import` and the inbox.", _read_import, _restore_import
)


def _compute(inputs: Inputs, output: Output) -> None:
    of_archive: list[Download] | str = inputs.source(SWIFT_ARCHIVE) if inputs.has(SWIFT_ARCHIVE) else []
    downloads: list[Download] = inputs.source(IMPORTED_FILES) if inputs.has(IMPORTED_FILES) else []
    if not isinstance(of_archive, str):
        downloads = of_archive + downloads
    elif not downloads:
        output.skip(of_archive)
        return
    by_band = {curve.band: (curve, each.source) for each in downloads for curve in each.curves()}
    rows = [curve_rows.from_curve(curve) | {"grb": inputs.key, "source": source} for curve, source in by_band.values()]
    output.table("raw_light_curves", rows)
    curves = [curve for curve, _ in by_band.values()]
    dropped = [{"grb": inputs.key, "reason": why, "n_rows": n} for c in curves for why, n in c.dropped.items()]
    if dropped:
        output.table("dropped_rows", dropped)


def curves_by_band(inputs: Inputs) -> dict[str, LightCurve]:
    """One burst's stored curves."""
    return _by_band(inputs.table(RAW_LIGHT_CURVES))


def stored_curves(lake: Lake, record: Record) -> dict[str, LightCurve]:
    """The same, outside a step."""
    entry = record.entries.get(RAW_LIGHT_CURVES.name)
    if not entry or not (file_name := entry.files.get(RAW_LIGHT_CURVES.name)):
        return {}
    return _by_band(to_columns(parquet.from_bytes(lake.get(record.owner, file_name))))


def _by_band(table: Columns) -> dict[str, LightCurve]:
    return {band: curve_rows.to_curve(rows) for band, rows in curve_rows.by_value(table).items()}


def fullest(curves: dict[str, LightCurve]) -> LightCurve:
    """The band that stands for a burst in the UI."""
    return max(curves.values(), key=lambda curve: len(curve.time_s))


def curves_of_all(inputs: Inputs) -> list[LightCurve]:
    """Every band of every burst, in order of name, for an asset of the whole lake."""
    by_curve = curve_rows.runs_of(inputs.table(RAW_LIGHT_CURVES), ("grb", "band"))
    return [curve_rows.to_curve(by_curve[key]) for key in sorted(by_curve)]


def _shows(inputs: Inputs) -> dict[str, Any]:
    curves = curves_by_band(inputs)
    curve = fullest(curves)
    return {
        "bands": ", ".join(curves),
        "detections": sum(int(len(each.flux) - each.is_upper_limit.sum()) for each in curves.values()),
        "upper limits": sum(int(each.is_upper_limit.sum()) for each in curves.values()),
        "times (s)": f"{curve.time_s[0]:.4g} to {curve.time_s[-1]:.4g}",
        "flux scale": curve.flux_scale,
    }


def _draws(inputs: Inputs) -> dict[str, bytes]:
    from grb_assets.plots.light_curves import chart
    from grb_assets.plots.previews import preview

    return {"measured": preview(chart(fullest(curves_by_band(inputs)), {}))}


RAW_LIGHT_CURVES = Asset(
    name="raw_light_curves",
    group="archive",
    scope=BURSTS,
    # The catalogue only gives the target IDs by which the archive is asked.
    reads=(SWIFT_ARCHIVE, IMPORTED_FILES, Read(swift_catalogue.SWIFT_CATALOGUE, is_followed=False)),
    compute=_compute,
    shows=_shows,
    draws=_draws,
)
