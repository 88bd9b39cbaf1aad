"""A user's table of plateaus. What it does not say is asked for, never guessed."""

from collections import Counter

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.cosmology.sample import PlateauSample
from grb_assets.errors import InputError
from grb_assets.files import sha256
from grb_assets.sources import platinum
from grb_assets.sources.names import identity, lake_key
from grb_assets.sources.user_tables import UserTable, parse_table

MAX_BURSTS = 3000
_REST, _OBSERVED = ("log_t_rest", "log_ta_rest"), ("log_t_obs", "log_ta_obs")
_NO_FRAME = ("log_t", "log_ta", "log_tx", "log10Ta", "logTa_best")
_ERRORS = {"log_t_err": ("log_ta_err",), "log_fx_err": ("log_fa_err",), "log_fpeak_err": ()}
_REQUIRED = {"z": ("redshift",), "log_fx": ("log_fa",), "log_fpeak": (), **_ERRORS}
_LOG_CGS_FLUX = (-20, -1)


def parse(data: bytes, filename: str) -> PlateauSample:
    """The sample in a file's bytes, in the columns of `plateau_sample`."""
    if sha256(data) == platinum.SHA256:
        return platinum.parse(data)
    try:
        return _sample(parse_table(data, ("z", "redshift", "grb", "log10ta")))
    except InputError as error:
        raise InputError(f"{filename}: {error}") from error


def _sample(table: UserTable) -> PlateauSample:
    if len(table.lines) > MAX_BURSTS:
        raise InputError(f"{len(table.lines):,} bursts are past the limit of {MAX_BURSTS:,}")
    wanted = {**_REQUIRED, "grb": ("name",), "log_t_rest or log_t_obs": (*_REST, *_OBSERVED)}
    wanted |= {
        f"log_k_{part} or photon_index_{part}": (f"log_k_{part}", f"photon_index_{part}")
        for part in ("plateau", "prompt")
    }
    found = {name: table.find(name, *others) for name, others in wanted.items()}
    problems = []
    if not found["log_t_rest or log_t_obs"] and (unclear := table.find(*_NO_FRAME)):
        problems.append(f"the time frame of {unclear} is ambiguous: rename it log_t_obs or log_t_rest")
        del found["log_t_rest or log_t_obs"]
    if missing := [name for name, column in found.items() if not column]:
        problems.append(f"missing columns: {', '.join(missing)}")
    if problems:
        raise InputError("; ".join(problems))

    def column(name: str, low: float = -np.inf, high: float = np.inf) -> Floats:
        values = table.numbers(found.get(name) or name) if table.find(found.get(name) or name) else 0 * z
        if (bad := np.flatnonzero(~((values >= low) & (values <= high) & np.isfinite(values)))).size:
            expected = f"a number from {low:g} to {high:g}" if np.isfinite(low) else "a number"
            raise InputError(f"line {table.lines[bad[0]]}: expected {expected} in {name}, got {values[bad[0]]:g}")
        return values

    z = column("z", 1e-4, 30)
    shift = np.log10(1 + z)
    times = [column(name, -3, 9) for name in _REST if table.find(name)]
    times += [column(name, -3, 9) - shift for name in _OBSERVED if table.find(name)]
    if np.ptp(times, axis=0).max(initial=0) > 0.011:
        raise InputError("log_t_rest is not log_t_obs - log(1 + z); keep one of them")

    def k_correction(part: str) -> tuple[Floats, Floats]:
        if table.find(f"log_k_{part}"):
            return column(f"log_k_{part}", -5, 5), column(f"log_k_{part}_err", 0, 10)
        return (column(f"photon_index_{part}", -2, 10) - 2) * shift, column(f"photon_index_{part}_err", 0, 10) * shift

    names = [lake_key(name) for name in table.text(str(found["grb"]))]
    if repeated := [name for name, count in Counter(map(identity, names)).items() if count > 1]:
        raise InputError(f"{repeated[0]} stands twice")
    t_err, fx_err, peak_err = (column(name, 0, 10) for name in _ERRORS)
    if np.any(abs(covariance := column("cov_t_fx")) > t_err * fx_err * 1.001):
        raise InputError("cov_t_fx exceeds log_t_err times log_fx_err")
    log_k_plateau, log_k_plateau_err = k_correction("plateau")
    log_k_prompt, log_k_prompt_err = k_correction("prompt")
    return PlateauSample(
        grb=np.array(names),
        z=z,
        log_t_rest=times[0],
        log_t_err=t_err,
        log_fx=column("log_fx", *_LOG_CGS_FLUX),
        log_fx_err=fx_err,
        cov_t_fx=covariance,
        log_k_plateau=log_k_plateau,
        log_k_plateau_err=log_k_plateau_err,
        log_fpeak=column("log_fpeak", *_LOG_CGS_FLUX),
        log_fpeak_err=peak_err,
        log_k_prompt=log_k_prompt,
        log_k_prompt_err=log_k_prompt_err,
    )
