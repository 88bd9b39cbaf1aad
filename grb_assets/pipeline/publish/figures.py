"""Figures of bursts from the lake's tables, as PNG and PDF."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from grb_assets.curves.forecasting.forecast import Forecast
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau.fit import PlateauFit
from grb_assets.curves.reconstruction import Reconstruction
from grb_assets.files import write_output
from grb_assets.lake import database
from grb_assets.lake.schema import Columns
from grb_assets.lake.views import PAPER_BURSTS
from grb_assets.pipeline.bursts import curve_rows, fit_rows
from grb_assets.pipeline.publish import outputs, tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

VERSION = "2"
"""Raise it when a figure's look changes, so that kept figures are drawn again."""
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


def scenes(connection: database.Connection, names: list[str]) -> dict[str, list[Scene]]:
    """Each burst's bands, the fullest first."""

    def by_band(table: str, order: str) -> dict[tuple[str, ...], Columns]:
        query = f"FROM {table} WHERE grb IN (SELECT unnest($1::VARCHAR[])) ORDER BY grb, band, {order}"
        return curve_rows.runs_of(tables.columns(connection, query, names), ("grb", "band"))

    curves, fits = (
        by_band("reconstructed_curves", "method != 'bilstm', method, time_s"),
        by_band("plateau_fits", "model DESC"),
    )
    forecasts = by_band("forecasts", "made_from_s, time_s")
    found: dict[str, list[Scene]] = {}
    for key, rows in sorted(by_band("raw_light_curves", "time_s").items(), key=lambda item: -len(item[1]["flux"])):
        methods = curve_rows.by_value(curves[key], "method") if key in curves else {}
        filled = {method: curve_rows.to_reconstruction(each) for method, each in methods.items()}
        made = curve_rows.to_forecasts(forecasts[key]) if key in forecasts else []
        found.setdefault(key[0], []).append(
            Scene(curve_rows.to_curve(rows), filled, fit_rows.to_fits(fits[key]) if key in fits else [], made)
        )
    return found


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


def by_class(connection: database.Connection, method: str | None) -> Iterator[tuple[str, "Figure"]]:
    """Figs. 1 to 4 of Sourav et al. (2023): four bursts of each class, the paper's own first."""
    from grb_assets.plots.light_curves import panels

    query = """SELECT grb FROM plateau_fits WHERE model = 'willingale' AND curve_class = $1
               GROUP BY grb ORDER BY grb IN $2 DESC, min(abs(n_points - 100)), grb LIMIT 4"""
    for name, title in CLASSES.items():
        if chosen := [row["grb"] for row in tables.rows(connection, query, name, PAPER_BURSTS)]:
            shown = [
                only(bands[0], method or next(iter(bands[0].filled), None))
                for bands in scenes(connection, chosen).values()
            ]
            yield f"class_{name}", panels(title, [(s.curve, s.filled, s.fits[:1]) for s in shown])
