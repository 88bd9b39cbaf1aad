"""Named selections of assets."""

import dagster as dg

from grb_assets.pipeline import burst_steps, calibration

process_bursts = dg.define_asset_job(
    "process_bursts", list(burst_steps.UPSTREAM), description="Fetch, reconstruct and fit the chosen bursts."
)
update_catalogue = dg.define_asset_job(
    "update_catalogue", ["swift_catalogue"], description="Fetch the catalogues, and add a partition for each burst."
)
calibrate = dg.define_asset_job(
    "calibrate", list(calibration.UPSTREAM), description="Distances, the Dainotti relation and cosmology for a sample."
)
publish = dg.define_asset_job("publish", ["burst_status"], description="Refresh grb.duckdb, and check all bursts.")
score_methods = dg.define_asset_job(
    "score_methods", ["gap_benchmark"], description="Score the methods on stretches hidden from the lake's bursts."
)
retrain_population = dg.define_asset_job(
    "retrain_population",
    ["population_bilstm"],
    config={"ops": {"population_bilstm": {"config": {"action": "retrain"}}}},
    description="Train the population BiLSTM anew on the lake's bursts.",
)
JOBS = [process_bursts, update_catalogue, calibrate, publish, score_methods, retrain_population]
