"""The assets from Pantheon+ and a plateau sample to the posteriors."""

from collections.abc import Iterator

import dagster as dg

from grb_assets.defs import metadata
from grb_assets.defs.resources import LakeResource
from grb_assets.lake import database
from grb_assets.pipeline import checks, figures
from grb_assets.pipeline.calibration import CODE_VERSIONS, UPSTREAM, Calibration
from grb_assets.pipeline.settings import CalibrationSettings

_GROUPS = {
    "plateau_sample": "plateaus",
    **dict.fromkeys(
        ["pantheon_plus", "distance_network", "reconstructed_distances", "distance_covariance"], "distances"
    ),
    **dict.fromkeys(["cosmology_posteriors", "cosmology_summary"], "cosmology"),
}
_FIGURES = {
    "reconstructed_distances": "distances",
    "mcmc_posteriors": "corner_*",
    "posterior_summary": "[gp]*",
    "hubble_diagram": "hubble*",
}
_FROM_BURSTS = {"plateau_sample": ("plateau_fits", "swift_catalogue")}


class CalibrationConfig(dg.Config, CalibrationSettings):
    """The Launchpad's settings."""


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            asset,
            deps=[*upstream, *_FROM_BURSTS.get(asset, ())],
            group_name=_GROUPS.get(asset, "calibration"),
            code_version=CODE_VERSIONS[asset],
            skippable=True,
            **metadata.described(asset),
        )
        for asset, upstream in UPSTREAM.items()
    ],
    check_specs=[dg.AssetCheckSpec(c.name, asset=c.asset, description=c.meaning) for c in checks.CALIBRATION],
    can_subset=True,
)
def calibration(
    context: dg.AssetExecutionContext, config: CalibrationConfig, lake: LakeResource
) -> Iterator[dg.MaterializeResult | dg.AssetObservation | dg.AssetCheckResult]:
    """Calibrate one sample, redoing only what has changed."""
    archive = lake.archive()
    study = Calibration(archive, CalibrationSettings.checked(**config.only(*CalibrationSettings.model_fields)))
    with database.publishing(archive.lake):
        for asset in (asset for asset in UPSTREAM if dg.AssetKey(asset) in context.selected_asset_keys):
            try:
                record, entries = study.make(asset)
            except Exception:
                figures.drop_outdated(archive.lake, study.name)
                raise
            yield metadata.result(archive.lake, record, asset, entries)
    # The figures draw on several assets, so they come once all are made.
    drawn = figures.of_calibration(archive.lake, study.name)
    for asset, pattern in _FIGURES.items():
        if dg.AssetKey(asset) in context.selected_asset_keys and (paths := sorted(drawn.glob(f"{pattern}.png"))):
            yield dg.AssetObservation(asset, metadata={f"figure {path.stem}": metadata.image(path) for path in paths})
    selected = {key.name for key in context.selected_asset_check_keys}
    for check in (check for check in checks.CALIBRATION if check.name in selected):
        yield metadata.verdict(check, check.findings(archive.lake, study.name))
