"""Light curves from files, tables, arrays and the lake."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias, Union

import numpy as np
from numpy.typing import ArrayLike

from grb_assets.api import lakes
from grb_assets.api.lakes import AnyPath
from grb_assets.curves.light_curve import LightCurve
from grb_assets.errors import InputError
from grb_assets.pipeline.settings import ReadSettings
from grb_assets.sources import readers
from grb_assets.sources.names import identity, lake_key

if TYPE_CHECKING:
    import pandas as pd
    from astropy.table import Table

Source: TypeAlias = Union[AnyPath, LightCurve, "pd.DataFrame", "Table", Mapping[str, ArrayLike], ArrayLike]


def read_all(
    source: Source,
    flux: ArrayLike | None = None,
    flux_err: ArrayLike | None = None,
    *,
    lake: AnyPath | None = None,
    quantity: Literal["flux", "count_rate", "flux_density"] | None = None,
    flux_scale: Literal["xrt", "burst-analyser"] | None = None,
    sections: Literal["xrt", "bat", "all"] = "xrt",
    columns: str | None = None,
    trigger: str | float | None = None,
) -> list[LightCurve]:
    """Read every burst and band of a source.

    Args:
        source: A burst of the lake, such as "060418"; a file; a DataFrame or an astropy table; a `LightCurve`; or an
            array of times. Times are seconds since the trigger, unless they carry a unit.
        flux: With an array of times, the flux at each.
        flux_err: Its 1-sigma error, as an array or one number. Zero marks an upper limit.
        lake: Where a burst's name is looked up. The default is that of `open_lake`.
        quantity: What unlabelled values are. Without it, values that are all below 1e-4 are flux in erg/cm2/s.
        flux_scale: Which Swift product the fluxes come from, where the file does not say.
        sections: Which sections of a Burst Analyser file to read.
        columns: Names for all of a file's columns, such as "time [d],flux [mJy],flux_err,ignore".
        trigger: The burst's date in UTC, or its MJD, for times that are dates.

    Returns:
        One `LightCurve` for each burst and band.

    Raises:
        InputError: If the source cannot be read, or could be read in two ways. The message names the cause.
    """
    settings = ReadSettings.checked(
        quantity=quantity, flux_scale=flux_scale, sections=sections, columns=columns, trigger=trigger
    )
    if isinstance(source, LightCurve):
        return [source]
    if lakes.is_burst_name(source, lake):
        return lakes.curves(str(source), lake)
    if isinstance(source, str | os.PathLike):
        return readers.read_file(Path(source), settings.options())
    if flux is None and hasattr(source, "keys"):
        return readers.read_frame(source, settings.options())
    if flux is None or flux_err is None:
        raise InputError("expected a burst, a file, a table, or three arrays: time, flux and flux_err")
    errors = np.multiply(flux_err, np.ones(np.shape(flux))) if np.ndim(flux_err) == 0 else flux_err
    return readers.read_frame({"time": source, "flux": flux, "flux_err": errors}, settings.options())


def read(
    source: Source,
    flux: ArrayLike | None = None,
    flux_err: ArrayLike | None = None,
    *,
    burst: str | None = None,
    band: str | None = None,
    lake: AnyPath | None = None,
    quantity: Literal["flux", "count_rate", "flux_density"] | None = None,
    flux_scale: Literal["xrt", "burst-analyser"] | None = None,
    sections: Literal["xrt", "bat", "all"] = "xrt",
    columns: str | None = None,
    trigger: str | float | None = None,
) -> LightCurve:
    """Read one light curve.

    Args:
        source: A burst of the lake, a file, a table, a `LightCurve`, or an array of times in seconds.
        flux, flux_err: With an array of times, the flux and its 1-sigma error.
        burst: Which burst, if the source holds several.
        band: Which band, if it has several, such as "0.3-10keV" or "R".
        lake, quantity, flux_scale, sections, columns, trigger: As in `read_all`.

    Returns:
        A `LightCurve`, with `time_s`, `flux`, their errors, `is_upper_limit` and `unit`.

    Raises:
        InputError: If the source cannot be read, or `burst` and `band` do not single out one curve.

    Example:
        >>> read("060418", lake="data_lake").time_s
    """
    curves = read_all(
        source,
        flux,
        flux_err,
        lake=lake,
        quantity=quantity,
        flux_scale=flux_scale,
        sections=sections,
        columns=columns,
        trigger=trigger,
    )
    return _only_curve(curves, burst, band)


def _only_curve(curves: list[LightCurve], burst: str | None, band: str | None) -> LightCurve:
    """The one curve of that burst and band. None stands for any."""
    chosen = [
        curve
        for curve in curves
        if band in (None, curve.band) and (not burst or identity(lake_key(burst)) == identity(curve.name or ""))
    ]
    if len(chosen) != 1:
        choices = ", ".join(f"{curve.name or ''} {curve.band}".strip() for curve in curves[:20])
        raise InputError(
            f"expected one curve, got {len(chosen)}; choose with burst= in read(), or band= among {choices}"
        )
    return chosen[0]
