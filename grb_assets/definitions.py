"""The Dagster code location, on the lake and mirror that `GRB_LAKE` and `GRB_MIRROR` name."""

import os
from pathlib import Path

from grb_assets.defs.build import definitions
from grb_assets.defs.resources import LakeResource

defs = definitions(
    LakeResource(
        path=str(Path(os.environ.get("GRB_LAKE", "data_lake")).resolve()), mirror=os.environ.get("GRB_MIRROR", "")
    )
)
