"""`raw_light_curves`: a burst's measured points, from the archive or from a user's file."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from grb_assets.curves.light_curve import LightCurve
from grb_assets.errors import ArchiveError, GrbError, InputError, LostFileError, NoResultError
from grb_assets.files import digest, sha256
from grb_assets.lake.manifest import CurveFile, Record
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
class _Download:
    """The lake's copy of a burst's file."""

    remote: Remote
    file: CurveFile

    def curves(self) -> list[LightCurve]:
        """Every burst and band in the file."""
        return _parsed(self.remote, self.file.sha256, self.file.location, readers.ReadOptions(**self.file.options))

    def as_given(self, details: dict[str, str]) -> Given:
        """With the file's hash as its version."""
        trouble = "" if self.remote.is_intact(self.file.sha256) else "the lake's copy of its file is gone or damaged"
        return Given(self, self.file.sha256, details, trouble)


@lru_cache(maxsize=1)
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


def _fetch_from_archive(env: Environment, record: Record, settings: Settings) -> None:
    if record.is_imported:
        return
    product = env.lake.settings["product"]
    try:
        file, problems = download(env, record.name, product)
        record.activate(file)
        record.warnings = [f"{record.name} may have more data: {problem}" for problem in problems]
    except NoResultError as error:
        if record.sources and record.sources[-1].origin == product:
            raise ArchiveError(f"{error}; the tables hold the last good version") from error
        record.absence = {product: str(error)}


def _read_from_archive(env: Environment, record: Record, settings: Settings) -> Given | None:
    """The value is the download, or the reason that there is none."""
    if record.is_imported:
        return None
    product = env.lake.settings["product"]
    if record.sources and (file := record.sources[-1]).origin == product:
        return _Download(env.remote, file).as_given({"location": file.location, "product": product})
    if reason := record.absence.get(product):
        return Given(reason, reason, {"product": product})
    raise GrbError(f"the lake's product is now {product}" if record.sources or record.absence else "it is not fetched")


def _restore_import(env: Environment, record: Record, settings: Settings) -> None:
    """Copy an imported file again if the lake's copy is lost, and the original is unchanged."""
    if not record.is_imported or env.remote.is_intact((file := record.sources[-1]).sha256):
        return
    with suppress(InputError):
        if sha256(data := readers.load(Path(file.location))) == file.sha256:
            env.remote.keep(data)
            return
    raise InputError(f"the lake's copy of {file.location} is gone or damaged; import that file again")


def _read_import(env: Environment, record: Record, settings: Settings) -> Given | None:
    if not record.is_imported:
        return None
    file = record.sources[-1]
    reading = {"location": file.location, "member": file.member, **file.options}
    return _Download(env.remote, file).as_given({"reading": digest(reading)})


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
    found: _Download | str = inputs.source(IMPORTED_FILES if inputs.has(IMPORTED_FILES) else SWIFT_ARCHIVE)
    if isinstance(found, str):
        output.skip(found)
        return
    if (file := found.file).origin == "import":
        curves, source = [curve for curve in found.curves() if curve.name == file.member], Path(file.location).name
        if not curves:
            raise InputError(f"{file.location} no longer gives a curve for {file.member}; import it again")
    else:
        curves, source = [replace(curve, flux_scale=file.origin) for curve in found.curves()], file.location
    output.table("raw_light_curves", [curve_rows.from_curve(c) | {"grb": inputs.key, "source": source} for c in curves])
    dropped = [{"grb": inputs.key, "reason": why, "n_rows": n} for c in curves for why, n in c.dropped.items()]
    if dropped:
        output.table("dropped_rows", dropped)


def curves_by_band(inputs: Inputs) -> dict[str, LightCurve]:
    """One burst's stored curves."""
    return {
        band: curve_rows.to_curve(rows) for band, rows in curve_rows.by_value(inputs.table(RAW_LIGHT_CURVES)).items()
    }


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
    from grb_assets.plots.previews import preview

    return {"measured": preview(fullest(curves_by_band(inputs)), {})}


RAW_LIGHT_CURVES = Asset(
    name="raw_light_curves",
    group="archive",
    scope=BURSTS,
    # The catalogue only gives the target IDs by which the archive is asked.
    reads=(SWIFT_ARCHIVE, IMPORTED_FILES, Read(swift_catalogue.SWIFT_CATALOGUE, is_followed=False)),
    compute=_compute,
    side_tables=("dropped_rows",),
    shows=_shows,
    draws=_draws,
)
