"""Each burst's own page."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from grb_assets.curves.forecasting import outlook
from grb_assets.lake.database import Connection
from grb_assets.pipeline.bursts.forecasts import in_words, is_live
from grb_assets.pipeline.publish import figures
from grb_assets.pipeline.publish.report.listing import Burst, Row
from grb_assets.pipeline.publish.tables import rows
from grb_assets.plots import forecasts, light_curves, luminosities, site
from grb_assets.plots.charts import Chart, Panel

_ORDERS = {
    "plateau_fits": "model != 'willingale', model",
    "curve_segments": "segment",
    "burst_physics": "grb",
    "uncertainty_tables": "band, method, model DESC, parameter DESC",
    "dropped_rows": "reason",
    "raw_versions": "is_active DESC",
    "provenance": "rowid",
}
_IN_THE_BACKDROP = luminosities.Population(np.empty(0), np.empty(0))
"""All pages share one image of the population, so that a new burst changes no other's page."""


@dataclass(frozen=True)
class Content:
    """All that one page is made from. `rows` are the burst's, by table."""

    burst: Burst
    scenes: list[figures.Scene]
    rows: dict[str, list[Row]]


def contents(connection: Connection, bursts: list[Burst]) -> list[Content]:
    """With one query for each table."""
    names = [burst.name for burst in bursts]
    by_burst: dict[str, dict[str, list[Row]]] = defaultdict(lambda: {table: [] for table in _ORDERS})
    for table, order in _ORDERS.items():
        for row in rows(
            connection, f"FROM {table} WHERE grb IN (SELECT unnest($1::VARCHAR[])) ORDER BY {order}", names
        ):
            by_burst[row["grb"]][table].append(row)
    scenes = figures.scenes(connection, names)
    return [Content(burst, scenes.get(burst.name, []), by_burst[burst.name]) for burst in bursts]


def write(folder: Path, content: Content) -> str:
    """Write the page, and give the burst's name."""
    burst, physics = content.burst, next(iter(content.rows["burst_physics"]), None)
    made, main_band = content.rows["provenance"], burst.fit and burst.fit["band"]
    scenes = sorted(content.scenes, key=lambda scene: scene.curve.band != main_band)
    luminosity, backdrop = None, ""
    if physics and physics["z"] and scenes and scenes[0].is_x_ray_flux:
        luminosity = luminosities.chart(scenes[0].curve, physics["z"], physics["log_l_per_flux"], _IN_THE_BACKDROP)
        backdrop = f"../{_population_file(scenes[0].curve.flux_scale)}"
    site.write_page(
        folder,
        f"bursts/{burst.name}.html",
        "burst",
        title=light_curves.spaced(burst.name),
        burst=burst,
        bands=[_band(scene, content.rows) for scene in scenes],
        physics=physics,
        assumed=next((json.loads(row["settings"]) for row in made if row["asset"] == "burst_physics"), None),
        luminosity=luminosity,
        backdrop=backdrop,
        rows=content.rows,
    )
    return burst.name


def write_populations(connection: Connection, folder: Path) -> None:
    """The backdrop of the luminosity curves, for each flux scale."""
    for (scale,) in connection.execute("SELECT DISTINCT flux_scale FROM luminosity_curves").fetchall():
        panel = Panel([figures.population(connection, scale).mark], "", luminosities.LIMITS)
        site.write_page(folder, _population_file(scale), "backdrop", chart=Chart("", panel, luminosities.TIME_LIMITS_S))


def _population_file(flux_scale: str) -> str:
    return f"population-{flux_scale}.svg"


def _band(scene: figures.Scene, tables: dict[str, list[Row]]) -> dict[str, Any]:
    curve, forecast = scene.curve, None
    if scene.forecasts and is_live(scene.forecasts):
        latest = scene.forecasts[-1]
        forecast = {
            "chart": forecasts.chart(curve, scene.forecasts),
            "made_from": outlook.duration(latest.made_from_s),
            "lines": in_words(curve, latest),
        }
    return {
        "name": curve.band,
        "points": len(curve.time_s),
        "flux_scale": curve.flux_scale,
        "chart": light_curves.chart(curve, scene.filled, scene.fits),
        "forecast": forecast,
        "fits": [row for row in tables["plateau_fits"] if row["band"] == curve.band],
        "segments": [row for row in tables["curve_segments"] if row["band"] == curve.band],
    }
