"""The list of assets. Each stands after those that it reads."""

from grb_assets.pipeline.bursts.burst_physics import BURST_PHYSICS
from grb_assets.pipeline.bursts.curve_segments import CURVE_SEGMENTS
from grb_assets.pipeline.bursts.forecasts import FORECASTS
from grb_assets.pipeline.bursts.plateau_fits import PLATEAU_FITS
from grb_assets.pipeline.bursts.raw_light_curves import RAW_LIGHT_CURVES
from grb_assets.pipeline.bursts.reconstruction import BILSTM_MODELS, RECONSTRUCTED_CURVES, SYMLOG_BATCHES
from grb_assets.pipeline.bursts.swift_catalogue import SWIFT_CATALOGUE
from grb_assets.pipeline.bursts.uncertainty_tables import UNCERTAINTY_TABLES
from grb_assets.pipeline.calibration.calibration_tests import CALIBRATION_TESTS
from grb_assets.pipeline.calibration.cosmology import COSMOLOGY_POSTERIORS, COSMOLOGY_SUMMARY
from grb_assets.pipeline.calibration.distances import DISTANCE_COVARIANCE, RECONSTRUCTED_DISTANCES
from grb_assets.pipeline.calibration.hubble_diagram import HUBBLE_DIAGRAM
from grb_assets.pipeline.calibration.plane_residuals import PLANE_RESIDUALS
from grb_assets.pipeline.calibration.plateau_sample import PLATEAU_SAMPLE
from grb_assets.pipeline.calibration.posteriors import MCMC_POSTERIORS, POSTERIOR_SUMMARY
from grb_assets.pipeline.calibration.selection_function import SELECTION_FUNCTION
from grb_assets.pipeline.calibration.supernovae import DISTANCE_NETWORK, PANTHEON_PLUS
from grb_assets.pipeline.engine.graph import Graph
from grb_assets.pipeline.population.gap_benchmark import GAP_BENCHMARK
from grb_assets.pipeline.population.population_bilstm import POPULATION_BILSTM
from grb_assets.pipeline.population.population_forecaster import POPULATION_FORECASTER
from grb_assets.pipeline.publish.burst_status import BURST_STATUS

GRAPH = Graph(
    (
        SWIFT_CATALOGUE,
        RAW_LIGHT_CURVES,
        PLATEAU_FITS,
        CURVE_SEGMENTS,
        BURST_PHYSICS,
        POPULATION_BILSTM,
        POPULATION_FORECASTER,
        SYMLOG_BATCHES,
        BILSTM_MODELS,
        RECONSTRUCTED_CURVES,
        UNCERTAINTY_TABLES,
        FORECASTS,
        GAP_BENCHMARK,
        BURST_STATUS,
        PANTHEON_PLUS,
        DISTANCE_NETWORK,
        PLATEAU_SAMPLE,
        RECONSTRUCTED_DISTANCES,
        DISTANCE_COVARIANCE,
        SELECTION_FUNCTION,
        MCMC_POSTERIORS,
        POSTERIOR_SUMMARY,
        PLANE_RESIDUALS,
        CALIBRATION_TESTS,
        HUBBLE_DIAGRAM,
        COSMOLOGY_POSTERIORS,
        COSMOLOGY_SUMMARY,
    ),
    location=f"{__name__}:GRAPH",
)
