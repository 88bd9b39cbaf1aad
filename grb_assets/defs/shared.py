"""Assets that stand before and after all bursts."""

from typing import Any

import dagster as dg
from pydantic import Field

from grb_assets.defs import metadata
from grb_assets.defs.bursts import PARTITIONS
from grb_assets.defs.resources import LakeResource
from grb_assets.lake import database
from grb_assets.pipeline import archive, benchmark, population, selection
from grb_assets.pipeline.burst_steps import UPSTREAM
from grb_assets.pipeline.settings import BenchmarkSettings, TrainingSettings


class CatalogueConfig(dg.Config):
    """The Launchpad's settings."""

    add_partitions: bool = Field(default=True, description="Add a partition for each listed burst, ready to backfill.")


class PopulationConfig(dg.Config, TrainingSettings):
    """The Launchpad's settings."""

    action: str = Field(
        default="keep", description="keep, retrain (on the lake's bursts) or restore (the shipped one)."
    )


class BenchmarkConfig(dg.Config, BenchmarkSettings):
    """The Launchpad's settings."""


@dg.asset(group_name="archive", code_version=archive.CATALOGUE_VERSION, **metadata.described("swift_catalogue"))
def swift_catalogue(
    context: dg.AssetExecutionContext, config: CatalogueConfig, lake: LakeResource
) -> dg.MaterializeResult:
    source = lake.archive()
    record = source.update_catalogue()
    if config.add_partitions:
        context.instance.add_dynamic_partitions(
            str(PARTITIONS.name), selection.lake_names(source.lake, list(source.catalogue()))
        )
        database.refresh(source.lake)
    return metadata.result(source.lake, record, "swift_catalogue")


@dg.asset(group_name="reconstruction", code_version=population.CODE_VERSION, **metadata.described("population_bilstm"))
def population_bilstm(config: PopulationConfig, lake: LakeResource) -> dg.MaterializeResult:
    store = lake.archive().lake
    settings = TrainingSettings.checked(**config.only(*TrainingSettings.model_fields))
    return metadata.result(store, population.make(store, config.action, settings), "population_bilstm")


@dg.asset(
    deps=["raw_light_curves", "population_bilstm"],
    group_name="reconstruction",
    code_version=benchmark.CODE_VERSION,
    **metadata.described("gap_benchmark"),
)
def gap_benchmark(config: BenchmarkConfig, lake: LakeResource) -> dg.MaterializeResult:
    store = lake.archive().lake
    record = benchmark.make(store, BenchmarkSettings.checked(**config.only(*BenchmarkSettings.model_fields)))
    database.refresh(store)
    return metadata.result(store, record, "gap_benchmark")


@dg.asset(deps=list(UPSTREAM), group_name="lake", **metadata.described("burst_status"))
def burst_status(lake: LakeResource) -> dg.MaterializeResult:
    store = lake.archive().lake
    with database.connect(store) as connection:
        counts = dict(connection.execute("SELECT status, count(*) FROM burst_status GROUP BY ALL").fetchall())
    shown: dict[str, Any] = {
        "dagster/row_count": sum(counts.values()),
        "database": dg.MetadataValue.path(database.refresh(store)),
    }
    return dg.MaterializeResult(metadata={**shown, **counts})
