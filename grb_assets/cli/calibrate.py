"""`grb calibrate`."""

from typing import TYPE_CHECKING

from grb_assets.cli import display
from grb_assets.cli.options import DEFAULT_LAKE, LakePath, Mirror, absolute
from grb_assets.errors import GrbError
from grb_assets.pipeline.settings import CalibrationSettings

if TYPE_CHECKING:
    from grb_assets.pipeline.archive import Archive
    from grb_assets.pipeline.calibration import Calibration

_SUMMARY = """
    SELECT analysis, any_value(n_bursts) AS bursts, {}, any_value(sigma_unit) AS sigma_unit
    FROM posterior_summary WHERE sample = $1 AND analysis NOT LIKE 'grid%' GROUP BY ALL ORDER BY 1
"""
_COSMOLOGY = """
    SELECT model, data,
           string_agg(format('{} = {:.3f} ± {:.3f}', parameter, median, sd), ', ' ORDER BY parameter) AS result
    FROM cosmology_summary WHERE sample = $1 AND parameter IN ('omega_m', 'w') GROUP BY ALL ORDER BY 1, 2 DESC
"""


def calibrate(*, lake: LakePath = DEFAULT_LAKE, mirror: Mirror = None, settings: CalibrationSettings) -> None:
    """Reconstruct distances, and fit the Dainotti relation and cosmology to a sample."""
    from grb_assets.lake import database
    from grb_assets.lake.store import Lake
    from grb_assets.pipeline.archive import Archive
    from grb_assets.pipeline.calibration import Calibration

    archive = Archive(Lake.open(lake, create=settings.sample != "lake"), absolute(mirror))
    study = Calibration.prepared(archive, settings)
    errors = launch(study)

    shown = ["a", "b", "c0", *["k"] * settings.evolution, "sigma_int"]
    columns = (f"any_value(format('{{:.3f}} ± {{:.3f}}', median, sd)) FILTER (parameter = '{p}') AS {p}" for p in shown)
    with database.connect(archive.lake) as connection:
        display.table(connection.sql(_SUMMARY.format(", ".join(columns)), params=[study.name]))
        display.table(connection.sql(_COSMOLOGY, params=[study.name]))
    if left_out := study.chosen.exclusions:
        print(f"{len(left_out)} of the lake's bursts are not in the sample; sample_exclusions says why.")
    print(f"Figures: {archive.lake.root / 'figures' / study.name}")
    display.finish(errors)


def launch(study: "Calibration") -> list[str]:
    """Materialise a calibration. Print its checks' warnings, and give their errors."""
    from grb_assets.defs.launch import run_calibration
    from grb_assets.pipeline.calibration import UPSTREAM

    with display.progress("Calibrating", list(UPSTREAM)) as advance:
        findings = run_calibration(study, advance)
    for finding in findings:
        if not finding.is_error:
            display.note(f"warning: {finding.text}")
    return [finding.text for finding in findings if finding.is_error]


def refresh_dependents(archive: "Archive") -> list[str]:
    """Redo the calibration of the lake's own sample, if there is one and its bursts have changed."""
    if not {"sample-lake", "sample-simulated"} & set(archive.lake.names("shared")):
        return []
    from grb_assets.pipeline.calibration import Calibration

    errors = []
    for study in Calibration.stale_of_lake(archive):
        try:
            errors += launch(study)
            print("Recalibrated the lake's sample.")
        except GrbError as error:
            display.note(f"warning: the lake's sample is no longer calibrated: {error}")
    return errors
