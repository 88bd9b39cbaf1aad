"""The Platinum sample (Dainotti et al. 2020), used as published."""

import numpy as np

from grb_assets.arrays import LN10, Floats
from grb_assets.cosmology.sample import PlateauSample
from grb_assets.errors import ArchiveError, InputError
from grb_assets.files import sha256
from grb_assets.sources.names import lake_keys
from grb_assets.sources.remote import Remote
from grb_assets.sources.user_tables import UserTable, parse_table, squashed

LOCATION = (
    "raw.githubusercontent.com/AshleyChraya/GRBcosmology/44711a03c529fd886a4154dea6e2569f2cdfc7b0/"
    "tables_and_data/platinum50.txt"
)
SHA256 = "b8f84b608dce6a05d5b37283883a461a660523288f879be2fd3e7376ea3d13c1"
_NAMES = (
    "GRBID z logTa_best logTa_min logTa_max logFa logFa_min logFa_max kplateau dk "
    "EnergyFlux EnergyFluxerr Kprompt KPrompterror"
)
COLUMNS = set(map(squashed, _NAMES.split()))
"""Those that are read, by their keys in a user's table."""


def fetch(remote: Remote) -> bytes:
    """The pinned table, downloaded once."""
    data = remote.last_good(LOCATION) or remote.get(LOCATION, _check)
    if data is None:
        raise ArchiveError(f"{LOCATION} is missing; --mirror takes a copy of the remote files laid out as host/path")
    return data


def parse(data: bytes) -> PlateauSample:
    """The pinned table's sample."""
    return from_table(parse_table(data, ("grbid",)))


def from_table(table: UserTable) -> PlateauSample:
    """The sample in a table of the published layout, in order of name."""
    names = np.array(lake_keys(table.text("grbid")))
    order = np.argsort(names, kind="stable")

    def column(name: str, *, is_positive: bool = False) -> Floats:
        values = table.numbers(key := squashed(name))
        if (bad := np.flatnonzero(~np.isfinite(values) | ((values <= 0) & is_positive))).size:
            expected = "a positive number" if is_positive else "a number"
            raise InputError(f"line {table.lines[bad[0]]}: expected {expected} in {table.name(key)}")
        return values[order]

    def logarithm(value: str, error: str) -> tuple[Floats, Floats]:
        linear = column(value, is_positive=True)
        return np.log10(linear), column(error) / linear / LN10

    z = column("z", is_positive=True)
    log_k_plateau, log_k_plateau_err = logarithm("kplateau", "dk")
    log_fpeak, log_fpeak_err = logarithm("EnergyFlux", "EnergyFluxerr")
    log_k_prompt, log_k_prompt_err = logarithm("Kprompt", "KPrompterror")
    return PlateauSample(
        grb=names[order],
        z=z,
        log_t_rest=column("logTa_best") - np.log10(1 + z),  # The table's Ta is in the observer's frame.
        log_t_err=(column("logTa_max") - column("logTa_min")) / 2,
        log_fx=column("logFa"),
        log_fx_err=(column("logFa_max") - column("logFa_min")) / 2,
        cov_t_fx=np.zeros(len(z)),
        log_k_plateau=log_k_plateau,
        log_k_plateau_err=log_k_plateau_err,
        log_fpeak=log_fpeak,
        log_fpeak_err=log_fpeak_err,
        log_k_prompt=log_k_prompt,
        log_k_prompt_err=log_k_prompt_err,
    )


def _check(data: bytes) -> None:
    if sha256(data) != SHA256:
        raise InputError(f"expected the sha256 {SHA256}")
