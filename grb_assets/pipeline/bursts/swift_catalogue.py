"""`swift_catalogue`: the archive's list of bursts with what is known of each, or else the simulated ones."""

import json
import time
from functools import lru_cache, partial
from typing import Any

from grb_assets.errors import GrbError, LostFileError
from grb_assets.lake import parquet
from grb_assets.lake.manifest import Record
from grb_assets.lake.store import Lake
from grb_assets.pipeline.engine.asset import Asset, Given, Source
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.engine.scope import Scope
from grb_assets.pipeline.settings import Settings
from grb_assets.sources import simulator
from grb_assets.sources.names import identity
from grb_assets.sources.remote import Remote
from grb_assets.sources.swift import catalogue, curves, tables

Row = dict[str, Any]
CATALOGUE = Scope(name="catalogue", folder="shared/swift_catalogue", op="bursts")
_TABLES_LAST_S = 6 * 3600
"""How long the live catalogues' tables are trusted, once all have answered. The list of bursts is always asked for."""
_SPECTRA = (
    "z", "z_err", "z_source", "xrt_photon_index", "xrt_photon_index_err", "log_fpeak", "log_fpeak_err",
    "bat_photon_index", "bat_photon_index_err", "bat_epeak_kev",
)  # fmt: skip


def _fetch(env: Environment, record: Record, settings: Settings) -> None:
    if env.lake.settings["product"] == "simulated":
        return
    curves.fetch_list(env.remote)
    answered = env.remote.folder / "tables-asked"
    if not env.mirror and answered.exists() and time.time() - answered.stat().st_mtime < _TABLES_LAST_S:
        return
    answered.unlink(missing_ok=True)
    record.warnings = [f"swift_catalogue is incomplete: {problem}" for problem in tables.fetch(env.remote)]
    if not (env.mirror or record.warnings):
        answered.touch()


def _read(env: Environment, record: Record, settings: Settings) -> Given:
    """The value is a function that gives the catalogue's rows."""
    if (of_lake := env.lake.settings)["product"] == "simulated":
        count = of_lake.get("simulated_bursts", 0)
        return Given(partial(_simulated_rows, count), "", {"simulated": str(count)})
    locations = {"list": curves.GRB_LIST} | {name: table.location for name, table in tables.TABLES.items()}
    hashes = {name: found for name, location in locations.items() if (found := env.remote.last_good_hash(location))}
    if "list" not in hashes:
        raise GrbError("the archive's list has not been fetched")
    return Given(partial(_downloaded_rows, env.remote, hashes), "", hashes)


def _simulated_rows(count: int) -> list[Row]:
    return [simulator.burst(number).catalogue_row() for number in range(count)]


def _downloaded_rows(remote: Remote, hashes: dict[str, str]) -> list[Row]:
    files = {name: data for name, content_hash in hashes.items() if (data := remote.kept(content_hash)) is not None}
    if lost := hashes.keys() - files.keys():
        (remote.folder / "tables-asked").unlink(missing_ok=True)
        raise LostFileError(f"the download of the table {min(lost)!r} is damaged; run again to fetch it")
    return catalogue.build(files)


SWIFT_TABLES = Source(
    "swift_tables", "The archive's list, the XRT live catalogue, the Swift GRB table and BAT's tables.", _read, _fetch
)


def _compute(inputs: Inputs, output: Output) -> None:
    output.table("swift_catalogue", rows := inputs.source(SWIFT_TABLES)())
    known = {identity(row["grb"]): {k: row[k] for k in _SPECTRA if row.get(k) is not None} for row in rows}
    output.entry.files["spectra"] = output.file("spectra.json", json.dumps(known).encode())


def _shows(inputs: Inputs) -> dict[str, Any]:
    bursts = inputs.rows(SWIFT_CATALOGUE)
    return {
        "with a redshift": sum(burst["z"] is not None for burst in bursts),
        "with a peak flux": sum(burst["log_fpeak"] is not None for burst in bursts),
        "with a conflict": sum(burst["conflicts"] is not None for burst in bursts),
        "last listed": bursts[-1]["grb"] if bursts else "none",
    }


SWIFT_CATALOGUE = Asset(
    name="swift_catalogue",
    group="archive",
    version="3",
    scope=CATALOGUE,
    reads=(SWIFT_TABLES,),
    compute=_compute,
    shows=_shows,
)


def listed(lake: Lake) -> dict[str, Row]:
    """The stored catalogue's rows, by the identity of their burst. It is empty if there is none."""
    entry = lake.record(CATALOGUE.folder).entries.get("swift_catalogue")
    try:
        return _rows(lake, entry.files["swift_catalogue"]) if entry else {}
    except LostFileError:
        return {}


def spectra(lake: Lake) -> dict[str, Row]:
    """Each burst's redshift and spectra, by its identity. They are JSON, so that `grb status` needs no Arrow."""
    entry = lake.record(CATALOGUE.folder).entries.get("swift_catalogue")
    try:
        return _spectra(lake, entry.files["spectra"]) if entry and "spectra" in entry.files else {}
    except LostFileError:
        return {}


@lru_cache(maxsize=2)
def _spectra(lake: Lake, file_name: str) -> dict[str, Row]:
    return json.loads(lake.get(CATALOGUE.folder, file_name))


@lru_cache(maxsize=2)
def _rows(lake: Lake, file_name: str) -> dict[str, Row]:
    return {identity(row["grb"]): row for row in parquet.from_bytes(lake.get(CATALOGUE.folder, file_name)).to_pylist()}
