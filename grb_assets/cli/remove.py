"""`grb remove`."""

from typing import Annotated

import typer

from grb_assets.cli import display
from grb_assets.cli.options import DEFAULT_LAKE, LakePath, environment
from grb_assets.errors import InputError


def remove(
    names: Annotated[list[str] | None, typer.Argument(help="Bursts, such as 060418 or 'GRB 060418'.")] = None,
    *,
    method: Annotated[str | None, typer.Option(help="Take out only this method's results.")] = None,
    calibration: Annotated[str | None, typer.Option(help="Take out this sample's calibration.")] = None,
    network: Annotated[str | None, typer.Option(help="With --calibration: only this network's distances.")] = None,
    lake: LakePath = DEFAULT_LAKE,
) -> None:
    """Take bursts, one of their methods, or a calibration out of the lake. Downloads and your own files stay."""
    from grb_assets.cli.bursts import settle
    from grb_assets.pipeline.assets import GRAPH
    from grb_assets.pipeline.bursts.selection import BURSTS
    from grb_assets.pipeline.calibration.samples import SAMPLES
    from grb_assets.pipeline.engine import removal
    from grb_assets.pipeline.engine.survey import Survey
    from grb_assets.pipeline.publish import sample_figures
    from grb_assets.pipeline.watch import marks
    from grb_assets.sources.names import resolve

    typed = [name for name in names or [] if name.upper() != "GRB"]
    if bool(typed) == bool(calibration) or (method and calibration) or (network and typed):
        raise InputError("name some bursts, with or without --method, or else give --calibration")
    env = environment(lake)
    if calibration:
        scope, variant, keys, problems = SAMPLES, network, [calibration], []
        if calibration not in (held := env.lake.names(SAMPLES.folder)):
            raise InputError(f"expected a calibrated sample ({', '.join(held) or 'none'}), got {calibration!r}")
        if network == env.lake.record(SAMPLES.owner(calibration)).settings.get("network", ""):
            raise InputError(f"the chains of {calibration} use {network}; first calibrate with another --network")
    else:
        keys, unknown = resolve(typed, env.lake.names())
        scope, variant, problems = BURSTS, method, [str(error) for error in unknown]

    for key in keys:
        if not variant:
            marks.forget(env.lake, key)
            removal.remove_partition(GRAPH, env, scope, key)
            print(f"Removed {key}")
        elif removal.remove_variant(GRAPH, env, scope, key, variant):
            print(f"Removed {variant} from {key}")
        else:
            problems.append(
                f"{key} has no {variant}, only {', '.join(env.lake.record(scope.owner(key)).variants) or 'none'}"
            )
    if calibration:
        sample_figures.refresh(Survey(GRAPH, env), calibration)
    display.finish([*problems, *settle(env)])
