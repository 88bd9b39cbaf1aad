"""One curve, written in random units, names, orders, flags and layouts, comes back the same or is refused."""

import gzip
import io

import numpy as np
import openpyxl

from grb_assets.errors import InputError
from grb_assets.sources.readers import read_bytes

TIME_UNITS = {"s": 1, "sec": 1, "ks": 1e3, "min": 60, "h": 3600, "hours": 3600, "d": 86400, "days": 86400, "Ms": 1e6}
FLUX_UNITS = {"erg/cm2/s": 1, "erg cm^-2 s^-1": 1, "1e-12 erg/s/cm2": 1e-12, "10^-11 erg cm-2 s-1": 1e-11, "W/m2": 1e3}
TIMES = ["time", "Time", "t", "T-T0", "time since trigger", "t_obs", "TIME", "Times", "t_mid"]
FLUXES = ["flux", "Flux", "F_X", "FLUX", "unabsorbed flux", "Fluxes"]
ERRORS = ["flux_err", "Flux error", "e_flux", "dflux", "sigma_flux", "FluxErrs", "flux uncertainty"]
FLAGS = [("limit", 0, 1), ("is_ul", "False", "True"), ("detected", "yes", "no"), ("note", "fine", "upper limit")]
OTHERS = {"exposure": 300, "NH": 1e21, "telescope": "Swift", "snr": 5.5, "photon_index": 2.1}


def pick(rng, choices):
    return list(choices)[rng.integers(len(choices))]


def state_unit(rng, role, name, unit, table):
    """Put a unit in one of the places where people put one, and give the column's name."""
    place = rng.integers(5)
    if place == 0:
        table["comments"].append(pick(rng, ["{} in {}", "{} ({})", "The {} is given in {}."]).format(role, unit))
    elif place == 1:
        table["columns"][f"{role}_unit"] = [unit] * table["rows"]
    else:
        name = pick(rng, ["{} [{}]", "{} ({})", "{}({})"]).format(name, unit)
    return name


def describe(rng, time_s, flux, error, is_limit):
    """Comments, and cells by column, for the curve."""
    table = {"comments": [], "columns": {}, "rows": len(flux)}
    columns = table["columns"]
    time_unit, flux_unit = pick(rng, TIME_UNITS), pick(rng, FLUX_UNITS)
    times = time_s / TIME_UNITS[time_unit]
    if rng.random() < 0.05:
        columns[pick(rng, ["time", "MJD"])] = 60_000 + time_s / 86400
    elif rng.random() < 0.1 and time_unit != "min":
        columns[pick(rng, TIMES)] = times  # Its unit is nowhere.
    else:
        columns[state_unit(rng, "time", pick(rng, TIMES), time_unit, table)] = times

    values, errors, error_name = list(flux / FLUX_UNITS[flux_unit]), error / FLUX_UNITS[flux_unit], pick(rng, ERRORS)
    if (scale := rng.integers(6)) == 0:
        errors, error_name = 100 * error / flux, error_name + pick(rng, [" (%)", " [percent]", "_pct"])
    elif scale == 1:
        errors, error_name = error / flux, pick(rng, ["rel_flux_err", "fractional flux error"])
    elif scale == 2:
        errors, error_name = error / flux / np.log(10), "log_flux_err"
    errors = list(errors)
    if (marking := rng.integers(4)) == 0:
        name, no, yes = pick(rng, FLAGS)
        columns[name] = [yes if each else no for each in is_limit]
    for row in np.flatnonzero(is_limit):
        if marking == 1:
            values[row], errors[row] = f"<{values[row]:.9g}", "-"
        elif marking > 1:
            errors[row] = pick(rng, [0, "inf"])
    columns[state_unit(rng, "flux", pick(rng, FLUXES), flux_unit, table)] = values
    columns[error_name] = errors
    columns |= {name: [value] * len(flux) for name, value in OTHERS.items() if rng.random() < 0.2}
    return table["comments"], {name: columns[name] for name in rng.permutation(list(columns)).tolist()}


def save(rng, comments, columns):
    """The bytes of a file in one of the layouts that people save."""
    rows = [list(columns), *rng.permutation(np.array(list(columns.values()), object).T).tolist()]
    if (layout := rng.integers(7)) == 0:
        book = openpyxl.Workbook()
        for row in [*([comment] for comment in comments), *rows]:
            book.active.append(row)
        book.save(file := io.BytesIO())
        return file.getvalue()
    delimiter = [",", ",", ";", "\t", " | ", "    ", " "][layout]
    texts = [[cell if isinstance(cell, str) else f"{cell:.9g}" for cell in row] for row in rows]
    if delimiter == ";":
        texts[1:] = [[cell.replace(".", ",") for cell in row] for row in texts[1:]]
    if delimiter.isspace() and delimiter != "\t" and rng.random() < 0.7:
        texts = [[f'"{cell}"' if " " in cell else cell for cell in row] for row in texts]
    lines = [delimiter.join(row) for row in texts]
    lines[0] = pick(rng, ["", "", "# "]) + lines[0]
    text = pick(rng, ["\n", "\r\n"]).join([*(pick(rng, ["# ", "! ", ""]) + comment for comment in comments), *lines])
    data = text.encode(pick(rng, ["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(data) if rng.random() < 0.1 else data


def test_the_same_curve_or_a_refusal():
    n_files, n_read = 600, 0
    for seed in range(n_files):
        rng = np.random.default_rng(seed)
        time_s = np.sort(np.append(rng.uniform(80, 900), 10 ** rng.uniform(3, 6, rng.integers(4, 12))))
        flux = 3e-11 * (1 + time_s / 5e3) ** -1.3 * rng.lognormal(0, 0.1, len(time_s))
        error, is_limit = flux * rng.uniform(0.05, 0.3, len(flux)), time_s == time_s[-1]
        data = save(rng, *describe(rng, time_s, flux, error, is_limit))
        try:
            (curve,) = read_bytes(data, f"seed {seed}")
        except InputError:
            continue
        n_read += 1
        np.testing.assert_allclose(
            [curve.time_s, curve.flux, curve.flux_err_lo, curve.flux_err_hi, curve.is_upper_limit],
            [time_s, flux, error * ~is_limit, error * ~is_limit, is_limit],
            rtol=1e-6,
            err_msg=f"seed {seed}",
        )
        assert (curve.quantity, curve.unit, curve.band) == ("flux", "erg / (s cm2)", "0.3-10keV"), seed
    assert n_read > 0.75 * n_files
