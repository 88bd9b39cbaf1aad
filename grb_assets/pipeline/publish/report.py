"""The report's content. Only pages whose burst has changed are drawn again."""

import json
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock

from grb_assets.curves.forecasting import outlook
from grb_assets.errors import InputError, LostFileError
from grb_assets.files import digest, sha256, write_atomically
from grb_assets.lake import citations, database
from grb_assets.lake.store import Lake
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.bursts.forecasts import is_live
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.survey import Survey
from grb_assets.pipeline.engine.workers import spread
from grb_assets.pipeline.population.gap_benchmark import BENCHMARK
from grb_assets.pipeline.publish import figures, sample_figures
from grb_assets.pipeline.publish.tables import connect, rows
from grb_assets.plots import site

_STAMPS = ".grb-report.json"
_BURSTS = """
    SELECT s.grb, s.status, c.z, n.points, f.curve_class, f.log_ta, f.log_ta_err, f.log_fa, f.log_fa_err, f.alpha,
           f.alpha_err, coalesce(s.reason, f.reason) AS note
    FROM burst_status s LEFT JOIN swift_catalogue c ON rtrim(c.grb, 'A') = rtrim(s.grb, 'A')
    LEFT JOIN (SELECT grb, count(*) AS points FROM raw_light_curves GROUP BY grb) n ON n.grb = s.grb
    LEFT JOIN plateau_fits f ON f.grb = s.grb AND f.model = 'willingale'
    QUALIFY row_number() OVER (PARTITION BY s.grb ORDER BY f.n_points DESC NULLS LAST) = 1 ORDER BY s.grb"""
_OF_BURST = {
    "Plateau fits": """SELECT grb, band, model, status, p_plateau, log_ta, log_ta_err, log_fa, log_fa_err, alpha,
                       alpha_err, log_evidence, t_start_s, window_source, kind, curve_class, flux_scale, reason
                       FROM plateau_fits ORDER BY band, model DESC""",
    "Segments": "SELECT * EXCLUDE (log_flux_start) FROM curve_segments ORDER BY band, segment",
    "Physics": """SELECT grb, z, COLUMNS('log_(lx|t_rest|lpeak|field|period)'),
                  array_to_string(closure_relations, ', ') AS closure_relations FROM burst_physics WHERE z > 0""",
    "Error fractions": "SELECT * FROM uncertainty_tables ORDER BY band, method, model DESC",
    "Dropped rows": "FROM dropped_rows",
    "Source": "FROM raw_versions",
    "Provenance": "SELECT * EXCLUDE (owner, inputs) FROM provenance WHERE grb IS NOT NULL",
}
_UNCERTAINTY = {
    "All bursts": """SELECT method, model, parameter, count(percent_change) AS bursts,
                     median(percent_change) AS median_change, median(placebo_percent_change) AS median_placebo
                     FROM uncertainty_tables GROUP BY ALL ORDER BY ALL""",
    "The paper's Table 2": "FROM paper_table_2 WHERE percent_change IS NOT NULL",
    "The paper's Table 3": "FROM paper_table_3 WHERE percent_change IS NOT NULL",
}
_OF_SAMPLE = {
    "Tests": "SELECT test, if(is_warning, 'warning', '') AS note, verdict FROM calibration_tests WHERE sample = $1",
    "The Dainotti relation": """SELECT analysis, network, n_bursts, parameter, median, sd, sigma_unit, at_bound,
                                converged FROM posterior_summary WHERE sample = $1 AND analysis NOT LIKE 'grid%'""",
    "Cosmology": """SELECT model, data, parameter, median, sd, at_bound, converged FROM cosmology_summary
                    WHERE sample = $1 AND parameter IN ('omega_m', 'w')""",
    "Bursts left out": """SELECT reason, count(*) AS bursts FROM sample_exclusions WHERE sample = $1
                          GROUP BY ALL ORDER BY 2 DESC, 1""",
}


def write(lake: Lake, folder: Path, progress: Callable[[str], None] = lambda _: None) -> Path:
    """Write the site, and give its first page."""
    stamps = folder / _STAMPS
    if not stamps.exists():
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} holds other files; give --out a new or empty folder")
        write_atomically(stamps, b"{}")
    with FileLock(folder / ".grb-report.lock"):
        versions = {owner: sha256(data) for owner, data in lake.manifests().items()}
        with connect(lake, reassess=True) as connection:
            unfresh = _unfresh(connection)
            bursts, drawn = rows(connection, _BURSTS), json.loads(stamps.read_bytes())
            for row in bursts:
                if row["status"] != "failed" and row["grb"] in unfresh:
                    row |= {"status": "stale", "note": unfresh[row["grb"]]}
            current = {
                row["grb"]: digest(figures.VERSION, versions.get(f"bursts/{row['grb']}"), unfresh.get(row["grb"]))
                for row in bursts
            }
            for gone in drawn.keys() - current.keys():
                for path in [path for path in (folder / "bursts").iterdir() if path.stem.partition("@")[0] == gone]:
                    path.unlink()
            stale = [
                name
                for name in current
                if drawn.get(name) != current[name] or not (folder / f"bursts/{name}.html").exists()
            ]
            for name in current.keys() - set(stale):
                progress(name)
            for name in spread(partial(_burst_page, folder), _pages(connection, stale), worth_a_process=40, chunk=8):
                progress(name)
            _overviews(lake, connection, folder, bursts, is_changed=drawn != current)
        write_atomically(stamps, json.dumps(current).encode())
    return folder / "index.html"


def _unfresh(connection: database.Connection) -> dict[str, str]:
    """Why each burst or sample that is stale or has failed is so."""
    query = """SELECT partition, first(reason ORDER BY state, rowid) FROM asset_status
               WHERE state IN ('stale', 'missing', 'failed') AND partition IS NOT NULL GROUP BY partition"""
    return dict(connection.execute(query).fetchall())


Page = tuple[str, str, list[figures.Scene], dict[str, list[dict[str, Any]]]]


def _pages(connection: database.Connection, names: list[str]) -> list[Page]:
    tables: dict[str, dict[str, list[dict[str, Any]]]] = {name: defaultdict(list) for name in names}
    for title, query in _OF_BURST.items():
        for row in rows(connection, f"FROM ({query}) WHERE grb IN (SELECT unnest($1::VARCHAR[]))", names):
            tables[row.pop("grb")][title].append(row)
    notes = dict(connection.execute("SELECT grb, concat_ws(': ', status, reason) FROM burst_status").fetchall())
    notes |= {name: f"stale: {why}" for name, why in _unfresh(connection).items() if notes.get(name) == "ok"}
    scenes = figures.scenes(connection, names)
    return [(name, notes[name], scenes.get(name, []), tables[name]) for name in names]


def _burst_page(folder: Path, page: Page) -> str:
    from grb_assets.plots.previews import forecast_preview, preview

    name, note, scenes, tables = page
    images = {f"{name}@{k}.png": scene for k, scene in enumerate(scenes)}
    for image, scene in images.items():
        write_atomically(folder / "bursts" / image, preview(scene.curve, scene.filled, scene.fits))
    section = site.Section(text=f"Status: {note}", images=list(images), tables=tables)
    sections = [section]
    for k, scene in enumerate(scenes):
        if scene.forecasts and is_live(scene.forecasts):
            latest, image = scene.forecasts[-1], f"{name}@forecast{k}.png"
            write_atomically(folder / "bursts" / image, forecast_preview(scene.curve, scene.forecasts))
            lines = outlook.described(scene.curve, latest, outlook.usual_times(latest))
            text = f"From data up to {outlook.duration(latest.made_from_s)} after the trigger."
            times = [{"when": when, "forecast": line} for when, line in lines.items()]
            sections.append(site.Section(f"Forecast, {scene.curve.band}", text, [image], {"": times}))
    site.write_page(folder / "bursts" / f"{name}.html", name, sections, depth=1)
    return name


def _overviews(
    lake: Lake, connection: database.Connection, folder: Path, bursts: list[dict[str, Any]], *, is_changed: bool
) -> None:
    def tables(queries: dict[str, str], *parameters: str) -> dict[str, list[dict[str, Any]]]:
        return {title: rows(connection, query, *parameters) for title, query in queries.items()}

    def relative(paths: list[Path]) -> list[str]:
        return [path.relative_to(folder).as_posix() for path in paths if path.suffix == ".png"]

    site.write_index(folder, bursts, is_simulated=lake.settings["product"] == "simulated")
    if is_changed:
        for old in folder.glob("classes/class_*"):
            old.unlink()
        for name, figure in figures.by_class(connection, None):
            figures.save(figure, folder / "classes" / name, overwrite=True)
    scores = site.Section(
        "Scores on hidden stretches", "Run `grb gap-benchmark` to score the methods on this lake's bursts."
    )
    if entry := lake.record(BENCHMARK.folder).entries.get("gap_benchmark"):
        images = []
        for file_name in entry.figure_files:
            with suppress(LostFileError):
                write_atomically(folder / "scores.png", lake.get(BENCHMARK.folder, file_name))
                images = ["scores.png"]
        shown = tables({"": "SELECT * REPLACE (len(left_out) AS left_out) FROM gap_benchmark ORDER BY crps"})
        shown |= tables({"Forecasts": "FROM forecast_benchmark"})
        scores = site.Section(scores.title, "Bursts that the network was trained on are left out.", images, shown)
    examples = site.Section("Examples by class", images=relative(sorted(folder.glob("classes/*.png"))), has_pdfs=True)
    site.write_page(folder / "methods.html", "Methods", [scores, examples])

    caution = "Any added rows shrink a fit's quoted errors. The placebo shows by how much, with no information added."
    site.write_page(
        folder / "uncertainty.html", "Uncertainty tables", [site.Section(text=caution, tables=tables(_UNCERTAINTY))]
    )

    sections, survey, unfresh = [], Survey(GRAPH, Environment(lake)), _unfresh(connection)
    for sample in survey.keys(SAMPLES):
        paths = sample_figures.write(survey, sample, folder / "calibration" / sample, with_pdf=True, overwrite=True)
        warning = f"These results are out of date: {unfresh[sample]}. " if sample in unfresh else ""
        sections.append(
            site.Section(
                title=f"Sample: {sample}",
                text=f"{warning}Quote the analysis default, with its tests.",
                images=relative(paths),
                tables=tables(_OF_SAMPLE, sample),
                has_pdfs=all(path.with_suffix(".pdf") in paths for path in paths),
            )
        )
    site.write_page(
        folder / "calibration.html", "Calibration", sections or [site.Section(text="Run `grb calibrate` first.")]
    )

    sentences, references = citations.owed(connection)
    cited = [
        {"used for": r.used_for, "reference": f"{r.author} et al. {r.year}, {r.journal} {r.volume} {r.pages}"}
        for r in references
    ]
    write_atomically(folder / "references.bib", citations.bibliography(connection).encode())
    made = tables({"": "SELECT * EXCLUDE (grb, inputs) FROM provenance WHERE grb IS NULL ORDER BY owner"})
    sections = [
        site.Section("Citations", " ".join(sentences), tables={"": cited}, link="references.bib"),
        site.Section("Shared results", "Each burst's own provenance is on its page.", tables=made),
    ]
    site.write_page(folder / "provenance.html", "Provenance", sections)
