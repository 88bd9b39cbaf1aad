"""Commands that train and score the reconstruction methods on a lake's bursts."""

from typing import Annotated

import typer

from grb_assets.cli import display
from grb_assets.cli.options import DEFAULT_LAKE, LakePath
from grb_assets.pipeline.settings import BenchmarkSettings, TrainingSettings


def retrain(
    *,
    restore: Annotated[bool, typer.Option("--restore", help="Go back to the network that ships.")] = False,
    lake: LakePath = DEFAULT_LAKE,
    settings: TrainingSettings,
) -> None:
    """Train the population BiLSTM anew on the lake's bursts. The next run redoes their reconstructions."""
    from grb_assets.defs.launch import materialize
    from grb_assets.lake import database
    from grb_assets.lake.store import Lake
    from grb_assets.pipeline.archive import Archive

    archive = Archive(Lake.open(lake))
    config = {"population_bilstm": settings.model_dump() | {"action": "restore" if restore else "retrain"}}
    with display.progress("Training", ["population_bilstm"]) as advance:
        materialize(archive, "retrain_population", ["population_bilstm"], config, advance)
    with database.connect(archive.lake) as connection:
        display.table(connection.sql("SELECT origin, len(trained_on) AS bursts, weights_path FROM population_bilstm"))


def gap_benchmark(*, lake: LakePath = DEFAULT_LAKE, settings: BenchmarkSettings) -> None:
    """Score the methods on stretches hidden from the lake's bursts, less those that the network was trained on."""
    from grb_assets.defs.launch import materialize
    from grb_assets.lake import database
    from grb_assets.lake.store import Lake
    from grb_assets.pipeline.archive import Archive
    from grb_assets.pipeline.benchmark import OWNER

    archive = Archive(Lake.open(lake))
    with display.progress("Scoring", ["gap_benchmark"]) as advance:
        materialize(archive, "score_methods", ["gap_benchmark"], {"gap_benchmark": settings.model_dump()}, advance)
    with database.connect(archive.lake) as connection:
        scores = "round(columns('median_excess|mse|crps|cover'), 4)"
        display.table(connection.sql(f"SELECT method, n_bursts, n_gaps, {scores} FROM gap_benchmark ORDER BY crps"))
        seen = [
            name
            for (name,) in connection.sql("SELECT DISTINCT unnest(left_out) FROM gap_benchmark ORDER BY 1").fetchall()
        ]
    if seen:
        more = f" and {len(seen) - 10} more (see gap_benchmark.left_out)" * (len(seen) > 10)
        print(f"Left out, since the network was trained on them: {', '.join(seen[:10])}{more}")
    print(f"Plot: {archive.lake.root / OWNER / archive.lake.record(OWNER).entries['gap_benchmark'].files['figure']}")
