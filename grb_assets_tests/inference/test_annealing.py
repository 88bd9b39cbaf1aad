import numpy as np
import pytest
from scipy import stats

from grb_assets.inference.annealing import anneal


def test_two_modes_and_their_evidence():
    rng, centres, shares = np.random.default_rng(0), np.array([[3.0, 0], [-2, 1]]), np.array([0.3, 0.7])
    prior = stats.multivariate_normal(cov=9 * np.eye(2))
    modes = [stats.multivariate_normal(centre, 0.01) for centre in centres]

    def log_likelihood(particles):
        return np.logaddexp(
            *(np.log(share) + mode.logpdf(particles) for share, mode in zip(shares, modes, strict=True))
        )

    particles, log_evidence = anneal(prior.rvs(3000, rng), prior.logpdf, log_likelihood, rng)
    masses = shares * stats.multivariate_normal(cov=9.01 * np.eye(2)).pdf(centres)
    assert log_evidence == pytest.approx(np.log(masses.sum()), abs=0.15)
    assert np.mean(is_first := particles[:, 0] > 0) == pytest.approx(masses[0] / masses.sum(), abs=0.04)
    assert particles[is_first].std(axis=0) == pytest.approx([0.1, 0.1], rel=0.1)
