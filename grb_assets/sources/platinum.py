"""The Platinum sample (Dainotti et al. 2020), used as published."""

import csv
import io

import numpy as np

from grb_assets.arrays import LN10, Floats
from grb_assets.cosmology.sample import PlateauSample
from grb_assets.errors import ArchiveError, InputError
from grb_assets.files import sha256
from grb_assets.sources.names import lake_key
from grb_assets.sources.remote import Remote

LOCATION = (
    "raw.githubusercontent.com/AshleyChraya/GRBcosmology/44711a03c529fd886a4154dea6e2569f2cdfc7b0/"
    "tables_and_data/platinum50.txt"
)
SHA256 = "b8f84b608dce6a05d5b37283883a461a660523288f879be2fd3e7376ea3d13c1"


def fetch(remote: Remote) -> bytes:
    """The pinned table, downloaded once."""
    data = remote.last_good(LOCATION) or remote.get(LOCATION, _check)
    if data is None:
        raise ArchiveError(f"{LOCATION} is missing; --mirror takes a copy of the remote files laid out as host/path")
    return data


def parse(data: bytes) -> PlateauSample:
    """The sample, in order of name."""
    rows = sorted(csv.DictReader(io.StringIO(data.decode()), delimiter="\t"), key=lambda row: lake_key(row["GRBID"]))

    def column(name: str) -> Floats:
        return np.array([row[name] for row in rows], float)

    def error_dex(value: str, error: str) -> Floats:
        return column(error) / column(value) / LN10

    z = column("z")
    return PlateauSample(
        grb=np.array([lake_key(row["GRBID"]) for row in rows]),
        z=z,
        log_t_rest=column("logTa_best") - np.log10(1 + z),  # The table's Ta is in the observer's frame.
        log_t_err=(column("logTa_max") - column("logTa_min")) / 2,
        log_fx=column("logFa"),
        log_fx_err=(column("logFa_max") - column("logFa_min")) / 2,
        cov_t_fx=np.zeros(len(z)),
        log_k_plateau=np.log10(column("kplateau")),
        log_k_plateau_err=error_dex("kplateau", "dk"),
        log_fpeak=np.log10(column("EnergyFlux")),
        log_fpeak_err=error_dex("EnergyFlux", "EnergyFluxerr"),
        log_k_prompt=np.log10(column("Kprompt")),
        log_k_prompt_err=error_dex("Kprompt", "KPrompterror"),
    )


def _check(data: bytes) -> None:
    if sha256(data) != SHA256:
        raise InputError(f"expected the sha256 {SHA256}")
