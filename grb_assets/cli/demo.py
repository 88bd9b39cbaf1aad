"""`grb demo`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from grb_assets.cli import display
from grb_assets.errors import InputError
from grb_assets.pipeline.settings import BurstSettings, CalibrationSettings


def demo(
    *,
    lake: Annotated[Path, typer.Option(help="A folder for the demo's own lake.")] = Path("grb_demo"),
    bursts: Annotated[int, typer.Option(help="How many bursts to simulate.", min=16, max=99_999)] = 60,
    settings: BurstSettings,
) -> None:
    """Run the whole graph on real supernovae and simulated bursts, with no network."""
    from grb_assets.cli.bursts import process
    from grb_assets.cli.calibrate import launch
    from grb_assets.cli.publish import report
    from grb_assets.defs.launch import materialize
    from grb_assets.lake import database
    from grb_assets.lake.store import Lake
    from grb_assets.pipeline.archive import Archive
    from grb_assets.pipeline.calibration import Calibration
    from grb_assets.sources.simulator import PLANE

    archive = Archive(Lake.open(lake, create=True))
    if archive.lake.settings["product"] != "simulated" and archive.lake.manifests():
        raise InputError(f"{lake} holds real data; the demo needs a lake of its own")
    archive.lake.configure(product="simulated", simulated_bursts=bursts)
    archive.update_catalogue()
    problems = process(archive, list(archive.catalogue()), settings, with_catalogue=True)
    problems += launch(Calibration(archive, CalibrationSettings(sample="lake", seed=settings.seed)))
    materialize(archive, "score_methods", ["gap_benchmark", "burst_status"], {"gap_benchmark": {"max_gaps": 150}})

    with database.connect(archive.lake) as connection:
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
