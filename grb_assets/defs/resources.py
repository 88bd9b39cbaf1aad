"""The lake as a resource."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
from pydantic import Field

from grb_assets.defs.runs import alive
from grb_assets.lake.store import Lake
from grb_assets.pipeline.engine.environment import Environment


class LakeResource(dg.ConfigurableResource):
    """Where results go, and where remote files come from."""

    path: str = Field(description="The lake's folder.")
    mirror: str = Field(default="", description="A folder or URL with the remote files as host/path; empty for none.")
    folder: str = Field(default=".", description="Where relative paths, such as a sample's, start.")

    def environment(self) -> Environment:
        """The lake, with where its inputs come from."""
        return Environment(Lake.open(self.path, create=True), self.mirror or None, Path(self.folder).resolve())

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator["LakeResource"]:
        if context.run is None or context.instance is None:
            yield self
        else:
            with alive(self.environment().lake, context.instance, context.run.run_id):
                yield self
