from dataclasses import replace

import astropy.units as u
import numpy as np
import pytest
import torch
from astropy.table import Column
from hypothesis import given
from hypothesis import strategies as st

import grb_assets
from grb_assets.curves.forecasting import outlook, sequence, sequence_training, shipped, training
from grb_assets.curves.forecasting.forecast import FEATURES, forecast
from grb_assets.curves.forecasting.futures import futures
from grb_assets.curves.forecasting.inputs import FLUX_PER_COUNT, Cells, features
from grb_assets.curves.gaps import Score
from grb_assets.curves.population.shipped import trained_on
from grb_assets.errors import InputError, NoResultError
from grb_assets.sources import simulator
from grb_assets.sources.readers import read_file
from grb_assets.weights import feature_names
from grb_assets_tests.helpers import simulated


def until(curve, cut_s):
    return curve.chosen(curve.time_s + curve.time_err_hi <= cut_s)


def with_limit(curve, time_s, limit):
    row = {"time_s": time_s, "flux": limit, "is_upper_limit": True, "mode": ""}
    arrays = {name: np.append(v, row.get(name, 0)) for name, v in vars(curve).items() if isinstance(v, np.ndarray)}
    return replace(curve, **arrays)


def archive_curve(data, name):
    rows = [line.split(",") for line in (data / "gap_benchmark/split.csv").read_text().split()]
    (target,) = [target for burst, target, _ in rows if burst == name]
    return read_file(data / f"mirror/www.swift.ac.uk/xrt_curves/{target}/flux.qdp")[0]


def test_the_shipped_weights_have_todays_features():
    assert feature_names(shipped.PATH) == FEATURES


def test_real_futures_are_forecast_better_than_by_the_rule_and_covered(data):
    rows = [line.split(",") for line in (data / "gap_benchmark/split.csv").read_text().split()]
    held_out = {name: target for name, target, split in rows if split == "test"}
    assert held_out.keys().isdisjoint(trained_on())
    curves = [read_file(data / f"mirror/www.swift.ac.uk/xrt_curves/{each}/flux.qdp")[0] for each in held_out.values()]
    cases = [case for curve in curves for case in futures(curve)]
    ours, rule = Score.of([case.score() for case in cases]), Score.of([case.score_of_rule() for case in cases])
    assert (rule.n_gaps, rule.crps) == (640, pytest.approx(0.225, abs=0.001))
    assert ours.median_excess < 0.53 * rule.median_excess and ours.crps < 0.785 * rule.crps
    assert 0.64 < ours.cover_68 < 0.73 and ours.cover_95 > 0.93


def test_bursts_are_covered_whether_or_not_they_fade_from_sight():
    pulls = []
    for number in range(150):
        log_flux, error = forecast(until(simulated(number), 40_000), 1e6).at(6.0)
        pulls.append((log_flux - simulator.burst(number).log_flux(np.array([6.0]))[0]) / error)
    assert abs(np.median(pulls)) < 0.45 and 0.58 < np.mean(np.abs(pulls) < 1) < 0.85


@given(st.integers(0, 30), st.integers(3, 60))
def test_features_see_no_future_and_a_forecast_is_whole(number, count):
    curve = simulated(number)
    cells = Cells.of(curve.detections())
    last = np.array([min(count, len(cells.level)) - 1])
    shown = curve.chosen(np.arange(len(curve.time_s)) < cells.n_points[last])
    np.testing.assert_allclose(
        features(Cells.of(shown.detections()), last, 0)[0], features(cells, last, 0)[0], atol=1e-4
    )
    found = forecast(shown)
    assert found.time_s[0] == pytest.approx(shown.time_s[-1]) and found.time_s[-1] >= 30 * found.made_from_s
    assert found.log_flux[-1] < found.log_flux[0] and found.log_flux_err[-1] > found.log_flux_err[0] > 0
    np.testing.assert_array_equal(forecast(shown, 5e6).log_flux[: len(found.log_flux)], found.log_flux)


@pytest.mark.parametrize("number", range(3))
def test_numpy_gives_for_a_cut_curve_what_pytorch_gives_on_its_way_through_the_whole(number):
    points, weights = simulated(number).detections(), shipped.weights()
    shown, cells = sequence.features(points, 0)
    last = len(shown) // 2
    origin, levels, bands = sequence.predict(weights, points[: cells.n_points[last]], 0)
    network = sequence_training.SequenceNetwork().eval()
    network.load_state_dict({name: torch.tensor(weights[name][-1]) for name in network.state_dict()})
    change, band = (each[0, last].detach().numpy() for each in network(torch.tensor(shown[None])))
    assert origin == cells.log_time[last]
    np.testing.assert_allclose([levels[-1], bands[-1]], [cells.level[last] + change, band], atol=1e-4)


def test_count_rates_give_the_forecast_of_their_flux():
    flux = until(simulated(1), 20_000)
    scaled = {name: getattr(flux, name) / FLUX_PER_COUNT for name in ("flux", "flux_err_lo", "flux_err_hi")}
    rate = replace(flux, **scaled, quantity="count_rate", unit="ct / s")
    np.testing.assert_allclose(forecast(rate).log_flux + np.log10(FLUX_PER_COUNT), forecast(flux).log_flux, atol=1e-4)


@pytest.mark.parametrize("limit_dex", [-0.5, 0.2, 3])
def test_a_later_limit_is_the_same_as_rejecting_the_draws_that_would_be_seen(limit_dex):
    curve, rng = until(simulated(1), 20_000), np.random.default_rng(0)
    plain = forecast(curve)
    time_s, limit = plain.time_s[12], 10 ** (plain.log_flux[12] + limit_dex)
    found, draws = forecast(with_limit(curve, time_s, limit)), plain.draws(200_000, rng)
    missed = draws[draws[:, 12] + rng.normal(0.15, 0.12, len(draws)) < np.log10(limit)]
    assert found.made_from_s == time_s
    np.testing.assert_allclose(found.log_flux[: draws.shape[1]], missed.mean(axis=0), atol=0.04)
    np.testing.assert_allclose(found.log_flux_err[: draws.shape[1]], missed.std(axis=0), atol=0.03)
    assert plain.chance_above(limit, time_s) == pytest.approx(np.mean(draws[:, 12] > np.log10(limit)), abs=0.01)


def test_a_limit_after_the_drop_of_an_internal_plateau_is_believed(data):
    whole = archive_curve(data, "GRB070110")
    found = forecast(curve := with_limit(until(whole, 20_000), 30_000, 1e-12))
    assert found.chance_above(1e-12, 30_000) < 0.3 and not outlook.plateau_sentence(curve, found)
    log_flux, error = found.at(time_s=30_000)
    assert abs(log_flux - grb_assets.reconstruct(whole).at(time_s=30_000)[0]) < error


@pytest.mark.parametrize(("name", "cut_s"), [("GRB050502B", 700), ("GRB060526", 255), ("GRB060124", 700)])
def test_a_flare_is_not_announced_as_a_plateau(data, name, cut_s):
    curve = until(archive_curve(data, name), cut_s)
    assert outlook.plateau_end_s(curve, forecast(curve)) is None


def test_a_plateau_is_said_to_end_later_only_while_it_lasts():
    late = [number for number in range(150) if simulator.burst(number).log_ta > 4.5]
    young, old = ([until(simulated(number), cut_s) for number in late] for cut_s in (8000, 2e6))
    ends = [end for curve in young if (end := outlook.plateau_end_s(curve, forecast(curve))) is not None]
    assert len(ends) > len(late) / 2 and 8000 < np.median(ends, axis=0)[1] < 1e5
    assert not any(outlook.plateau_sentence(curve, forecast(curve)) for curve in old)


def test_training_learns_a_population_that_the_shipped_network_does_not_know(monkeypatch):
    monkeypatch.setattr(sequence_training, "MOST_BATCHES", 10)
    monkeypatch.setattr(sequence_training, "MOCK_STEPS_PER_STEP", 1)
    time_s = np.geomspace(100, 1e6, 50)
    curve = grb_assets.read(time_s, flux := 1e-10 * (time_s / 100) ** -0.3, 0.1 * flux)
    own = training.train([curve] * 10, 300, np.random.default_rng(0))
    shipped_miss, own_miss = (
        abs(forecast(until(curve, 1e4), 4e5, weights).at(5.5)[0] - (-10 - 0.3 * 3.5)) for weights in (None, own)
    )
    assert own_miss < 0.15 < 0.4 < shipped_miss


def test_too_little_data_and_times_out_of_reach_are_refused():
    with pytest.raises(NoResultError, match="3 or more"):
        grb_assets.forecast([100, 200], [1e-9, 5e-10], [1e-10, 1e-10])
    for until_s in (-5, 1e9, float("nan")):
        with pytest.raises(InputError, match="the reach of these data"):
            grb_assets.forecast([100, 200, 300], [1e-9, 5e-10, 3e-10], [1e-10] * 3, until_s=until_s)


def test_at_takes_seconds_by_name_and_invents_nothing():
    filled = grb_assets.reconstruct(curve := until(simulated(1), 20_000))
    first, last = curve.time_s[[0, -1]]
    log_flux, error = filled.at(time_s=[first / 2, first, 1000, last, 2 * last])
    assert np.isnan(log_flux).tolist() == np.isnan(error).tolist() == [True, False, False, False, True]
    assert filled.at(3)[0] == filled.at(np.array([3.0]))[0][0] == log_flux[2]
    assert filled.at(time_s=1 * u.ks)[0] == filled.at(time_s=Column([1], unit="ks"))[0][0] == log_flux[2]
    with pytest.raises(InputError, match=r"at\(time_s="):
        filled.at(1000)


def test_only_curves_that_are_not_x_rays_lean_on_the_gaussian_process():
    x_ray = simulated(1)
    optical = replace(x_ray, band="R", quantity="flux_density", unit="Jy")
    process, alone = grb_assets.reconstruct(x_ray, method="gp").log_flux, grb_assets.reconstruct(x_ray).log_flux
    np.testing.assert_allclose(grb_assets.reconstruct(optical).log_flux, (alone + 2 * process) / 3, atol=1e-6)
    np.testing.assert_array_equal(grb_assets.reconstruct(replace(x_ray, band="unknown")).log_flux, alone)
