"""Checks across all bursts. They sit on `burst_status`, since a check on a partitioned asset sees one burst."""

from collections.abc import Iterator

import dagster as dg

from grb_assets.defs import metadata
from grb_assets.defs.resources import LakeResource
from grb_assets.pipeline.checks import BURSTS


@dg.multi_asset_check(specs=[dg.AssetCheckSpec(c.name, asset=c.asset, description=c.meaning) for c in BURSTS])
def burst_checks(lake: LakeResource) -> Iterator[dg.AssetCheckResult]:
    for check in BURSTS:
        yield metadata.verdict(check, check.findings(lake.archive().lake))
