"""Exports that are not plain tables: chains, and filled light curves."""

import io
from itertools import groupby

import numpy as np

from grb_assets.errors import InputError
from grb_assets.lake.database import Connection
from grb_assets.lake.latex.symbols import SYMBOLS

_PARAMETERS = ("a", "b", "c0", "k", "sigma_int", "omega_m", "w")
_CHAINS = """
    SELECT * FROM (FROM mcmc_posteriors UNION ALL BY NAME
                   SELECT * EXCLUDE (model, data), model || '_' || data AS analysis FROM cosmology_posteriors)"""


def chain(connection: Connection, sample: str | None, analysis: str) -> dict[str, np.ndarray]:
    """Each parameter and `log_prob`, of shape (walkers, draws). Cosmology's chains are named like `wcdm_both`."""
    known = connection.execute(f"SELECT DISTINCT sample, analysis FROM ({_CHAINS}) ORDER BY ALL").fetchall()
    samples = sorted({each for each, _ in known})
    if (sample := sample or (samples[0] if len(samples) == 1 else None)) not in samples:
        raise InputError(
            f"expected --sample among the calibrated ones: {', '.join(samples) or 'run `grb calibrate` first'}"
        )
    if (sample, analysis) not in known:
        names = [name for each, name in known if each == sample]
        raise InputError(f"expected --analysis among {', '.join(names)}, got {analysis!r}")
    result = connection.execute(
        f"{_CHAINS} WHERE sample = $1 AND analysis = $2 ORDER BY walker, step", [sample, analysis]
    )
    columns = dict(zip((c[0] for c in result.description or ()), zip(*result.fetchall(), strict=True), strict=True))
    walkers = len(set(columns["walker"]))
    return {
        name: np.reshape(columns[name], (walkers, -1))
        for name in (*_PARAMETERS, "log_prob")
        if columns[name][0] is not None
    }


def getdist_files(draws: dict[str, np.ndarray], analysis: str) -> dict[str, bytes]:
    """The contents of GetDist's files, by suffix. Without the priors' ranges it would smooth across their ends."""
    from grb_assets.cosmology import analyses, joint

    names, text = [name for name in draws if name != "log_prob"], io.BytesIO()
    density = draws["log_prob"].ravel()
    np.savetxt(text, np.column_stack([np.ones(len(density)), -density, *(draws[name].ravel() for name in names)]))
    # The grid's flat priors are not stored. Wherever one cuts the posterior, the draws reach its end.
    is_narrow = any(each.name == analysis and each.prior == "flat" for each in analyses.grid())
    ranges = {name: (draws[name].min(), draws[name].max()) if is_narrow else joint.BOUNDS[name] for name in names}
    return {
        ".txt": text.getvalue(),
        ".paramnames": "".join(f"{name}\t{SYMBOLS[name].tex}\n" for name in names).encode(),
        ".ranges": "".join(f"{name}\t{low}\t{high}\n" for name, (low, high) in ranges.items()).encode(),
    }


def arviz_file(draws: dict[str, np.ndarray]) -> bytes:
    """netCDF with the groups `posterior` and `sample_stats`, in which each walker is a chain."""
    import h5netcdf

    groups = {
        "posterior": {k: v for k, v in draws.items() if k != "log_prob"},
        "sample_stats": {"lp": draws["log_prob"]},
    }
    with h5netcdf.File(sink := io.BytesIO(), "w") as file:
        for name, variables in groups.items():
            group = file.create_group(name)
            group.dimensions = sizes = dict(zip(("chain", "draw"), draws["log_prob"].shape, strict=True))
            for dimension, size in sizes.items():
                group.create_variable(dimension, (dimension,), data=np.arange(size))
            for variable, values in variables.items():
                group.create_variable(variable, tuple(sizes), data=values)
    return sink.getvalue()


def filled_qdp(connection: Connection, grb: str, method: str, band: str | None) -> bytes:
    """The measured rows by mode, and then the reconstruction inside the gaps as a section of its own."""
    query = "SELECT DISTINCT band, method, quantity, flux_unit FROM reconstructed_curves WHERE grb = $1 ORDER BY ALL"
    known = connection.execute(query, [grb]).fetchall()
    matches = [row for row in known if row[1] == method and band in (None, row[0])]
    if len(matches) != 1:
        choices = ", ".join(f"{row[1]} in {row[0]}" for row in known) or "it has none"
        raise InputError(f"choose one of {grb}'s reconstructions with --method and --band: {choices}")
    band, _, quantity, unit = matches[0]
    measured = connection.execute(
        """SELECT trim(mode || if(is_upper_limit, ' upper limits', ' data')), time_s, time_err_hi, -time_err_lo, flux,
                  flux_err_hi, -flux_err_lo FROM raw_light_curves WHERE grb = $1 AND band = $2 ORDER BY 1, 2""",
        [grb, band],
    ).fetchall()
    filled = connection.execute(
        """SELECT 'Reconstructed by ' || method, time_s, 0, 0, 10 ** log_flux AS flux, flux * (10 ** log_flux_err - 1),
                  flux * (10 ** -log_flux_err - 1) FROM reconstructed_curves
           WHERE grb = $1 AND band = $2 AND method = $3 AND in_gap ORDER BY 2""",
        [grb, band, method],
    ).fetchall()

    value = {"count_rate": "Rate", "flux_density": "Flux_density", "relative_flux": "Relative_flux"}.get(
        quantity, "Flux"
    )
    bracketed = f"[{' '.join(unit.split())}]" if unit else ""
    header = f"!Time[s]\tT_+ve\tT_-ve\t{value}{bracketed}\t{value}pos\t{value}neg"
    sections = [
        "\n".join([f"! {' '.join(title.split())}", header, *("\t".join(f"{v:.10g}" for v in row[1:]) for row in rows)])
        for title, rows in groupby(measured + filled, key=lambda row: row[0])
    ]
    about = " ".join(f"name: {grb}; band {band}; {quantity}".split())
    warning = "Reconstructed rows are not measurements, and their errors are correlated."
    return (f"! {about}\n! {warning}\nREAD TERR 1 2\n" + "\nNO NO NO NO NO NO\n".join(sections) + "\n").encode()
