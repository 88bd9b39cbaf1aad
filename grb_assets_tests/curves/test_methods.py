import csv
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grb_assets.curves.gaps import Score, crps, hide_stretch, score_gap
from grb_assets.curves.light_curve import Points
from grb_assets.curves.methods import Options, gp, reconstruct
from grb_assets.curves.population import shipped
from grb_assets.errors import NoResultError
from grb_assets.sources import simulator
from grb_assets_tests.helpers import simulated

FAST = ["bilstm", "gp", "linear"]


@pytest.fixture(scope="module")
def gaps():
    rng = np.random.default_rng(0)
    curves = [(number, simulated(number).detections()) for number in range(120)]
    return [(number, p[~hidden], p[hidden]) for number, p in curves if (hidden := hide_stretch(p, rng)) is not None]


def scored(gaps, method):
    results = [
        score_gap(hidden, *reconstruct(shown, method, Options()).at(hidden.log_time)) for _, shown, hidden in gaps
    ]
    return Score.of(results)


def test_the_default_wins_on_bursts_that_it_never_saw(gaps):
    default, process, lines = (scored(gaps, method) for method in FAST)
    assert default.crps < process.crps < lines.crps
    assert default.median_excess < lines.median_excess / 2
    assert 0.64 < default.cover_68 < 0.78
    assert default.cover_95 > 0.92


def test_the_band_covers_the_true_curve_and_widens_in_gaps(gaps):
    covered, ratios = [], []
    for number, shown, hidden in gaps:
        filled = reconstruct(shown, "bilstm", Options())
        truth = simulator.burst(number).log_flux(np.log10(filled.time_s))
        covered.append(np.mean(abs(filled.log_flux - truth) < 1.96 * filled.log_flux_err))
        ratios.append(filled.at(hidden.log_time)[1].max() / np.median(filled.at(shown.log_time)[1]))
    assert np.mean(covered) > 0.9
    assert np.median(ratios) > 1.5


@pytest.mark.parametrize("method", FAST)
def test_the_flux_unit_does_not_matter(method):
    points = simulated(2).detections()
    first, second = (reconstruct(replace(points, log_flux=points.log_flux + k), method, Options()) for k in (0, 12.3))
    np.testing.assert_allclose(second.log_flux - 12.3, first.log_flux, atol=1e-4)
    np.testing.assert_allclose(second.log_flux_err, first.log_flux_err, atol=1e-4)


@pytest.mark.parametrize("method", FAST)
@settings(max_examples=40)
@given(st.lists(st.tuples(st.floats(-1, 8), st.floats(-15, -5), st.floats(1e-4, 2), st.floats(0, 1e6)), max_size=25))
def test_any_curve_gets_a_result_or_a_reason(method, rows):
    points = Points(*np.array(sorted((round(t, 6), *rest) for t, *rest in rows)).reshape(-1, 4).T)
    if len(set(points.log_time)) < 2:
        with pytest.raises(NoResultError, match="2 or more times"):
            reconstruct(points, method, Options())
        return
    filled = reconstruct(points, method, Options())
    log_time = np.log10(filled.time_s)
    np.testing.assert_allclose(log_time[[0, -1]], points.log_time[[0, -1]], atol=1e-12)
    assert np.diff(log_time).max() <= 0.02
    assert np.isfinite(filled.log_flux).all() and (filled.log_flux_err > 0).all()


def test_upper_limits_are_not_detections():
    curve = simulated(2)
    limits = np.arange(len(curve.flux)) % 7 == 3
    bright = replace(curve, is_upper_limit=limits, flux=np.where(limits, 1e3, 1) * curve.flux)
    assert np.array_equal(bright.detections().log_flux, curve.detections().log_flux[~limits])


def test_a_flare_finer_than_a_cell_is_kept():
    log_time = np.linspace(2, 3, 1500)
    truth = -6 - log_time + np.exp(-0.5 * ((log_time - 2.5) / 0.02) ** 2)
    noisy = truth + 0.03 * np.random.default_rng(0).standard_normal(1500)
    filled = reconstruct(Points(log_time, noisy, np.full(1500, 0.03), np.zeros(1500)), "bilstm", Options())
    assert abs(filled.at(log_time)[0] - truth).max() < 0.15


def test_draws_have_the_band_and_move_together_inside_a_gap():
    log_time = np.r_[np.linspace(2, 3, 40), np.linspace(4, 5, 40)]
    filled = reconstruct(Points(log_time, -7 - log_time, np.full(80, 0.1), np.zeros(80)), "bilstm", Options())
    draws = filled.draws(4000, np.random.default_rng(0))
    assert np.array_equal(draws, filled.draws(4000, np.random.default_rng(0)))
    np.testing.assert_allclose(draws.std(axis=0), filled.log_flux_err, rtol=0.06)
    correlation = np.corrcoef(draws[:, np.searchsorted(filled.time_s, 10 ** np.array([3.45, 3.55, 4.6]))].T)
    assert correlation[0, 1] > 0.7 and abs(correlation[0, 2]) < 0.05
    assert np.array_equal(filled.in_gap, (filled.time_s > 1e3) & (filled.time_s < 1e4))


def test_gaussian_process_equals_dense_algebra():
    points = simulated(0).detections()
    batches, at = gp.prepare(points, Options()), np.linspace(*points.log_time[[0, -1]], 30)
    model = gp.train(points, batches, Options())

    def kernel(first, second):
        lag = np.sqrt(3) * abs(first[:, None] - second)
        return sum(s * s * (1 + lag / r) * np.exp(-lag / r) for s, r in np.exp(model["log_scales"]).reshape(2, 2))

    def trend(x):
        return batches.log_flux_min + np.polyval(model["trend"][::-1], x - points.log_time[0])

    x = points.log_time
    gain = np.linalg.solve(kernel(x, x) + np.diag(points.log_err**2), kernel(x, at)).T
    mean, band = gp.predict(points, batches, model, at, Options())
    np.testing.assert_allclose(mean, trend(at) + gain @ (points.log_flux - trend(x)), atol=1e-3)
    np.testing.assert_allclose(band**2, np.diag(kernel(at, at) - gain @ kernel(x, at)), atol=1e-4)


def test_crps_equals_its_definition():
    first, second = np.random.default_rng(0).normal(0, 0.3, (2, 400_000))
    expected = np.mean(abs(first - 0.2)) - np.mean(abs(first - second)) / 2
    assert crps(np.array([0.2]), np.array([0.3]))[0] == pytest.approx(expected, rel=0.01)


def test_shipped_weights_are_small_and_saw_no_test_burst(data):
    with (data / "gap_benchmark/split.csv").open() as file:
        train = {row["grb"] for row in csv.DictReader(file) if row["split"] == "train"}
    assert len(shipped.trained_on()) > 500 and set(shipped.trained_on()) <= train
    assert shipped.PATH.stat().st_size < 5e6
