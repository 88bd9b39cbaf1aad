"""`grb demo`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from grb_assets.cli import display
from grb_assets.cli.options import environment
from grb_assets.errors import InputError
from grb_assets.pipeline.settings import BurstSettings


def demo(
    *,
    lake: Annotated[Path, typer.Option(help="A folder for the demo's own lake.")] = Path("grb_demo"),
    bursts: Annotated[int, typer.Option(help="How many bursts to simulate.", min=16, max=99_999)] = 60,
    settings: BurstSettings,
) -> None:
    """Run the whole graph on real supernovae and simulated bursts, with no network."""
    from grb_assets.cli.bursts import process
    from grb_assets.cli.calibrate import run_calibration
    from grb_assets.cli.publish import report
    from grb_assets.defs.launch import execute
    from grb_assets.pipeline.bursts import selection
    from grb_assets.pipeline.publish import tables
    from grb_assets.sources.simulator import PLANE

    env = environment(lake, create=True)
    if env.lake.settings["product"] != "simulated" and env.lake.manifests().keys() - {"shared/population_bilstm"}:
        raise InputError(f"{lake} holds real data; the demo needs a lake of its own")
    env.lake.configure(product="simulated", simulated_bursts=bursts)
    selection.update_catalogue(env)
    problems = process(env, selection.listed(env), settings)
    problems += run_calibration(env, "lake", {"seed": settings.seed})[1]
    execute(env, "score_methods", config={"max_gaps": 150}).raise_failure()
    execute(env, "publish")

    with tables.connect(env.lake) as connection:
        print("\nGaps hidden from the simulated bursts, by method:")
        columns = "method, round(columns('median_excess|crps|cover'), 4)"
        display.table(connection.sql(f"SELECT {columns} FROM gap_benchmark ORDER BY crps"))
        print("The simulated Dainotti plane, from light curves to posterior:")
        display.table(
            connection.sql(
                """SELECT parameter, injected::DOUBLE AS injected, round(median, 3) AS recovered, round(sd, 3) AS sd
                   FROM posterior_summary JOIN (SELECT unnest($1) AS parameter, unnest($2) AS injected)
                   USING (parameter)
                   WHERE sample = 'simulated' AND analysis = 'default' ORDER BY 1""",
                params=[list(PLANE), list(PLANE.values())],
            )
        )
    report(lake=lake)
    print(f"Dagster's UI: grb ui --lake {shlex.quote(str(lake))}")
    display.finish(problems)
