"""A lake's source of bursts: the Swift archive, or the simulator for the embedded sample."""

import time
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from grb_assets.errors import NoResultError
from grb_assets.files import sha256
from grb_assets.lake.manifest import Record, Source
from grb_assets.lake.store import Lake
from grb_assets.pipeline.steps import Output, Step, ensure
from grb_assets.sources import simulator
from grb_assets.sources.names import identity
from grb_assets.sources.remote import Remote
from grb_assets.sources.swift import catalogue, curves

CATALOGUE = "shared/swift_catalogue"
CATALOGUE_VERSION = "1"
_TABLES_LAST_S = 6 * 3600
"""How long the live catalogues' tables are trusted. The list of bursts is always asked for."""


@dataclass(frozen=True)
class Archive:
    """A lake, and where it fetches from."""

    lake: Lake
    mirror: str | None = None

    @property
    def remote(self) -> Remote:
        """The lake's download cache."""
        return Remote(self.lake.root / "downloads", self.mirror)

    def update_catalogue(self) -> Record:
        """Make `swift_catalogue` current."""
        settings = self.lake.settings
        files, problems = ({}, []) if settings["product"] == "simulated" else self._catalogue_files()
        simulated = settings.get("simulated_bursts", 0) if settings["product"] == "simulated" else 0

        def compute(out: Output) -> None:
            rows = catalogue.build(files) if files else [simulator.burst(k).catalogue_row() for k in range(simulated)]
            out.table("swift_catalogue", rows)
            out.notes["problems"] = "; ".join(problems)

        hashes = {f"file:{name}": sha256(data) for name, data in files.items()}
        step = Step("swift_catalogue", CATALOGUE_VERSION, compute, settings={"simulated": simulated}, outside=hashes)
        return ensure(self.lake, CATALOGUE, [step])

    def _catalogue_files(self) -> tuple[dict[str, bytes], list[str]]:
        asked = self.remote.folder / "tables-asked"
        if not self.mirror and asked.exists() and time.time() - asked.stat().st_mtime < _TABLES_LAST_S:
            kept = {name: self.remote.last_good(location) for name, location in catalogue.LOCATIONS.items()}
            return {"list": curves.fetch_list(self.remote)} | {name: data for name, data in kept.items() if data}, []
        found = catalogue.fetch(self.remote)
        if not self.mirror:
            asked.touch()
        return found

    def catalogue(self) -> dict[str, dict[str, Any]]:
        """The stored catalogue's rows by name; empty if there is none."""
        entry = self.lake.record(CATALOGUE).entries.get("swift_catalogue")
        return _rows(self.lake, entry.data_version)[0] if entry else {}

    def entry(self, name: str) -> dict[str, Any] | None:
        """A burst's row of the stored catalogue, however its name is spelled."""
        entry = self.lake.record(CATALOGUE).entries.get("swift_catalogue")
        return _rows(self.lake, entry.data_version)[1].get(identity(name)) if entry else None

    def fetch(self, name: str, product: str) -> Source:
        """The current version of a burst's file, which is then in the download cache."""
        if (row := self.entry(name)) is None:
            raise NoResultError(f"{name} is not in swift_catalogue")
        if product == "simulated":
            data, location = simulator.flux_qdp(int(name.removeprefix("SIMULATED"))), "simulated"
        else:
            data, location = curves.fetch_curve(self.remote, row["grb"], row["target_ids"], product)
        return Source(self.remote.keep(data), product, location, {"quantity": "flux"})


@lru_cache(maxsize=2)
def _rows(lake: Lake, version: str) -> tuple[dict[str, dict[str, Any]], dict[str, dict[str, Any]]]:
    """Rows by name and by identity. `version` only keys the cache."""
    with lake.lock(CATALOGUE):
        columns = lake.table(lake.record(CATALOGUE), "swift_catalogue")
    rows: list[dict[str, Any]] = [
        {
            name: value if name == "target_ids" or value == value else None
            for name, value in zip(columns, row, strict=True)
        }
        for row in zip(*(column.tolist() for column in columns.values()), strict=True)
    ]
    return {row["grb"]: row for row in rows}, {identity(row["grb"]): row for row in rows}
