"""Calibrating the Dainotti relation."""

import io
import os
import warnings
from typing import TYPE_CHECKING, Literal

from grb_assets.api import lakes
from grb_assets.api.lakes import AnyPath
from grb_assets.errors import GrbError
from grb_assets.files import write_atomically
from grb_assets.lake.store import Lake
from grb_assets.pipeline.settings import CalibrationSettings
from grb_assets.sources.names import lake_key

if TYPE_CHECKING:
    import pandas as pd
    from astropy.table import Table


def calibrate(
    sample: "AnyPath | pd.DataFrame | Table | None" = None,
    *,
    name: str | None = None,
    lake: AnyPath | None = None,
    mirror: AnyPath | None = None,
    where: str | None = None,
    platinum_cuts: bool | None = None,
    flux_limit: float | None = None,
    anchor: Literal["pantheon", "pantheon-desi", "union3", "chronometers"] | None = None,
    network: Literal["ensemble", "paper", "gp", "lcdm"] | None = None,
    members: int | None = None,
    m_b: float | None = None,
    device: Literal["cpu", "cuda", "mps"] | None = None,
    evolution: bool | None = None,
    grid: bool | None = None,
    max_steps: int | None = None,
    seed: int | None = None,
) -> "pd.DataFrame":
    """Calibrate the Dainotti relation on a sample, as `grb calibrate` does, and keep the results in a lake.

    Settings stay with the sample. One that is None keeps its stored value, which at first is the default given here.

    Args:
        sample: "platinum" (the default), "lake", a ready or named sample, a file, a DataFrame or an astropy table.
        name: What the sample is kept as. A table with no name is kept as "table".
        lake: The lake's folder, which is made if need be. The default is that of `open_lake`.
        mirror: A folder or URL with the remote files. The default is the variable `GRB_MIRROR`.
        where: An SQL condition that cuts the sample. It needs a `name`.
        platinum_cuts: Keep only the lake's bursts that pass the Platinum criteria a to d (False).
        flux_limit: The plateau flux in erg/cm2/s at which the sample is cut (0, for none).
        anchor: The measurements that distances come from ("pantheon").
        network: How distances are reconstructed ("ensemble").
        members: Realisations of the distance network (200).
        m_b: Absolute magnitude of the supernovae (-19.35).
        device: Where PyTorch trains the network ("cpu").
        evolution: Also fit an evolution of the plateau luminosity as (1 + z)^k (False).
        grid: Also run the paper's study of likelihoods and priors (False).
        max_steps: Steps after which a chain that has not converged gives up (20,000).
        seed: Of every random number (0).

    Returns:
        The sample's rows of `posterior_summary`. Quote those whose `analysis` is "default".

    Raises:
        GrbError: If the sample is too small, or a check fails. A test's warning is a Python warning.

    Example:
        >>> calibrate(name="near", where="z < 1.5").query("analysis == 'default'")
    """
    typed = {key: value for key, value in locals().items() if key in CalibrationSettings.model_fields}
    changes = CalibrationSettings.checked(**{k: v for k, v in typed.items() if v is not None and k != "sample"}).given()

    from grb_assets.defs.calibration import calibrate as run_calibration
    from grb_assets.pipeline.calibration.samples import typed_or_implied
    from grb_assets.pipeline.engine.environment import Environment

    store = Lake.open(lakes.folder(lake), create=True)
    env = Environment(store, str(mirror or os.environ.get("GRB_MIRROR", "")) or None)
    if sample is None:
        sample = typed_or_implied(env, changes, name)
    elif not isinstance(sample, str | os.PathLike):
        name, data = lake_key(name or "table"), _as_file(sample)
        write_atomically(sample := store.root / "samples" / f"{name}.csv", data)
    key, outcome = run_calibration(env, str(sample), changes, name=name)
    if outcome.errors:
        raise GrbError("; ".join(outcome.errors))
    with lakes.open_lake(store.root) as connection:
        verdicts = connection.execute("SELECT verdict FROM calibration_tests WHERE sample = $1 AND is_warning", [key])
        for warning in [*outcome.warnings, *(verdict for (verdict,) in verdicts.fetchall())]:
            warnings.warn(warning, stacklevel=2)
        return connection.sql("FROM posterior_summary WHERE sample = $1", params=[key]).df()


def _as_file(table: "pd.DataFrame | Table") -> bytes:
    """An astropy table keeps its units, as ECSV."""
    if not hasattr(table, "colnames"):
        return table.to_csv().encode()
    table.write(text := io.StringIO(), format="ascii.ecsv", delimiter=",")
    return text.getvalue().encode()
