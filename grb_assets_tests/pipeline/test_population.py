import numpy as np
import pytest

import grb_assets
from grb_assets.errors import NoResultError
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.bursts import selection
from grb_assets.pipeline.engine.runner import Run
from grb_assets.pipeline.publish import tables
from grb_assets_tests.helpers import BURST_ASSETS, make, name_of, process, raised, sql, states

RETRAIN = {"origin": "retrained", "steps": 5, "networks": 1, "hold_out": 0.4}
FORECASTS = "SELECT grb, time_s, log_flux FROM forecasts ORDER BY ALL"
CURVES = (
    "SELECT grb, sum(log_flux ORDER BY time_s) FROM reconstructed_curves WHERE method = 'bilstm' GROUP BY 1 ORDER BY 1"
)


def test_retraining_records_its_bursts_and_the_benchmark_leaves_them_out(env, mirror):
    for number in range(4, 11):
        mirror.add(number)
    selection.update_catalogue(env)
    names, lake = [name_of(k) for k in range(1, 11)], env.lake
    process(env, names, method="bilstm")
    curves, forecasts = sql(lake, CURVES), sql(lake, FORECASTS)

    make(env, ["population_bilstm"], **RETRAIN)
    ((origin, seen),) = sql(lake, "SELECT origin, trained_on FROM population_bilstm")
    assert origin == "retrained" and set() < set(seen) < set(names)
    assert set(states(env, "bilstm_models").values()) == {"stale"}
    process(env, names, method="bilstm")
    assert sql(lake, CURVES) != curves and sql(lake, FORECASTS) != forecasts
    assert sql(lake, "SELECT origin, trained_on FROM population_forecaster") == [(origin, seen)]

    make(env, ["gap_benchmark"], methods="bilstm, linear")
    rows = sql(lake, "SELECT method, n_bursts, left_out FROM gap_benchmark")
    assert rows == [(method, 10 - len(seen), seen) for method in ("bilstm", "linear")]
    scored = sql(lake, "SELECT method, n_futures FROM forecast_benchmark WHERE cut_s IS NULL")
    assert [method for method, count in scored if 0 < count <= 4 * (10 - len(seen))] == ["network", "1/t"]
    (figure,) = lake.record("shared/gap_benchmark").entries["gap_benchmark"].figure_files
    assert lake.get("shared/gap_benchmark", figure)[1:4] == b"PNG"

    make(env, ["population_bilstm"], origin="shipped")
    process(env, names, method="bilstm")
    assert sql(lake, CURVES) == curves and sql(lake, FORECASTS) == forecasts


def test_python_uses_a_lakes_own_networks_for_its_bursts_unless_they_are_stale(env):
    name, lake = name_of(1), env.lake.root
    process(env, [name], method="bilstm")
    make(env, ["population_bilstm"], **RETRAIN | {"hold_out": 0})
    process(env, [name], method="bilstm")
    for function, table in ((grb_assets.reconstruct, "reconstructed_curves"), (grb_assets.forecast, "forecasts")):
        stored = np.ravel(sql(env.lake, f"SELECT log_flux FROM {table} ORDER BY time_s"))
        np.testing.assert_allclose(function(name, lake=lake).log_flux, stored)
        assert abs(function(grb_assets.read(name, lake=lake)).log_flux - stored).max() > 0.01

    with raised("population_forecaster"), pytest.raises(NoResultError, match="stale; `grb retrain`"):
        grb_assets.forecast(name, lake=lake)


def test_a_new_burst_sets_off_no_training_until_it_is_asked_for(env):
    trained_on, settings = "SELECT len(trained_on) FROM population_bilstm", RETRAIN | {"hold_out": 0}
    process(env, [name_of(1)])
    make(env, ["population_bilstm"], **settings)
    process(env, [name_of(2)], method="bilstm")
    make(env, ["population_bilstm"])
    assert sql(env.lake, trained_on) == [(1,)] and states(env, "population_bilstm") == {"": "fresh"}
    make(env, ["population_bilstm"], **settings)
    assert sql(env.lake, trained_on) == [(2,)]


def test_failed_training_keeps_the_network_in_use(env):
    make(env, ["population_bilstm"])
    (failure,) = make(env, ["population_bilstm"], **RETRAIN).failures
    assert "training needs bursts" in failure.reason
    assert process(env, [name_of(1)], method="bilstm")[name_of(1)].status == "ok"
    assert sql(env.lake, "SELECT origin FROM population_bilstm") == [("shipped",)]


def test_a_retrain_during_a_backfill_mislabels_nothing(env):
    """Each burst is labelled with the network that it really used, so only the earlier one is stale afterwards."""
    names = [name_of(1), name_of(2)]
    process(env, names)
    make(env, ["population_bilstm"], **RETRAIN | {"hold_out": 0})
    for progress in Run(GRAPH, env, frozenset(BURST_ASSETS), names, {"method": "bilstm"}):
        if progress.key == names[0]:
            make(env, ["population_bilstm"], **RETRAIN | {"hold_out": 0, "seed": 1})
            tables.publish(env.lake)  # It deletes the first network's file.
    assert [states(env)["bilstm_models", name, "bilstm"] for name in names] == ["stale", "fresh"]
    during = sql(env.lake, CURVES)
    process(env, names, method="bilstm", force=True)
    after = sql(env.lake, CURVES)
    assert during[0] != after[0] and during[1] == after[1]
