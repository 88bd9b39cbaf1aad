from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm

from grb_assets.cosmology import analyses, hubble, plane
from grb_assets.cosmology.analyses import Analysis, posterior
from grb_assets.cosmology.distances import Distances
from grb_assets.inference.posterior import Posterior
from grb_assets.inference.sampler import run_chain
from grb_assets.sources import platinum
from grb_assets_tests.helpers import mock_sample

NAMES, POINT = ("a", "b", "c0", "sigma_int"), np.array([[-0.8, 0.5, 24.7, 0.25]])
TRUTH = {"a": -0.9, "b": 0.55, "sigma_int": 0.3}


def uncertain(bursts, rng):
    """LCDM distances with a smooth covariance of low rank."""
    curves = Distances.lcdm(bursts.z).log_dl_cm + rng.normal(0, 0.03, (50, 2)) @ [bursts.z**0, bursts.z]
    return Distances.from_realisations(bursts.z, curves, (0, 9))


def test_default_likelihood_equals_a_dense_gaussian():
    rng = np.random.default_rng(0)
    bursts = mock_sample(20, rng)
    found, (a, b, c0, sigma) = uncertain(bursts, rng), POINT[0]
    log_lx, log_lpeak = bursts.log_luminosities(found.log_dl_cm)
    covariance = np.eye(20) * (sigma**2 + 0.04**2 * (1 + a**2 + b**2)) + 4 * (1 - b) ** 2 * found.covariance
    expected = multivariate_normal(c0 + a * bursts.log_t_rest + b * log_lpeak, covariance).logpdf(log_lx)
    assert posterior(Analysis(), bursts, found)(POINT)[0] == pytest.approx(expected)


def equation_9(a, b, c0, log_t, log_fx, log_k_plateau, log_fpeak, log_k_prompt):
    """With d1 = -1 / (2 (1 - b)), which the paper misprints."""
    total = a * log_t + b * (log_fpeak + log_k_prompt) + (b - 1) * np.log10(4 * np.pi) + c0 - (log_fx + log_k_plateau)
    return total / (2 * (1 - b))


@pytest.mark.parametrize("likelihood", ["luminosity", "distance"])
def test_exact_marginalisation_equals_sampling_the_nuisance_parameters(likelihood):
    rng, errors = np.random.default_rng(1), np.full(4, 0.15)
    changes = dict.fromkeys(
        ["log_t_err", "log_fx_err", "log_k_plateau_err", "log_fpeak_err", "log_k_prompt_err"], errors
    )
    bursts = replace(mock_sample(4, rng), cov_t_fx=-0.8 * errors**2, **changes)
    found, (a, b, c0, sigma) = Distances.lcdm(bursts.z), POINT[0]
    covariance = np.eye(5) * 0.15**2
    covariance[0, 1] = covariance[1, 0] = bursts.cov_t_fx[0]
    measured = np.c_[bursts.log_t_rest, bursts.log_fx, bursts.log_k_plateau, bursts.log_fpeak, bursts.log_k_prompt]
    drawn = measured + rng.multivariate_normal(np.zeros(5), covariance, (300_000, 4))
    misses = (found.log_dl_cm - equation_9(a, b, c0, *drawn.transpose(2, 0, 1))) * (
        2 * (1 - b) if likelihood == "luminosity" else 1
    )
    sampled = np.sum(logsumexp(norm.logpdf(misses, scale=sigma), axis=0) - np.log(len(drawn)))
    exact, fixed = (
        analyses.LIKELIHOODS[likelihood](bursts, found, burst_errors=flag)(plane.Plane.of(NAMES, POINT))[0]
        for flag in (True, False)
    )
    assert exact == pytest.approx(sampled, abs=0.01)
    assert abs(fixed - sampled) > 0.1


def test_the_sampler_draws_a_known_distribution():
    known = multivariate_normal([1, -2], [[1, 2.9], [2.9, 9]])
    target = Posterior(("x", "y"), known.logpdf, np.array([-50, -50]), np.array([50, 50]), np.zeros(2), np.eye(2))
    chain, again = (run_chain(target, np.random.default_rng(0)) for _ in range(2))
    assert chain.converged and np.array_equal(chain.draws, again.draws) and not chain.is_at_bound("x")
    np.testing.assert_allclose(np.cov(chain["x"], chain["y"]), known.cov, rtol=0.05)
    assert not run_chain(target, np.random.default_rng(0), max_steps=20).converged
    assert run_chain(replace(target, lower=np.array([1, -50])), np.random.default_rng(0)).is_at_bound("x")


def test_mock_bursts_are_covered_and_so_are_their_distances():
    rng, planes, moduli = np.random.default_rng(0), [], []
    for _ in range(150):
        bursts, others = mock_sample(50, rng), mock_sample(20, rng)
        chain = run_chain(posterior(Analysis(), bursts, Distances.lcdm(bursts.z)), rng)
        planes.append([0.16 < np.mean(chain[name] < value) < 0.84 for name, value in TRUTH.items()])
        found = hubble.distances(others, chain.names, chain.draws[::10].reshape(-1, 4), rng)
        miss = Distances.lcdm(others.z).log_dl_cm - found.log_dl_cm
        moduli.append((miss > -found.log_dl_err_lo) & (miss < found.log_dl_err_hi))
    np.testing.assert_allclose(np.mean(planes, axis=0), 0.68, atol=0.11)
    assert np.mean(moduli) == pytest.approx(0.68, abs=0.05)


def test_evolution_is_recovered():
    rng = np.random.default_rng(0)
    bursts = mock_sample(300, rng, k=1.5)
    k = run_chain(posterior(analyses.EVOLUTION, bursts, Distances.lcdm(bursts.z)), rng)["k"]
    assert abs(k.mean() - 1.5) < 3 * k.std() < 0.5


def test_the_grids_priors_sit_on_the_planes_fit():
    rng, grid = np.random.default_rng(0), {analysis.name: analysis for analysis in analyses.grid()}
    bursts = mock_sample(50, rng)
    found = Distances.lcdm(bursts.z)
    centre = run_chain(posterior(Analysis(), bursts, found), rng)
    flat, gaussian = (
        run_chain(posterior(grid[f"grid_3d_luminosity_nuisance_{p}1"], bursts, found, centre), rng)
        for p in ("flat", "gaussian")
    )
    assert len(grid) == 88
    assert np.ptp(flat["a"]) == pytest.approx(2 * centre["a"].std(), rel=0.01)
    assert gaussian["sigma_int"].std() == pytest.approx(centre["sigma_int"].std() / 2**0.5, rel=0.1)


REFERENCE = [
    (
        Analysis(in_range_only=False),
        {"a": (-0.874, 0.126), "b": (0.541, 0.123), "c0": (22.9, 6.6), "sigma_int": (0.364, 0.044)},
    ),
    (Analysis("", 2, in_range_only=False), {"a": (-1.158, 0.129), "c0": (51.71, 0.42), "sigma_int": (0.447, 0.050)}),
    (Analysis(), {"a": (-0.81, 0.17), "b": (0.64, 0.17), "c0": (17.8, 9.0), "sigma_int": (0.375, 0.065)}),
    (analyses.MAIN[2], {"a": (-1.128, 0.128), "c0": (49.8, 1.8), "sigma_int": (0.236, 0.025)}),
    (analyses.MAIN[3], {"a": (-1.147, 0.131), "c0": (51.68, 0.42), "sigma_int": (0.233, 0.025)}),
]


@pytest.mark.parametrize(("analysis", "expected"), REFERENCE)
def test_platinum_posteriors_from_an_independent_code(data, analysis, expected):
    bursts = platinum.parse((data / "mirror" / platinum.LOCATION).read_bytes())
    target = posterior(analysis, bursts, replace(Distances.lcdm(bursts.z), is_extrapolated=bursts.z > 2.26))
    chain = run_chain(target, np.random.default_rng(0))
    for name, (mean, sd) in expected.items():
        assert (chain[name].mean(), chain[name].std()) == pytest.approx((mean, sd), abs=sd / 4)
    if analysis.name == "paper":
        assert chain.is_at_bound("b") and np.quantile(chain["b"], 0.95) == pytest.approx(0.10, abs=0.02)
    if analysis == REFERENCE[0][0]:
        best = minimize(lambda point: -target(point[None])[0], target.guess, method="Nelder-Mead").x
        np.testing.assert_allclose(best, [-0.875, 0.540, 22.95, 0.342], rtol=0.01)
