"""The Dagster code location, on the lake and mirror that `GRB_LAKE` and `GRB_MIRROR` name."""

import os
from pathlib import Path

# Work is spread over processes. Threads for matrices this small would only compete with them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from grb_assets.defs.build import definitions
from grb_assets.defs.resources import LakeResource

defs = definitions(
    LakeResource(
        path=str(Path(os.environ.get("GRB_LAKE") or "data_lake").resolve()),
        mirror=os.environ.get("GRB_MIRROR", ""),
        folder=os.environ.get("GRB_FOLDER") or str(Path.cwd()),
    )
)
