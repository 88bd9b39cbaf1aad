"""The list of commands."""

import typer

from grb_assets.cli import bursts, calibrate, demo, doctor, files, forecast, network, publish, query, remove, services
from grb_assets.cli.options import with_settings

app = typer.Typer(
    help="Reconstruct Swift light curves, fit their plateaus and calibrate the Dainotti relation.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for name, command in {
    "demo": demo.demo,
    "run": bursts.run,
    "import": bursts.import_files,
    "remove": remove.remove,
    "calibrate": calibrate.calibrate,
    "inspect": files.inspect,
    "reconstruct": files.reconstruct,
    "fit": files.fit,
    "forecast": forecast.forecast,
    "gap-benchmark": network.gap_benchmark,
    "retrain": network.retrain,
    "ui": services.ui,
    "worker": services.worker,
    "status": query.status,
    "sql": query.sql,
    "plot": publish.plot,
    "report": publish.report,
    "export": publish.export,
    "doctor": doctor.doctor,
}.items():
    app.command(name)(with_settings(command))  # type: ignore[arg-type]
