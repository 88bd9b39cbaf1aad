"""Plateau fits."""

from typing import TYPE_CHECKING, Literal

from numpy.typing import ArrayLike

from grb_assets.api import lakes
from grb_assets.api.lakes import AnyPath
from grb_assets.api.reading import Source, read
from grb_assets.arrays import generator
from grb_assets.errors import InputError, NoResultError
from grb_assets.lake.store import Lake
from grb_assets.pipeline.settings import FitSettings
from grb_assets.sources.names import identity, lake_key

if TYPE_CHECKING:
    import pandas as pd

    from grb_assets.curves.plateau.window import Window

Model = Literal["willingale", "bpl", "sbpl", "magnetar", "two-component"]
_MOST_DRAWS = 20_000


def fit(
    source: Source,
    flux: ArrayLike | None = None,
    flux_err: ArrayLike | None = None,
    *,
    band: str | None = None,
    lake: AnyPath | None = None,
    model: Model = "willingale",
    window: str | tuple[float, float] | None = None,
    rise: bool = False,
    fitter: Literal["posterior", "least-squares"] = "posterior",
) -> "pd.Series":
    """Fit a light curve's plateau. Nothing is stored.

    Args:
        source, flux, flux_err, band, lake: The curve, as in `read`.
        model: The plateau's form.
        window: Which times to fit: "auto", "all", or (start_s, end_s). The default is "auto", except that a burst of
            the lake follows its row of `overrides.csv`.
        rise: Whether the Willingale model also gets its rise, exp(-t_a / t).
        fitter: "least-squares" is the published convention, whose errors are too small.

    Returns:
        A row of `plateau_fits`, with `log_ta` (in s), `log_fa` (in the curve's unit), `alpha` and their 1-sigma
        `_err`. With no secure plateau these are None, and `status` and `reason` say why.

    Example:
        >>> fit("060418", window=(400, 1e6))[["log_ta", "log_ta_err"]]
    """
    import pandas as pd

    from grb_assets.lake.tables import TABLES
    from grb_assets.pipeline.bursts import fit_rows

    settings = FitSettings.checked(fitter=fitter, rise=rise)
    curve = read(source, flux, flux_err, band=band, lake=lake, sections=_sections(model, settings))
    (row,) = fit_rows.fitted(_window(window, source, curve.band, lake), [model], settings, curve)
    return pd.Series(
        {column.name: row.get(column.name) for column in TABLES["plateau_fits"].columns} | {"grb": curve.name}
    )


def fit_draws(
    source: Source,
    flux: ArrayLike | None = None,
    flux_err: ArrayLike | None = None,
    *,
    band: str | None = None,
    lake: AnyPath | None = None,
    count: int = 1000,
    seed: int = 0,
    model: Model = "willingale",
    window: str | tuple[float, float] | None = None,
    rise: bool = False,
) -> "pd.DataFrame":
    """Draw from the posterior that `fit` sums up.

    Args:
        source, flux, flux_err, band, lake, model, window, rise: As in `fit`.
        count: How many draws, up to 20,000.
        seed: The same curve and seed give the same draws.

    Returns:
        A row for each draw, in random order, and a column for each parameter.

    Raises:
        NoResultError: Where `fit` gives no parameters.
    """
    import pandas as pd

    from grb_assets.curves.plateau.posterior_fit import Analysis

    if not 0 < count <= _MOST_DRAWS:
        raise InputError(f"expected a count from 1 to {_MOST_DRAWS:,}, got {count}")
    curve = read(source, flux, flux_err, band=band, lake=lake, sections=_sections(model, FitSettings()))
    analysis = Analysis(curve, _window(window, source, curve.band, lake), rise=rise)
    status, reason = analysis.status()
    if status not in ("ok", "doubtful"):
        raise NoResultError(reason)
    draws = analysis.draws(model, count, rng := generator(seed, "plateau draws"))
    return pd.DataFrame(rng.permutation(draws.values), columns=draws.model.parameters)


def _window(window: str | tuple[float, float] | None, source: Source, band: str, lake: AnyPath | None) -> "Window":
    from grb_assets.curves.plateau.window import Window

    if window is not None:
        return Window.parse(window) if isinstance(window, str) else Window(*window, ())
    if not lakes.is_burst_name(source, lake):
        return Window()
    from grb_assets.pipeline.bursts import overrides

    by_eye = overrides.read(Lake.open(lakes.folder(lake))).windows.get(identity(lake_key(str(source))), Window())
    if not by_eye.verdict:
        return by_eye
    return overrides.in_band(by_eye, band, [curve.band for curve in lakes.curves(str(source), lake)])


def _sections(model: str, settings: FitSettings) -> Literal["all", "xrt"]:
    """The prompt emission that `two-component` needs is in a file's BAT sections."""
    from grb_assets.curves.plateau.fitters import model_names

    if model_names(model, settings.fitter) != [model]:
        raise InputError(f"expected one model, got {model!r}")
    return "all" if model == "two-component" else "xrt"
