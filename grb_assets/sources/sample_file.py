"""A user's table of plateaus. What it does not say is asked for, never guessed."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.cosmology.sample import PlateauSample
from grb_assets.curves.light_curve import CGS_FLUX
from grb_assets.errors import InputError
from grb_assets.sources import platinum
from grb_assets.sources.names import identity, lake_keys
from grb_assets.sources.readers import units
from grb_assets.sources.user_tables import UserTable, parse_table, squashed

MAX_BURSTS = 3000
_SPELLINGS = {
    "grb": "grb name grbname burst",
    "z": "z redshift",
    "log_t_rest": "logtrest logtarest",
    "log_t_obs": "logtobs logtaobs",
    "log_t": "logt logta logtx",
    "log_fx": "logfx logfa",
    "log_fpeak": "logfpeak",
    "log_k_plateau": "logkplateau",
    "log_k_prompt": "logkprompt",
    "photon_index_plateau": "photonindexplateau",
    "photon_index_prompt": "photonindexprompt",
}
_KEYS = {spelling: key for key, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_ERROR = re.compile(r"(?:err(?:or)?|sig(?:ma)?|unc|delta|e|d)(.+)|(.+?)(?:err(?:or)?s?|sig(?:ma)?|unc(?:ertainty)?|sd)")
_COVARIANCE = re.compile(r"cov(ariance)?((log)?t[ax]?(rest|obs)?(log)?f[ax]|(log)?f[ax](log)?t[ax]?(rest|obs)?)")
_READ = {*_SPELLINGS, *(f"{key}_err" for key in _SPELLINGS), "cov_t_fx", "sample"}
_QUANTITIES = "|".join(spelling for spelling in _KEYS if spelling.startswith(("log", "photon")))
_TELLING = re.compile(rf"cov|corr(?!ect)|rho|unit|({_QUANTITIES})\w*(err|sig|unc|m(in|ax)|lo|hi|up|pos|neg)")
"""Names of other columns that may hold an error, a covariance or a unit of those that are read."""
_LOG_CGS_FLUX = (-20, -1)


class SampleFile(NamedTuple):
    """What a file holds."""

    sample: PlateauSample
    ignored: list[str]
    """The columns that play no part."""
    labels: list[str]
    """Each row's `sample`, if the file has that column, as an export does."""


def parse(data: bytes, filename: str) -> SampleFile:
    """The sample in a file's bytes: in the columns of `plateau_sample`, or in those of the Platinum table."""
    try:
        table = parse_table(data, ("z", "redshift", "grb", "log10ta"))
        if len(table.lines) > MAX_BURSTS:
            raise InputError(f"{len(table.lines):,} bursts are past the limit of {MAX_BURSTS:,}")
        if not table.lines:
            raise InputError("the table has no rows")
        if table.places.keys() >= platinum.COLUMNS:
            sample, read = platinum.from_table(table), platinum.COLUMNS
        else:
            table = table.keyed(_key)
            sample, read = _sample(table), _READ
        labels = table.text("sample") if "sample" in read & table.places.keys() else []
        if len(set(labels)) < 2:
            refuse_repeats(sample)
    except InputError as error:
        raise InputError(f"{filename}: {error}") from error
    return SampleFile(sample, [table.name(key) for key in table.places if key not in read], labels)


def refuse_repeats(sample: PlateauSample, advice: str = "") -> None:
    """No burst may count twice."""
    if repeated := [name for name, count in Counter(map(identity, sample.grb.tolist())).items() if count > 1]:
        raise InputError(f"{repeated[0]} stands twice{advice}")


def _key(name: str) -> str:
    """The column's name in the docs, for any of its spellings; else the squashed name."""
    name = squashed(re.sub(r"(?i)log_?(10)?\s*\((\w+)\)", r"log\2", name)).replace("log10", "log")
    if _COVARIANCE.fullmatch(name):
        return "cov_t_fx"
    if name in _KEYS:
        return _KEYS[name]
    for error in filter(None, [_ERROR.fullmatch(name)]):
        if of := _KEYS.get(error[1] or error[2]):
            return "log_t_err" if of.startswith("log_t") else f"{of}_err"
    return name


def _require_columns(table: UserTable) -> None:
    wanted = ["z", "log_fx", "log_fpeak", "log_t_err", "log_fx_err", "log_fpeak_err", "grb", "log_t_rest or log_t_obs"]
    wanted += [f"log_k_{part} or photon_index_{part}" for part in ("plateau", "prompt")]
    missing = [choices for choices in wanted if table.places.keys().isdisjoint(choices.split(" or "))]
    problems = []
    if "log_t_rest or log_t_obs" in missing and (
        unclear := next((k for k in ("log_t", "logtabest") if k in table.places), "")
    ):
        problems.append(f"the time frame of {table.name(unclear)} is ambiguous: rename it log_t_obs or log_t_rest")
        missing.remove("log_t_rest or log_t_obs")
    problems += [f"missing columns: {', '.join(missing)}"] if missing else []
    if problems:
        raise InputError("; ".join(problems))
    if telling := [table.name(key) for key in table.places if key not in _READ and _TELLING.search(key)]:
        raise InputError(
            f"the column {telling[0]} may hold an error, a covariance or a unit, and is not understood; give it one "
            "of the names NAME_err or cov_t_fx, or take it out"
        )


def _checked(
    table: UserTable, key: str, low: float = -np.inf, high: float = np.inf, shift: Floats | float = 0
) -> Floats:
    """A column, or zeros if the table lacks it."""
    if key not in table.places:
        return np.zeros(len(table.lines))
    values = table.numbers(key) + shift
    if (bad := np.flatnonzero(~((values >= low) & (values <= high) & np.isfinite(values)))).size:
        expected = f"a number from {low:g} to {high:g}" if np.isfinite(low) else "a number"
        raise InputError(f"line {table.lines[bad[0]]}: expected {expected} in {key}, got {values[bad[0]]:g}")
    return values


def _logarithm(table: UserTable, key: str, target: str, low: float, high: float) -> Floats:
    """A column of logarithms, in the unit `target`."""
    spelled = units.without_log(table.unit(key))[0] or table.in_comments("time_unit" if target == "s" else "value_unit")
    if (factor := units.convert(units.without_log(spelled)[0] or target, target)) is None:
        raise InputError(f"expected {table.name(key)} in a unit like {target}, got {spelled!r}")
    return _checked(table, key, low, high, np.log10(factor))


def _error(table: UserTable, key: str) -> Floats:
    """At 1 sigma."""
    spelled = table.unit(key) or (table.in_comments("error_unit") if key in table.places else "")
    if units.relative_error(spelled):
        raise InputError(f"expected {table.name(key)} in dex; if it is, head it NAME [dex]")
    return _checked(table, key, 0, 10) / (units.sigmas(spelled) or 1)


def _k_correction(table: UserTable, part: str, log_one_plus_z: Floats) -> tuple[Floats, Floats]:
    """log K and its error."""
    given, of_index = f"log_k_{part}", f"photon_index_{part}"
    index_err = _error(table, f"{of_index}_err") * log_one_plus_z
    log_k_err = _error(table, f"{given}_err") if f"{given}_err" in table.places else index_err
    if given in table.places:
        return _checked(table, given, -5, 5), log_k_err
    if np.median(table.numbers(of_index)) <= 0:
        raise InputError(
            f"{of_index} is mostly negative, as in the BAT catalogue, where N(E) = E^index; "
            "change its sign, since N(E) = E^-index here"
        )
    return (_checked(table, of_index, -2, 10) - 2) * log_one_plus_z, log_k_err


def _sample(table: UserTable) -> PlateauSample:
    _require_columns(table)
    z = _checked(table, "z", 1e-4, 30)
    log_one_plus_z = np.log10(1 + z)
    frames = {"log_t_rest": np.zeros(len(z)), "log_t_obs": log_one_plus_z}
    times = [_logarithm(table, key, "s", -3, 9) - shift for key, shift in frames.items() if key in table.places]
    if np.ptp(times, axis=0).max(initial=0) > 0.011:
        raise InputError("log_t_rest is not log_t_obs - log(1 + z); keep one of them")
    if np.median(times[0]) < 1:
        raise InputError(
            "the plateaus end within 10 s, so their times may be in days or ks; add the unit as NAME [UNIT]"
        )
    log_t_err, log_fx_err = _error(table, "log_t_err"), _error(table, "log_fx_err")
    if np.any(abs(covariance := _checked(table, "cov_t_fx")) > log_t_err * log_fx_err * 1.001):
        raise InputError("cov_t_fx exceeds log_t_err times log_fx_err")
    log_k_plateau, log_k_plateau_err = _k_correction(table, "plateau", log_one_plus_z)
    log_k_prompt, log_k_prompt_err = _k_correction(table, "prompt", log_one_plus_z)
    if "" in (names := lake_keys(table.text("grb"))):
        raise InputError(f"line {table.lines[names.index('')]}: the burst has no name")
    return PlateauSample(
        grb=np.array(names),
        z=z,
        log_t_rest=times[0],
        log_t_err=log_t_err,
        log_fx=_logarithm(table, "log_fx", CGS_FLUX, *_LOG_CGS_FLUX),
        log_fx_err=log_fx_err,
        cov_t_fx=covariance,
        log_k_plateau=log_k_plateau,
        log_k_plateau_err=log_k_plateau_err,
        log_fpeak=_logarithm(table, "log_fpeak", CGS_FLUX, *_LOG_CGS_FLUX),
        log_fpeak_err=_error(table, "log_fpeak_err"),
        log_k_prompt=log_k_prompt,
        log_k_prompt_err=log_k_prompt_err,
    )
