"""Named selections of assets."""

import dagster as dg

from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.bursts.selection import BURSTS
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.calibration.supernovae import SUPERNOVAE
from grb_assets.pipeline.population.networks import POPULATION

BURST_ASSETS = GRAPH.names(BURSTS)

process_bursts = dg.define_asset_job(
    "process_bursts", ["swift_catalogue", *BURST_ASSETS], description="Fetch, reconstruct and fit the chosen bursts."
)
update_catalogue = dg.define_asset_job(
    "update_catalogue", ["swift_catalogue"], description="Fetch the catalogues, and add a partition for each burst."
)
calibrate = dg.define_asset_job(
    "calibrate",
    GRAPH.names(SUPERNOVAE, SAMPLES),
    description="Distances, the Dainotti relation and cosmology for a sample. For your own, set `sample` to a path.",
)
publish = dg.define_asset_job("publish", ["burst_status"], description="Refresh grb.duckdb, and check all bursts.")
score_methods = dg.define_asset_job(
    "score_methods", ["gap_benchmark"], description="Score the methods on stretches hidden from the lake's bursts."
)
retrain_population = dg.define_asset_job(
    "retrain_population",
    GRAPH.names(POPULATION),
    config={"ops": {"population_bilstm": {"config": {"origin": "retrained"}}}},
    description="Train the population's networks anew on the lake's bursts.",
)
JOBS = [process_bursts, update_catalogue, calibrate, publish, score_methods, retrain_population]
