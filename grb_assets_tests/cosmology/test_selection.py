"""Selection, and the tests that a calibration is put to, on mocks with a known fault."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import kendalltau, norm

from grb_assets.cosmology import efron_petrosian, shuffles
from grb_assets.cosmology.background import log_distance_cm
from grb_assets.cosmology.robustness import Study
from grb_assets.cosmology.selection import LOG_FA, LOG_TA, FluxLimit, Measured
from grb_assets_tests.helpers import mock_sample

TRUTH = {"a": -0.9, "b": 0.55, "sigma_int": 0.3}


def study(bursts, selection=None):
    return Study(bursts, log_distance_cm(bursts.z), selection)


def worst_miss(best):
    return max(abs(best.values[name] - true) / best.errors[name] for name, true in TRUTH.items())


def test_a_flux_limit_is_undone():
    bursts = mock_sample(4000, np.random.default_rng(0))
    limit = np.median(bursts.log_fx)
    seen = bursts[bursts.log_fx > limit]
    assert worst_miss(study(seen, FluxLimit(limit)).best) < 3 < 5 < worst_miss(study(seen).best)


def chance(log_ta, log_fa):
    """Faint plateaus are lost, and so are early ones unless they are bright."""
    return expit((log_ta + log_fa + 7.4) / 0.15) * expit((log_fa + 3 * log_ta + 0.5) / 0.5)


def test_a_selection_is_learnt_from_injections_and_undone():
    rng = np.random.default_rng(0)
    log_ta = rng.uniform(2, 6, 6000)
    log_fa = rng.uniform(-9.8, -5.3, 6000) - log_ta
    measured = Measured.from_injections(log_ta, log_fa, rng.random(6000) < chance(log_ta, log_fa))
    bursts = mock_sample(5000, rng)
    seen = bursts[rng.random(5000) < chance(bursts.log_t_rest + np.log10(1 + bursts.z), bursts.log_fx)]
    assert worst_miss(study(seen, measured).best) < 3 < 5 < worst_miss(study(seen).best)


def test_a_soft_limit_on_the_grid_equals_its_formula():
    bursts, mean = mock_sample(9, np.random.default_rng(0)), np.linspace(-12.5, -10, 9)[None]
    on_grid = Measured(np.tile(norm.cdf(LOG_FA, -12, 0.25), (len(LOG_TA), 1)))
    given = (bursts, mean, np.full((1, 9), 0.16), np.full((1, 9), 0.16))
    np.testing.assert_allclose(on_grid.log_kept(*given), FluxLimit(-12, 0.25).log_kept(*given), atol=0.01)


def test_shuffles_find_distances_only_where_there_are_some():
    rng, p_values = np.random.default_rng(0), []
    for _ in range(100):
        bursts = mock_sample(150, rng)
        z = rng.permutation(bursts.z)
        blind = replace(bursts, z=z, log_t_rest=bursts.log_t_rest + np.log10((1 + bursts.z) / (1 + z)))
        p_values.append([shuffles.compare(each, log_distance_cm(each.z), rng).p_value for each in (bursts, blind)])
    true, blind = np.transpose(p_values)
    assert np.mean(true <= 0.05) > 0.95 and np.mean(blind <= 0.05) < 0.11
    assert np.mean(blind) == pytest.approx(0.5, abs=0.09)


def test_evolution_is_found_at_the_stated_rate():
    rng = np.random.default_rng(0)
    plain = [study(mock_sample(60, rng)) for _ in range(150)]
    for test in (Study.evolving, Study.split):
        p_values = np.array([test(each)[-1].p_value for each in plain])
        assert np.mean(p_values < 0.05) < 0.1 and np.mean(p_values) == pytest.approx(0.5, abs=0.07)
    evolving = study(mock_sample(200, rng, k=1.5))
    best, comparison = evolving.evolving()
    assert best.values["k"] == pytest.approx(1.5, abs=3 * best.errors["k"])
    assert max(comparison.p_value, evolving.split()[-1].p_value) < 1e-3


def test_a_false_plateau_is_the_most_influential_and_heavy_tails_resist_it():
    bursts = mock_sample(50, np.random.default_rng(0))
    false = np.arange(50) == np.argmax(bursts.log_t_rest)
    clean, spoilt = study(bursts), study(replace(bursts, log_fx=bursts.log_fx + 2.5 * false))
    assert np.argmax(spoilt.influence()) == np.argmax(false)
    assert clean.shift(spoilt.heavy_tailed()) < clean.shift(spoilt.best) / 2
    assert spoilt.heavy_tailed().log_likelihood - spoilt.best.log_likelihood > 2
    assert clean.heavy_tailed().log_likelihood - clean.best.log_likelihood < 2


def test_with_no_limit_tau_is_kendalls():
    rng = np.random.default_rng(0)
    z, count = rng.uniform(0.1, 5, 80), 80
    value = 0.3 * z + rng.normal(size=count)
    in_sigma = kendalltau(z, value).statistic / np.sqrt(2 * (2 * count + 5) / (9 * count * (count - 1)))
    assert efron_petrosian.tau(z, value, np.full(count, -99), 0) == pytest.approx(-in_sigma)


@pytest.mark.parametrize("k", [0, 2, 3])
def test_an_injected_evolution_is_found_under_a_flux_limit(k):
    rng = np.random.default_rng(k)
    z = rng.uniform(0.3, 5, 1500)
    log_l, limit = rng.normal(0, 0.8, 1500) + k * np.log10(1 + z), 2 * log_distance_cm(z)
    found = efron_petrosian.evolution(z, log_l, limit - np.median(limit - log_l))
    assert found.k == pytest.approx(k, abs=3 * found.k_err) and found.k_err < 0.45


def tau_by_luminosity(z, log_l, log_limit, k):
    """As Efron and Petrosian wrote it: a rank in luminosity, among nearer bursts that would be seen as far away."""
    value, limit, excess, variance = log_l - k * np.log10(1 + z), log_limit - k * np.log10(1 + z), 0, 0
    for i in range(len(z)):
        others = [value[j] for j in range(len(z)) if j == i or (z[j] <= z[i] and value[j] >= limit[i])]
        excess += sum(each >= value[i] for each in others) - (len(others) + 1) / 2
        variance += (len(others) ** 2 - 1) / 12
    return excess / np.sqrt(variance)


@pytest.mark.parametrize(("name", "limit", "published"), [("yu2015", 2e-8, 2.04), ("pescalli2016", 8.1e-8, 2.50)])
def test_published_luminosities_evolve_as_bryant_et_al_found(data, name, limit, published):
    z, _, luminosity = np.loadtxt(data / f"tables/{name}_luminosities.csv", delimiter=",", skiprows=1).T
    given = (z, np.log10(luminosity), np.log10(4 * np.pi * limit) + 2 * log_distance_cm(z))
    for k in (0, 2):
        assert efron_petrosian.tau(*given, k) == pytest.approx(tau_by_luminosity(*given, k), abs=0.05)
    found = efron_petrosian.evolution(*given)
    assert found.tau_0 < -3 and abs(found.k - published) < found.k_err
