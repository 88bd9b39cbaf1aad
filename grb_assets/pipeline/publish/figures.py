"""Figures of bursts from the lake's tables, as PNG and PDF."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grb_assets.curves.forecasting.forecast import Forecast
from grb_assets.curves.light_curve import CGS_FLUX, XRT_BAND, LightCurve
from grb_assets.curves.plateau.fit import PlateauFit
from grb_assets.curves.reconstruction import Reconstruction
from grb_assets.errors import NoResultError
from grb_assets.files import write_output
from grb_assets.lake import database
from grb_assets.lake.schema import Columns
from grb_assets.lake.views import PAPER_BURSTS
from grb_assets.pipeline.bursts import curve_rows, fit_rows
from grb_assets.pipeline.publish import outputs, tables
from grb_assets.plots import forecasts, light_curves, luminosities
from grb_assets.plots.charts import Chart

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_POPULATION = """
    SELECT grb, 10 ** avg(log10(time_rest_s)) AS time_rest_s, 10 ** avg(log10(luminosity)) AS luminosity
    FROM luminosity_curves WHERE flux_scale = $1 AND NOT is_upper_limit
    GROUP BY grb, floor(log10(time_rest_s) / 0.1) ORDER BY 1, 2"""
CLASSES = {
    "good": "Good",
    "single_break": "Single break",
    "bump_flare": "Bump or flare",
    "double_break": "Double break",
}


@dataclass(frozen=True)
class Scene:
    """All that is drawn of one band of one burst."""

    curve: LightCurve
    filled: dict[str, Reconstruction]
    fits: list[PlateauFit]
    forecasts: list[Forecast]

    @property
    def is_x_ray_flux(self) -> bool:
        """Whether a redshift would turn it into a luminosity."""
        return (self.curve.band, self.curve.unit) == (XRT_BAND, CGS_FLUX)


def scenes(connection: database.Connection, names: list[str]) -> dict[str, list[Scene]]:
    """Each burst's bands, the fullest first."""

    def by_band(table: str, order: str) -> dict[tuple[str, ...], Columns]:
        query = f"FROM {table} WHERE grb IN (SELECT unnest($1::VARCHAR[])) ORDER BY grb, band, {order}"
        return curve_rows.runs_of(tables.columns(connection, query, names), ("grb", "band"))

    curves, fits = (
        by_band("reconstructed_curves", "method != 'bilstm', method, time_s"),
        by_band("plateau_fits", "model DESC"),
    )
    futures = by_band("forecasts", "made_from_s, time_s")
    found: dict[str, list[Scene]] = {}
    for key, rows in sorted(by_band("raw_light_curves", "time_s").items(), key=lambda item: -len(item[1]["flux"])):
        methods = curve_rows.by_value(curves[key], "method") if key in curves else {}
        filled = {method: curve_rows.to_reconstruction(each) for method, each in methods.items()}
        made = curve_rows.to_forecasts(futures[key]) if key in futures else []
        found.setdefault(key[0], []).append(
            Scene(curve_rows.to_curve(rows), filled, fit_rows.to_fits(fits[key]) if key in fits else [], made)
        )
    return found


def population(connection: database.Connection, flux_scale: str) -> luminosities.Population:
    """The lake's luminosity curves on one flux scale, in bins of 0.1 dex."""
    found = tables.columns(connection, _POPULATION, flux_scale)
    starts = np.flatnonzero(found["grb"][1:] != found["grb"][:-1]) + 1
    return luminosities.Population(*(np.insert(found[name], starts, np.nan) for name in ("time_rest_s", "luminosity")))


def chart(connection: database.Connection, scene: Scene, kind: str, method: str | None) -> Chart:
    """The curve, forecast or luminosity of one band. `method` leaves out the other reconstructions."""
    curve = scene.curve
    if kind == "curve":
        if method and method not in scene.filled:
            raise NoResultError(f"{curve.name} has no reconstruction by {method}; run it with --method {method}")
        return light_curves.chart(curve, only(scene, method).filled, scene.fits)
    if kind == "forecast":
        if not scene.forecasts:
            raise NoResultError(f"{curve.name} has no forecast, which needs three detections and `grb run`")
        return forecasts.chart(curve, scene.forecasts)
    known = tables.rows(connection, "FROM burst_physics WHERE grb = $1 AND z > 0", curve.name)
    if not (known and scene.is_x_ray_flux):
        raise NoResultError(f"{curve.name} has no luminosity, which needs a redshift and X-ray flux in cgs units")
    return luminosities.chart(
        curve, known[0]["z"], known[0]["log_l_per_flux"], population(connection, curve.flux_scale)
    )


def only(scene: Scene, method: str | None) -> Scene:
    """`scene` with one method's reconstruction, or with all."""
    return replace(scene, filled={name: each for name, each in scene.filled.items() if method in (None, name)})


def save(figure: "Figure", stem: Path, *, overwrite: bool) -> list[Path]:
    """Write `stem`.png and `stem`.pdf."""
    from grb_assets.plots.style import render

    paths = [stem.with_name(f"{stem.name}.{suffix}") for suffix in ("png", "pdf")]
    for path in () if overwrite else paths:
        outputs.check_figure(path)
    for path in paths:
        write_output(path, render(figure, path.suffix[1:]))
    return paths


def examples(connection: database.Connection, curve_class: str) -> list[str]:
    """Up to four bursts of a class, the first paper's own first."""
    query = """SELECT grb FROM plateau_fits WHERE model = 'willingale' AND curve_class = $1
               GROUP BY grb ORDER BY grb IN $2 DESC, min(abs(n_points - 100)), grb LIMIT 4"""
    return [row["grb"] for row in tables.rows(connection, query, curve_class, PAPER_BURSTS)]


def by_class(connection: database.Connection, method: str | None) -> Iterator[tuple[str, "Figure"]]:
    """Figs. 1 to 4 of Sourav et al. (2023)."""
    from grb_assets.plots.drawing import panels

    for name, title in CLASSES.items():
        if chosen := examples(connection, name):
            shown = [
                only(bands[0], method or next(iter(bands[0].filled), None))
                for bands in scenes(connection, chosen).values()
            ]
            yield f"class_{name}", panels(title, [light_curves.chart(s.curve, s.filled, s.fits[:1]) for s in shown])
