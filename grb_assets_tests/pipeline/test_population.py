import pytest

from grb_assets.errors import NoResultError
from grb_assets.pipeline import benchmark, population
from grb_assets.pipeline.bursts import Run
from grb_assets.pipeline.settings import BenchmarkSettings, BurstSettings, TrainingSettings
from grb_assets_tests.helpers import name_of, process, sql

QUICK = TrainingSettings(steps=5, networks=1, hold_out=0.4)


def test_retraining_records_its_bursts_and_the_benchmark_leaves_them_out(archive, mirror):
    for number in range(4, 11):
        mirror.add(number)
    archive.update_catalogue()
    names, lake = [name_of(k) for k in range(1, 11)], archive.lake
    process(archive, names, method="bilstm")
    curves = sql(lake, "SELECT sum(log_flux ORDER BY grb, time_s) FROM reconstructed_curves")

    population.make(lake, "retrain", QUICK)
    ((origin, seen),) = sql(lake, "SELECT origin, trained_on FROM population_bilstm")
    assert origin == "retrained" and set() < set(seen) < set(names)
    assert "population_bilstm" in Run(archive, BurstSettings()).why_stale(names[0], ask_archive=False)
    process(archive, names, method="bilstm")
    assert sql(lake, "SELECT sum(log_flux ORDER BY grb, time_s) FROM reconstructed_curves") != curves

    record = benchmark.make(lake, BenchmarkSettings(methods="bilstm, linear"))
    rows = sql(lake, "SELECT method, n_bursts, left_out FROM gap_benchmark")
    assert rows == [(method, 10 - len(seen), seen) for method in ("bilstm", "linear")]
    assert (lake.root / record.owner / record.entries["gap_benchmark"].files["figure"]).read_bytes()[1:4] == b"PNG"

    population.make(lake, "restore", QUICK)
    process(archive, names, method="bilstm")
    assert sql(lake, "SELECT sum(log_flux ORDER BY grb, time_s) FROM reconstructed_curves") == curves


def test_failed_training_keeps_the_network(archive):
    before = population.make(archive.lake, "keep", QUICK).entries
    with pytest.raises(NoResultError, match="training needs bursts"):
        population.make(archive.lake, "retrain", QUICK)
    assert archive.lake.record(population.OWNER).entries == before
