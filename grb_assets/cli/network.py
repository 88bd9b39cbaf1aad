"""Commands that train and score the reconstruction methods on a lake's bursts."""

from typing import Annotated

import typer

from grb_assets.cli import display
from grb_assets.cli.options import DEFAULT_LAKE, LakePath, environment
from grb_assets.pipeline.settings import BenchmarkSettings, TrainingSettings


def retrain(
    *,
    restore: Annotated[bool, typer.Option("--restore", help="Go back to the networks that ship.")] = False,
    lake: LakePath = DEFAULT_LAKE,
    settings: TrainingSettings,
) -> None:
    """Train the BiLSTM and the forecaster anew on the lake's bursts. The next run redoes what rests on them."""
    from grb_assets.defs.launch import execute
    from grb_assets.pipeline.publish import tables

    env, config = environment(lake), settings.given() | {"origin": "shipped" if restore else "retrained"}
    with display.progress("Training", [""]) as advance:
        execute(env, "retrain_population", config=config, on_progress=lambda done: advance(done.key)).raise_failure()
    display.kept_settings(settings, TrainingSettings(**env.lake.record("shared/population_bilstm").settings))
    with tables.connect(env.lake) as connection:
        display.table(connection.sql("SELECT origin, len(trained_on) AS bursts, weights_path FROM population_bilstm"))


def gap_benchmark(*, lake: LakePath = DEFAULT_LAKE, settings: BenchmarkSettings) -> None:
    """Score the methods and the forecasts on the lake's bursts, less those that the networks were trained on."""
    from grb_assets.defs.launch import execute
    from grb_assets.pipeline.population.gap_benchmark import BENCHMARK
    from grb_assets.pipeline.publish import tables

    env = environment(lake)
    with display.progress("Scoring", [""]) as advance:
        execute(
            env, "score_methods", config=settings.given(), on_progress=lambda done: advance(done.key)
        ).raise_failure()
    record = env.lake.record(BENCHMARK.folder)
    display.kept_settings(settings, BenchmarkSettings(**record.settings))
    with tables.connect(env.lake) as connection:
        scores = "round(columns('median_excess|mse|crps|cover'), 4)"
        display.table(connection.sql(f"SELECT method, n_bursts, n_gaps, {scores} FROM gap_benchmark ORDER BY crps"))
        print("Forecasts, from the same curves cut short:")
        display.table(connection.sql(f"SELECT method, cut_s, n_futures, {scores} FROM forecast_benchmark"))
        seen = tables.columns(connection, "SELECT DISTINCT unnest(left_out) AS grb FROM gap_benchmark ORDER BY 1")[
            "grb"
        ]
    if len(seen):
        more = f" and {len(seen) - 10} more (see gap_benchmark.left_out)" if len(seen) > 10 else ""
        print(f"Left out, since the network was trained on them: {', '.join(seen[:10])}{more}")
    for file_name in record.entries["gap_benchmark"].figure_files:
        print(f"Plot: {env.lake.root / record.owner / file_name}")
