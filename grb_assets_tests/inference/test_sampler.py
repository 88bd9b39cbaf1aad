import numpy as np
import pytest
from scipy.stats import multivariate_normal

from grb_assets.cosmology import joint
from grb_assets.inference import agreement
from grb_assets.inference.posterior import Posterior
from grb_assets.inference.sampler import run_chain
from grb_assets_tests.helpers import mock_sample


@pytest.mark.parametrize("share", [0.1, 0.5])
def test_a_mode_far_from_the_guess_is_found(share):
    near, far = multivariate_normal([0, 0], 0.2), multivariate_normal([12, 12], 0.2)

    def log_density(points):
        return np.atleast_1d(np.logaddexp(np.log1p(-share) + near.logpdf(points), np.log(share) + far.logpdf(points)))

    target = Posterior(("x", "y"), log_density, np.full(2, -20.0), np.full(2, 20.0), np.zeros(2), 0.1 * np.eye(2))
    chain = run_chain(target, np.random.default_rng(0))
    assert chain.converged and np.mean(chain["x"] > 6) == pytest.approx(share, abs=0.04)


def test_r_hat_sees_another_centre_or_width():
    draws = np.random.default_rng(0).normal(size=(4, 2000, 3))
    draws[0] = draws[0] * [1, 1, 3] + [0, 1, 0]
    same, shifted, wider = agreement.r_hat(draws)
    # Between four chains, one of which is 1 sigma off, the means have a variance of 1/4.
    assert same < 1.005 and shifted == pytest.approx(np.sqrt(1.25), abs=0.02) and wider > 1.1


@pytest.mark.parametrize("seed", range(2))
def test_wcdm_from_600_bursts_converges(seed):
    rng = np.random.default_rng(seed)
    chain = run_chain(joint.posterior("wcdm", mock_sample(600, rng), None), rng)
    assert chain.converged and abs(chain["b"].mean() - 0.55) < 3 * chain["b"].std()
