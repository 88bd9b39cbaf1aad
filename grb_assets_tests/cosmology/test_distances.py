import threading
from dataclasses import replace

import numpy as np
import pytest
import torch
from astropy.cosmology import FlatwCDM
from hypothesis import given
from hypothesis import strategies as st

from grb_assets.cosmology import joint
from grb_assets.cosmology.anchors import Anchor
from grb_assets.cosmology.background import log_distance_cm
from grb_assets.cosmology.distances import Distances, network
from grb_assets.cosmology.networks import paper, stack
from grb_assets.inference.sampler import run_chain
from grb_assets.sources.anchors import pantheon
from grb_assets_tests.helpers import mock_sample


@pytest.fixture(scope="module")
def supernovae():
    return pantheon.supernovae()


@given(st.floats(0.01, 1), st.floats(-3, 0))
def test_distances_equal_astropys(omega_m, w):
    z = np.array([0.01, 0.5, 2, 9])
    expected = np.log10(FlatwCDM(H0=70, Om0=omega_m, w0=w).luminosity_distance(z).to_value("cm"))
    np.testing.assert_allclose(log_distance_cm(z, omega_m, w), expected, atol=2e-4 if omega_m < 0.1 else 1e-5)


def test_knots_keep_the_full_chi_square(supernovae):
    fit = supernovae.on_knots(12)
    compressed = np.sum((fit.design @ (log_distance_cm(fit.z) - np.log10(fit.z)) - fit.target) ** 2) + fit.floor
    misses = log_distance_cm(supernovae.z) - supernovae.log_dl_cm
    assert compressed == pytest.approx(misses @ np.linalg.solve(supernovae.covariance, misses), abs=0.02)


@pytest.mark.parametrize(("name", "members"), [("ensemble", 100), ("paper", 25), ("gp", 200)])
def test_networks_fit_the_supernovae(supernovae, name, members):
    weights = network(name).train(Anchor(supernovae), members, np.random.default_rng(0), "cpu")
    assert supernovae.chi2(network(name).realisations(weights, supernovae.z).mean(axis=0)) < 1405
    z = np.array([0.55, 1, 2, 5])
    curves = network(name).realisations(weights, z)
    found = Distances.from_realisations(z, curves, (0.01, supernovae.z.max()))
    np.testing.assert_allclose(found.covariance, np.cov(curves.T, ddof=0))
    assert np.all(np.diff(found.log_dl_err) > 0) and found.is_extrapolated.tolist() == [False, False, False, True]
    if name == "paper":
        typical = np.sqrt(np.diag(supernovae.covariance)).mean()
        assert paper.supernova_errors(weights, supernovae.z).mean() == pytest.approx(typical, rel=0.1)


def test_the_ensemble_follows_an_unusual_cosmology(supernovae):
    mock, z = replace(supernovae, log_dl_cm=log_distance_cm(supernovae.z, 0.1, -0.6)), np.linspace(0.5, 2.26, 9)
    curves = network("ensemble").realisations(
        network("ensemble").train(Anchor(mock), 100, np.random.default_rng(0), "cpu"), z
    )
    assert np.all(abs(curves.mean(axis=0) - log_distance_cm(z, 0.1, -0.6)) < 0.6 * curves.std(axis=0))


def test_the_split_keeps_each_supernova_on_one_side(supernovae):
    training, validation = paper.split(supernovae, np.random.default_rng(0))
    assert set(supernovae.name[training]).isdisjoint(supernovae.name[validation])
    assert len(training) / 1590 == pytest.approx(0.7, abs=0.02)


def test_pantheon_gives_its_omega_m_whatever_m_b():
    for m_b in (-19.35, -19.0):
        anchor = Anchor(pantheon.supernovae(m_b))
        omega_m = run_chain(joint.posterior("lcdm", None, anchor), np.random.default_rng(0))["omega_m"]
        assert (omega_m.mean(), omega_m.std()) == pytest.approx((0.332, 0.018), abs=0.0015)


def test_many_tight_bursts_give_their_cosmology():
    rng = np.random.default_rng(0)
    omega_m = run_chain(joint.posterior("lcdm", mock_sample(400, rng, b=0.1, c0=45.8, sigma_int=0.02), None), rng)[
        "omega_m"
    ]
    assert abs(omega_m.mean() - 0.3) < 3 * omega_m.std() < 0.2


@pytest.mark.parametrize("name", ["ensemble", "paper"])
def test_one_worker_means_one_thread(name, monkeypatch):
    seen, forward, before = set(), stack.forward, torch.get_num_threads()

    def watched(*arguments):
        seen.add((threading.get_ident(), torch.get_num_threads()))
        return forward(*arguments)

    monkeypatch.setenv("GRB_WORKERS", "1")
    monkeypatch.setattr(stack, "forward", watched)
    monkeypatch.setattr(stack, "GROUP", 1)
    torch.set_num_threads(4)
    try:
        network(name).train(Anchor(pantheon.supernovae()), 2, np.random.default_rng(0), "cpu")
        assert torch.get_num_threads() == 4
    finally:
        torch.set_num_threads(before)
    assert [threads for _, threads in seen] == [1]
