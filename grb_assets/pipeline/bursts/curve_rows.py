"""Between the science library's objects and the rows of the per-burst tables."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from grb_assets.curves.forecasting.forecast import Forecast
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.reconstruction import Reconstruction, SymlogBatches
from grb_assets.lake.schema import Columns

_POINTS = ("time_s", "time_err_lo", "time_err_hi", "flux", "flux_err_lo", "flux_err_hi", "is_upper_limit", "mode")
_CELLS = ("weight", "count", "scatter", "width")


def by_value(columns: Columns, key: str = "band") -> dict[Any, Columns]:
    """A table's rows, split by one column."""
    values = dict.fromkeys(columns[key].tolist())
    if len(values) == 1:
        return dict.fromkeys(values, columns)
    return {value: {name: column[columns[key] == value] for name, column in columns.items()} for value in values}


def runs_of(columns: Columns, keys: Sequence[str]) -> dict[tuple[Any, ...], Columns]:
    """A large table's rows, split by `keys`. Rows of the same keys must stand together."""
    if not len(columns[keys[0]]):
        return {}
    changes = np.flatnonzero(np.any([columns[key][1:] != columns[key][:-1] for key in keys], axis=0)) + 1
    return {
        tuple(columns[key][start] for key in keys): {name: column[start:stop] for name, column in columns.items()}
        for start, stop in zip([0, *changes], [*changes, None], strict=True)
    }


def labels(curve: LightCurve) -> dict[str, Any]:
    """The columns that say what a curve measures."""
    return {"band": curve.band, "quantity": curve.quantity, "flux_unit": curve.unit}


def from_curve(curve: LightCurve) -> dict[str, Any]:
    """Rows of `raw_light_curves`."""
    return {name: getattr(curve, name) for name in _POINTS} | labels(curve) | {"flux_scale": curve.flux_scale}


def to_curve(rows: Columns) -> LightCurve:
    """Undo `from_curve`, for one band."""
    described = {name: rows[name][0] for name in ("band", "quantity", "flux_scale")}
    return LightCurve(
        **{name: rows[name] for name in _POINTS}, **described, unit=rows["flux_unit"][0], name=rows["grb"][0]
    )


def from_batches(batches: SymlogBatches) -> dict[str, Any]:
    """Rows of `symlog_batches`."""
    return {k: v for k, v in vars(batches).items() if k != "extras"} | batches.extras | {"time_s": 10**batches.log_time}


def to_batches(rows: Columns) -> SymlogBatches:
    """Undo `from_batches`, for one band."""
    extras = {name: rows[name] for name in _CELLS if not np.isnan(rows[name][0])}
    floor = float(rows["log_flux_min"][0])
    return SymlogBatches(rows["batch"], rows["log_time"], rows["symlog_flux"], rows["is_observed"], floor, extras)


def from_reconstruction(curve: LightCurve, method: str, reconstruction: Reconstruction) -> dict[str, Any]:
    """Rows of `reconstructed_curves`."""
    return labels(curve) | {"method": method} | vars(reconstruction)


def to_reconstruction(rows: Columns) -> Reconstruction:
    """Undo `from_reconstruction`, for one band."""
    return Reconstruction(**{f.name: rows[f.name] for f in fields(Reconstruction)})


def from_forecast(curve: LightCurve, forecast: Forecast) -> dict[str, Any]:
    """Rows of `forecasts`."""
    return labels(curve) | {name: v for name, v in vars(forecast).items() if name != "in_gap"} | {"is_latest": True}


def to_forecasts(rows: Columns) -> list[Forecast]:
    """Undo `from_forecast`, for one band: the latest, if there is one, after those from less data."""
    latest_s = rows["made_from_s"][rows["is_latest"]].max(initial=0)
    return [
        Forecast(
            **{name: each[name] for name in ("time_s", "log_flux", "log_flux_err", "correlation_dex")},
            in_gap=np.ones(len(each["time_s"]), bool),
            made_from_s=made_from_s,
        )
        for made_from_s, each in sorted(by_value(rows, "made_from_s").items())
        if made_from_s <= latest_s
    ]
