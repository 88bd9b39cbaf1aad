from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, curve_fit

from grb_assets.curves.light_curve import Points
from grb_assets.curves.methods import Options, reconstruct
from grb_assets.curves.plateau.least_squares import solve
from grb_assets.curves.plateau.models import MODELS, WILLINGALE, WILLINGALE_RISE
from grb_assets.curves.plateau.published import fit_plateaus
from grb_assets.curves.plateau.window import EVERYTHING, Window
from grb_assets.curves.uncertainty import error_fractions
from grb_assets.errors import InputError, NoResultError
from grb_assets.sources import simulator
from grb_assets.sources.readers import read_file
from grb_assets_tests.helpers import simulated

TRUTH = np.array([3.8, -11, 1.4])
TIMES = np.linspace(2.3, 6, 150)


def observed(log_flux, log_time=TIMES, error=0.05, seed=0):
    noise = error * np.random.default_rng(seed).standard_normal(len(log_time))
    return Points(log_time, log_flux + noise, np.full(len(log_time), error), np.zeros(len(log_time)))


def plateau(log_time=TIMES):
    return WILLINGALE.log_flux(TRUTH, log_time)


def willingale(log_time, log_ta, log_fa, alpha, rise=0):
    ratio = 10 ** (log_time - log_ta)
    return np.log10(
        10**log_fa * np.where(ratio < 1, np.exp(alpha * (1 - ratio)), ratio**-alpha) * np.exp(-rise / ratio)
    )


@pytest.mark.parametrize("model", [*MODELS.values(), WILLINGALE_RISE])
def test_jacobians_equal_finite_differences(model):
    values = np.r_[TRUTH, 0.1][: len(model.parameters)]
    numeric = approx_fprime(values, lambda v: model.log_flux(v, TIMES), 1e-7)
    np.testing.assert_allclose(model.jacobian(values, TIMES), numeric, atol=1e-4)


def test_fit_and_covariance_equal_scipys():
    points = observed(plateau())
    values, covariance = curve_fit(willingale, TIMES, points.log_flux, TRUTH, points.log_err)
    solution = solve(WILLINGALE, points)
    np.testing.assert_allclose(solution.values, values, atol=3e-4)
    np.testing.assert_allclose(solution.covariance, covariance, rtol=0.01)


def test_the_rise_and_the_broken_power_law_are_recovered():
    risen = fit_plateaus(observed(willingale(TIMES, *TRUTH, 0.08)), EVERYTHING, rise=True)[0].solution
    np.testing.assert_allclose(risen.values, [*TRUTH, 0.08], atol=0.04)
    broken = fit_plateaus(observed(-11 - np.where(TIMES < 3.8, 0.3, 1.4) * (TIMES - 3.8)), Window())[1].solution
    np.testing.assert_allclose(broken.values, [*TRUTH, 0.3], atol=0.05)


def test_automatic_fits_cover_simulated_truths_and_find_their_flares():
    pulls, agree = [], []
    for number in range(400):
        burst, points = simulator.burst(number), simulated(number).detections()
        fit = fit_plateaus(points, Window())[0]
        if fit.solution and len(points) >= 20:
            truth = [burst.log_ta, burst.log_fa, burst.alpha]
            pulls.append((fit.solution.values - truth) / np.sqrt(np.diag(fit.solution.covariance)))
            agree.append(fit.selection.has_flares == bool(burst.flares))
    cover = np.mean(np.abs(pulls) < 1, axis=0)
    assert len(pulls) > 340 and np.all((cover > 0.6) & (cover < 0.78)), cover
    assert np.mean(agree) > 0.9


def test_no_plateau_and_too_few_points_give_reasons():
    fits = [fit_plateaus(observed(-7 - 1.3 * TIMES, seed=seed), Window()) for seed in range(40)]
    assert np.mean([fit.reason.startswith("no plateau") for pair in fits for fit in pair]) > 0.9
    assert "5 or more times, got 3" in fit_plateaus(observed(plateau())[:3], Window())[0].reason


@given(st.lists(st.tuples(st.floats(0, 7), st.floats(-15, -6), st.floats(1e-3, 1)), max_size=30))
def test_any_curve_gets_numbers_or_a_reason(rows):
    points = Points(*np.array(sorted((*row, 0) for row in rows)).reshape(-1, 4).T)
    for fit in [*fit_plateaus(points, Window(), rise=True), *fit_plateaus(points, EVERYTHING)]:
        assert np.isfinite(fit.solution.covariance).all() if fit.solution else fit.reason


FLARE = 0.8 * np.exp(-0.5 * ((TIMES - 3.1) / 0.05) ** 2)
SHAPES = {
    "good": 0,
    "bump_flare": FLARE,
    "single_break": -1.0 * np.maximum(TIMES - 5.2, 0),
    "double_break": 0.9 * np.maximum(TIMES - 4.6, 0) - 1.8 * np.maximum(TIMES - 5.4, 0),
}


@pytest.mark.parametrize("name", SHAPES)
def test_classes(name):
    shape = fit_plateaus(observed(plateau() + SHAPES[name]), Window(start_s=100))[0].shape
    assert shape.curve_class == name
    assert (shape.platinum_a, shape.platinum_b, shape.platinum_c, shape.platinum_d) == (
        True,
        True,
        True,
        name != "bump_flare",
    )


def test_each_platinum_criterion_can_fail():
    def shape(log_time, values=TRUTH):
        return fit_plateaus(observed(WILLINGALE.log_flux(np.array(values), log_time), log_time, 0.01), EVERYTHING)[
            0
        ].shape

    assert not shape(TIMES[TIMES > 3.4]).platinum_a
    assert not shape(TIMES[abs(TIMES - 3.8) > 0.45]).platinum_b
    assert not shape(np.r_[np.linspace(1.8, 2.7, 30), np.linspace(3.5, 5, 30)], [2.6, -10, 1.3]).platinum_c


def test_a_users_window_and_flares_win():
    points = observed(plateau() + FLARE)
    fit = fit_plateaus(points, Window(500, 1e5, ((900, 1800),)))[0]
    time_s = 10**TIMES
    assert fit.solution.dof + 3 == np.sum((time_s >= 500) & (time_s <= 1e5) & ((time_s < 900) | (time_s > 1800)))
    assert fit.solution["log_ta"] == pytest.approx(3.8, abs=0.05)
    with pytest.raises(InputError, match="start is before its end"):
        Window.parse("500:100")


@pytest.mark.parametrize("method", ["willingale", "bpl", "willingale-gp", "bpl-gp"])
def test_fills_scatter_like_the_residuals_and_gain_no_more_than_a_placebo(method):
    times = TIMES[(abs(TIMES - 3.2) > 0.4) & (abs(TIMES - 5) > 0.4)][::2]
    changes = []
    for seed in range(15):
        points = observed(plateau(times), times, 0.1, seed)
        filled = reconstruct(points, method, Options(seed=seed, noise_level=0.2, window=EVERYTHING))
        fit = fit_plateaus(points, EVERYTHING)[method.startswith("bpl")]
        row = error_fractions(points, fit, filled, np.random.default_rng(seed))[1]
        assert row.ef_before == pytest.approx(abs(fit.solution.error("log_fa") / fit.solution["log_fa"]))
        changes.append([row.percent_change, row.placebo_percent_change, np.std(np.diff(filled.log_flux)) / 2**0.5])
    change, placebo, scatter = np.mean(changes, axis=0)
    assert placebo < -5 and abs(change - placebo) < 6
    assert scatter == pytest.approx(0.12, rel=0.15)
    with pytest.raises(NoResultError, match="no plateau"):
        reconstruct(replace(points, log_flux=-times), method, Options())


def test_published_fits(data):
    published = pd.read_csv(data / "tables/willingale_fits.csv", na_values="-").set_index("GRB_id").logTa_best

    def agreement(folder, window, tolerance):
        curves = [read_file(path)[0] for name in published.index for path in (data / folder).glob(f"{name}_*")]
        fits = [(fit_plateaus(curve.detections(), window)[0].solution, published[curve.name]) for curve in curves]
        return np.mean([bool(solution) and abs(solution["log_ta"] - value) < tolerance for solution, value in fits])

    assert agreement("plateau_curves", EVERYTHING, 0.1) >= 0.88
    assert agreement("mirror/saved/burst_analyser", Window(), 0.2) >= 0.85


def test_a_scan_in_pieces_gives_the_same_fit(monkeypatch):
    points = simulated(1).detections()
    whole = solve(WILLINGALE, points)
    monkeypatch.setattr("grb_assets.curves.plateau.least_squares._MOST_CELLS", 3 * len(points))
    np.testing.assert_allclose(solve(WILLINGALE, points).values, whole.values, rtol=1e-9)
