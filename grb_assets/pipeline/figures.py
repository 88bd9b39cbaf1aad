"""Figures from the lake's tables, as PNG and PDF."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau.fit import PlateauFit
from grb_assets.curves.reconstruction import Reconstruction
from grb_assets.files import digest, write_atomically
from grb_assets.lake import database
from grb_assets.lake.store import Lake
from grb_assets.lake.views import PAPER_BURSTS
from grb_assets.pipeline import curve_rows, fit_rows, stored

if TYPE_CHECKING:
    from matplotlib.figure import Figure

VERSION = "1"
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


def scenes(connection: database.Connection, names: list[str]) -> dict[str, list[Scene]]:
    """Each burst's bands, the fullest first."""

    def by_band(table: str, order: str) -> dict[tuple[str, ...], curve_rows.Columns]:
        query = f"FROM {table} WHERE grb IN (SELECT unnest($1::VARCHAR[])) ORDER BY grb, band, {order}"
        return stored.groups(stored.query(connection, query, names), ("grb", "band"))

    curves, fits = (
        by_band("reconstructed_curves", "method != 'bilstm', method, time_s"),
        by_band("plateau_fits", "model DESC"),
    )
    found: dict[str, list[Scene]] = {}
    for key, rows in sorted(by_band("raw_light_curves", "time_s").items(), key=lambda item: -len(item[1]["flux"])):
        methods = curve_rows.by_value(curves[key], "method") if key in curves else {}
        filled = {method: curve_rows.to_reconstruction(each) for method, each in methods.items()}
        found.setdefault(key[0], []).append(
            Scene(curve_rows.to_curve(rows), filled, fit_rows.to_fits(fits[key]) if key in fits else [])
        )
    return found


def only(scene: Scene, method: str | None) -> Scene:
    """`scene` with one method's reconstruction, or with all."""
    return replace(scene, filled={name: each for name, each in scene.filled.items() if method in (None, name)})


def save(figure: "Figure", stem: Path) -> list[Path]:
    """Write `stem`.png and `stem`.pdf."""
    from grb_assets.plots.style import render

    paths = [stem.with_name(f"{stem.name}.{suffix}") for suffix in ("png", "pdf")]
    for path in paths:
        write_atomically(path, render(figure, path.suffix[1:]))
    return paths


def by_class(connection: database.Connection, method: str | None) -> Iterator[tuple[str, "Figure"]]:
    """Figs. 1 to 4 of Sourav et al. (2023): four bursts of each class, the paper's own first."""
    from grb_assets.plots.light_curves import panels

    query = """SELECT grb FROM plateau_fits WHERE model = 'willingale' AND curve_class = $1
               GROUP BY grb ORDER BY grb IN $2 DESC, min(abs(n_points - 100)), grb LIMIT 4"""
    for name, title in CLASSES.items():
        if chosen := [row["grb"] for row in stored.rows(connection, query, name, PAPER_BURSTS)]:
            shown = [
                only(bands[0], method or next(iter(bands[0].filled), None))
                for bands in scenes(connection, chosen).values()
            ]
            yield f"class_{name}", panels(title, [(s.curve, s.filled, s.fits[:1]) for s in shown])


def calibrated_samples(lake: Lake) -> list[str]:
    """The samples that have a record."""
    return [name.removeprefix("sample-") for name in lake.names("shared") if name.startswith("sample-")]


def drop_outdated(lake: Lake, sample: str) -> Path:
    """Delete a sample's figures if its results have changed, and give the mark that says they are current."""
    entries = lake.record(f"shared/sample-{sample}").entries.values()
    mark = lake.root / "figures" / sample / f".drawn-{digest(VERSION, sorted(e.data_version for e in entries))}"
    if not mark.exists():
        for old in (path for pattern in (".drawn-*", "*.png", "*.pdf") for path in mark.parent.glob(pattern)):
            old.unlink(missing_ok=True)
    return mark


def of_calibration(lake: Lake, sample: str) -> Path:
    """The folder of a sample's figures, drawn again if its results have changed."""
    with lake.lock(owner := f"shared/sample-{sample}"):
        if not (mark := drop_outdated(lake, sample)).exists() and "hubble_diagram" in lake.record(owner).entries:
            for name, figure in _calibration(lake, sample):
                about = f", analysis {name.removeprefix('corner_')}" * name.startswith("corner_")
                figure.suptitle(f"Sample: {sample}{about}", fontsize=10, parse_math=False)
                save(figure, mark.with_name(name))
            write_atomically(mark, b"")
    return mark.parent


def copy(folder: Path, target: Path) -> list[Path]:
    """Copy a calibration's figures, in place of any earlier copies."""
    if target.resolve() == folder:
        return sorted(folder.glob("*.p[nd][gf]"))
    target.mkdir(parents=True, exist_ok=True)
    for old in target.glob("*.p[nd][gf]"):
        if old.stem.startswith(("corner_", "grid", "distances", "plane", "hubble_diagram")):
            old.unlink()
    return [Path(shutil.copy(path, target)) for path in sorted(folder.glob("*.p[nd][gf]"))]


def _calibration(lake: Lake, name: str) -> Iterator[tuple[str, "Figure"]]:
    from grb_assets.pipeline import sample_steps, supernova_steps
    from grb_assets.plots import calibration as plots

    with database.connect(lake) as connection:
        record = lake.record(f"shared/sample-{name}")
        summary = stored.rows(connection, "FROM posterior_summary WHERE sample = $1", name)
        default = [row for row in summary if row["analysis"] == "default"]
        network, supernovae = default[0]["network"], stored.query(connection, "FROM pantheon_plus")
        sample, found = sample_steps.load_sample(lake, record), sample_steps.load_distances(lake, record, network)

        curve = supernova_steps.distances_at(lake, network, np.geomspace(0.011, max(1.03 * sample.z.max(), 2.5), 200))
        yield "distances", plots.distances(curve, found, supernovae)
        yield "plane", plots.plane_edge_on(sample, found, {row["parameter"]: row["median"] for row in default})
        yield (
            "hubble_diagram",
            plots.hubble_diagram(stored.query(connection, "FROM hubble_diagram WHERE sample = $1", name), supernovae),
        )
        for analysis, unit in {row["analysis"]: row["sigma_unit"] for row in summary}.items():
            if analysis in ("default", "paper", "evolution"):
                chain = stored.query(
                    connection, "FROM mcmc_posteriors WHERE sample = $1 AND analysis = $2", name, analysis
                )
                yield f"corner_{analysis}", plots.corner_plot(chain, unit)
        if rows := [row for row in summary if row["analysis"].startswith("grid")]:
            yield "grid", plots.grid(rows)
