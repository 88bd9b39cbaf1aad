"""Each anchor against its published result."""

import numpy as np
import pytest
from astropy.cosmology import FlatLambdaCDM

from grb_assets.cosmology import joint
from grb_assets.cosmology.anchors import Anchor, Expansion, with_hubble_constant
from grb_assets.cosmology.background import log_distance_cm
from grb_assets.cosmology.distances import network
from grb_assets.inference.sampler import run_chain
from grb_assets.sources.anchors import others, pantheon

ANCHORS = {
    "desi": lambda: Anchor(None, others.desi()),
    "union3": lambda: Anchor(with_hubble_constant(others.union3(), 70)),
    "chronometers": lambda: Anchor(None, others.chronometers()),
}


@pytest.mark.parametrize(
    ("name", "published"), [("desi", (0.2975, 0.0086)), ("union3", (0.356, 0.027)), ("chronometers", (0.29, 0.06))]
)
def test_omega_m(name, published):
    omega_m = run_chain(joint.posterior("lcdm", None, ANCHORS[name]()), np.random.default_rng(0))["omega_m"]
    assert (omega_m.mean(), omega_m.std()) == pytest.approx(published, abs=published[1] / 8)


def test_desis_chi_square():
    assert ANCHORS["desi"]().chi2(lambda z: log_distance_cm(z, 0.2975)) == pytest.approx(10.27, abs=0.03)


def test_the_expansion_of_a_curve_is_astropys():
    true, z, knots = FlatLambdaCDM(70, 0.3), np.array([0.3, 0.9, 1.5, 2.3]), np.geomspace(1.01, 3.4, 12) - 1
    transverse, rate = true.comoving_distance(z).value, true.H(z).value
    radial = 299_792.458 / rate
    expected = [transverse[0], radial[1], np.cbrt(z * transverse**2 * radial)[2], rate[3]]
    expansion = Expansion(z, np.array(["DM", "DH", "DV", "H"]), z, np.eye(4), has_scale=True)
    found = expansion.predicted(knots, (log_distance_cm(knots) - np.log10(knots))[None])
    np.testing.assert_allclose(found[0], expected, rtol=1e-3)


def curves_of(anchor, name, z):
    return network(name).realisations(network(name).train(anchor, 50, np.random.default_rng(0), "cpu"), z)


@pytest.mark.parametrize("name", ["ensemble", "gp"])
def test_desi_halves_the_error_at_redshift_2(name):
    alone, both = (
        curves_of(Anchor(pantheon.supernovae(), more), name, np.array([2.0])) for more in (None, others.desi())
    )
    assert both.std() < alone.std() / 2 and abs(both.mean() - alone.mean()) < alone.std()


@pytest.mark.parametrize("anchor", ["union3", "chronometers"])
@pytest.mark.parametrize("name", ["ensemble", "gp"])
def test_the_other_anchors_agree_with_the_standard_cosmology(anchor, name):
    curves = curves_of(ANCHORS[anchor](), name, z := np.linspace(0.3, 1.9, 9))
    assert np.all(abs(curves.mean(axis=0) - log_distance_cm(z)) < 2 * curves.std(axis=0))
    assert curves.std(axis=0).max() < 0.06
