"""The Python interface, for notebooks. Keyword settings are the command line's options."""

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from grb_assets.arrays import generator
from grb_assets.curves import methods
from grb_assets.curves.forecasting import forecast as forecasting
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.reconstruction import Reconstruction
from grb_assets.errors import GrbError, InputError, NoResultError
from grb_assets.files import write_atomically
from grb_assets.lake.store import Lake
from grb_assets.pipeline.settings import CalibrationSettings, FitSettings, MethodSettings, ReadSettings
from grb_assets.sources import readers
from grb_assets.sources.names import identity, lake_key

if TYPE_CHECKING:
    import duckdb
    import pandas as pd

    from grb_assets.curves.plateau.window import Window

_MOST_DRAWS = 20_000


def read_all(source: Any, flux: Any = None, flux_err: Any = None, **settings: Any) -> list[LightCurve]:
    """Every burst and band of a file, a DataFrame, an astropy table, or arrays of time, flux and its error.

    Times are seconds since the trigger unless they carry a unit. An error of zero marks an upper limit.
    `settings` are `quantity`, `flux_scale`, `sections`, `columns` and `trigger`.
    """
    options = ReadSettings.checked(**settings).options()
    if isinstance(source, LightCurve):
        return [source]
    if isinstance(source, str | os.PathLike):
        return readers.read_file(Path(source), options)
    if flux is not None or not hasattr(source, "keys"):
        if flux is None or flux_err is None:
            raise InputError("expected a file, a table, or three arrays: time, flux and flux_err")
        errors = flux_err * np.ones(np.shape(flux)) if np.ndim(flux_err) == 0 else flux_err
        source = {"time": source, "flux": flux, "flux_err": errors}
    return readers.read_frame(source, options)


def read(
    source: Any,
    flux: Any = None,
    flux_err: Any = None,
    *,
    burst: str | None = None,
    band: str | None = None,
    **settings: Any,
) -> LightCurve:
    """One curve from what `read_all` takes. `burst` and `band` choose among several."""
    curves = read_all(source, flux, flux_err, **settings)
    chosen = [
        c
        for c in curves
        if band in (None, c.band) and (not burst or identity(lake_key(burst)) == identity(c.name or ""))
    ]
    if len(chosen) != 1:
        choices = ", ".join(f"{curve.name or ''} {curve.band}".strip() for curve in curves[:20])
        raise InputError(f"expected one curve, got {len(chosen)}; read() takes burst= and band= among {choices}")
    return chosen[0]


def reconstruct(source: Any, flux: Any = None, flux_err: Any = None, **settings: Any) -> Reconstruction:
    """Fill the gaps of what `read` takes. `settings` are `method`, `seed` and the method's own.

    Raises `NoResultError` if there is too little data.
    """
    chosen, curve = MethodSettings.checked(**settings), read(source, flux, flux_err)
    return methods.reconstruct(curve.detections(), chosen.method, chosen.options().for_curve(curve))


def forecast(
    source: Any, flux: Any = None, flux_err: Any = None, *, until_s: float | None = None
) -> forecasting.Forecast:
    """The future of what `read` takes, to 30 times the age of the data, 3 days or `until_s`, whichever is latest.

    Raises `NoResultError` with fewer than three detections.
    """
    return forecasting.forecast(read(source, flux, flux_err), until_s)


def fit(
    source: Any,
    flux: Any = None,
    flux_err: Any = None,
    *,
    model: str = "willingale",
    window: str | tuple[float, float] = "auto",
    rise: bool = False,
    fitter: str = "posterior",
) -> "pd.Series":
    """Fit the plateau of what `read` takes, as a row of `plateau_fits`. `window` is auto, all, or (start_s, end_s).

    With no secure plateau, `status` and `reason` say so, and the parameters are None.
    """
    import pandas as pd

    from grb_assets.lake.tables import TABLES
    from grb_assets.pipeline.bursts import fit_rows

    settings = FitSettings.checked(fitter=fitter, rise=rise)
    curve = _curve_to_fit(source, flux, flux_err, model, settings)
    (row,) = fit_rows.fitted(_window(window), [model], settings, curve)
    return pd.Series(
        {column.name: row.get(column.name) for column in TABLES["plateau_fits"].columns} | {"grb": curve.name}
    )


def fit_draws(
    source: Any,
    flux: Any = None,
    flux_err: Any = None,
    *,
    count: int = 1000,
    seed: int = 0,
    model: str = "willingale",
    window: str | tuple[float, float] = "auto",
    rise: bool = False,
) -> "pd.DataFrame":
    """Draws from the posterior that `fit` sums up, in random order, with a column for each parameter.

    Raises `NoResultError` where `fit` gives no parameters.
    """
    import pandas as pd

    from grb_assets.curves.plateau.posterior_fit import Analysis

    if not 0 < count <= _MOST_DRAWS:
        raise InputError(f"expected a count from 1 to {_MOST_DRAWS:,}, got {count}")
    analysis = Analysis(_curve_to_fit(source, flux, flux_err, model, FitSettings()), _window(window), rise=rise)
    status, reason = analysis.status()
    if status not in ("ok", "doubtful"):
        raise NoResultError(reason)
    draws = analysis.draws(model, count, rng := generator(seed, "plateau draws"))
    return pd.DataFrame(rng.permutation(draws.values), columns=draws.model.parameters)


def _window(window: str | tuple[float, float]) -> "Window":
    from grb_assets.curves.plateau.window import Window

    return Window.parse(window) if isinstance(window, str) else Window(*window, ())


def _curve_to_fit(source: Any, flux: Any, flux_err: Any, model: str, settings: FitSettings) -> LightCurve:
    """The prompt emission that `two-component` needs is in a file's BAT sections."""
    from grb_assets.curves.plateau.fitters import model_names

    if model_names(model, settings.fitter) != [model]:
        raise InputError(f"expected one model, got {model!r}")
    return read(source, flux, flux_err, sections="all" if model == "two-component" else "xrt")


def calibrate(
    sample: Any = None,
    *,
    name: str | None = None,
    lake: str | Path | None = None,
    mirror: str | Path | None = None,
    **settings: Any,
) -> "pd.DataFrame":
    """Calibrate a sample in a lake, and give its rows of `posterior_summary`.

    `sample` is platinum (the default), lake, a ready or named sample, a file, or a DataFrame or astropy table. It is
    kept in the lake under `name`, and a table with no name as `table`.
    `settings` are those of `grb calibrate`, and stay with the sample. Its checks and tests raise or warn.
    """
    from grb_assets.defs.calibration import calibrate as run_calibration
    from grb_assets.pipeline.calibration.samples import typed_or_implied
    from grb_assets.pipeline.engine.environment import Environment

    changes = CalibrationSettings.checked(**settings).given()
    env = Environment(
        Lake.open(lake or _default_lake(), create=True), str(mirror or os.environ.get("GRB_MIRROR", "")) or None
    )
    if sample is None:
        sample = typed_or_implied(env, changes, name)
    elif not isinstance(sample, str | os.PathLike):
        frame = sample.to_pandas() if hasattr(sample, "to_pandas") else sample
        write_atomically(
            sample := env.lake.root / "samples" / f"{lake_key(name or 'table')}.csv", frame.to_csv().encode()
        )
        name = None  # The file has it.
    key, outcome = run_calibration(env, str(sample), changes, name=name)
    if outcome.errors:
        raise GrbError("; ".join(outcome.errors))
    with open_lake(env.lake.root) as connection:
        verdicts = connection.execute("SELECT verdict FROM calibration_tests WHERE sample = $1 AND is_warning", [key])
        for warning in [*outcome.warnings, *(verdict for (verdict,) in verdicts.fetchall())]:
            warnings.warn(warning, stacklevel=2)
        return connection.sql("FROM posterior_summary WHERE sample = $1", params=[key]).df()


def open_lake(path: str | Path | None = None) -> "duckdb.DuckDBPyConnection":
    """A DuckDB connection to the lake's tables as they are now. It blocks no run; open it again to see later ones."""
    from grb_assets.pipeline.publish import tables

    return tables.connect(Lake.open(path or _default_lake()), reassess=True)


def _default_lake() -> str:
    return os.environ.get("GRB_LAKE", "data_lake")
