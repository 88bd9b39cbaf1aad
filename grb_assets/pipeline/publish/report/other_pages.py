"""The pages of methods, uncertainty tables and sources."""

from pathlib import Path

from grb_assets.files import write_atomically
from grb_assets.lake import citations
from grb_assets.lake.database import Connection
from grb_assets.pipeline.publish import figures
from grb_assets.pipeline.publish.tables import rows
from grb_assets.plots import light_curves, site

_MEDIANS = """
    SELECT method, model, parameter, count(percent_change) AS bursts, median(percent_change) AS change,
           median(placebo_percent_change) AS placebo
    FROM uncertainty_tables GROUP BY ALL ORDER BY method, model DESC, parameter DESC"""
_PRINTED = {
    2: "FROM paper_table_2 WHERE percent_change IS NOT NULL",
    3: "SELECT *, 'paper' AS method FROM paper_table_3 WHERE percent_change IS NOT NULL",
}


def write(connection: Connection, folder: Path) -> None:
    """All three, and the references as BibTeX."""
    examples = {}
    for shape in figures.CLASSES:
        for name, (scene, *_) in figures.scenes(connection, figures.examples(connection, shape)[:1]).items():
            examples[shape] = name, light_curves.chart(scene.curve, scene.filled, scene.fits[:1])
    gaps = rows(connection, "SELECT *, n_gaps AS cases FROM gap_benchmark WHERE n_gaps > 0 ORDER BY crps")
    futures = rows(connection, "SELECT *, n_futures AS cases FROM forecast_benchmark WHERE cut_s IS NULL ORDER BY crps")
    site.write_page(folder, "methods.html", "methods", title="Methods", examples=examples, gaps=gaps, futures=futures)

    medians, printed = rows(connection, _MEDIANS), {key: rows(connection, query) for key, query in _PRINTED.items()}
    site.write_page(
        folder, "uncertainty.html", "uncertainty", title="Uncertainty tables", medians=medians, printed=printed
    )

    sentences, references = citations.owed(connection)
    made = rows(connection, "FROM provenance WHERE grb IS NULL")
    site.write_page(
        folder, "provenance.html", "provenance", title="Sources", sentences=sentences, references=references, made=made
    )
    write_atomically(folder / "references.bib", citations.bibliography(connection).encode())
