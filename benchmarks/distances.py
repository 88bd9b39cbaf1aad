"""The distance networks and the calibration, on Pantheon+ and on mocks."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from grb_assets.cosmology import distances, joint
from grb_assets.cosmology.analyses import Analysis, posterior
from grb_assets.cosmology.anchors import Anchor, with_hubble_constant
from grb_assets.cosmology.background import log_distance_cm
from grb_assets.inference.sampler import run_chain
from grb_assets.sources.anchors import others, pantheon
from grb_assets_tests.helpers import mock_sample

MOCKS = {"LCDM, Omega_m = 0.3": (0.3, -1.0), "wCDM, Omega_m = 0.2, w = -0.7": (0.2, -0.7)}


def networks() -> Iterator[tuple[str, str]]:
    """Each network's fit to the real supernovae."""
    supernovae, z = pantheon.supernovae(), np.array([0.55, 1, 2, 5])
    for name in ("ensemble", "paper", "gp"):
        network = distances.network(name)
        weights = network.train(Anchor(supernovae), 200, np.random.default_rng(0), "cpu")
        chi2 = supernovae.chi2(network.realisations(weights, supernovae.z).mean(axis=0))
        sigmas = ", ".join(f"{sigma:.3f}" for sigma in network.realisations(weights, z).std(axis=0))
        yield f"{name}: chi-square; sigma of log D_L at z = 0.55, 1, 2, 5", f"{chi2:.1f}; {sigmas}"


def coverage(catalogues: int = 400, members: int = 50) -> Iterator[tuple[str, str]]:
    """Mock catalogues with Pantheon+'s redshifts and covariance."""
    supernovae, rng, z = pantheon.supernovae(), np.random.default_rng(0), np.linspace(0.5, 2.26, 30)
    network = distances.network("ensemble")
    for label, cosmology in MOCKS.items():
        covered = []
        for _ in range(catalogues):
            noise = supernovae.factor @ rng.standard_normal(len(supernovae.z))
            mock = replace(supernovae, log_dl_cm=log_distance_cm(supernovae.z, *cosmology) + noise)
            curves = network.realisations(network.train(Anchor(mock), members, rng, "cpu"), z)
            covered.append(np.mean(abs(curves.mean(axis=0) - log_distance_cm(z, *cosmology)) < curves.std(axis=0)))
        spread = np.std(covered) / np.sqrt(catalogues)
        yield f"68% band over 0.5 < z < 2.26, {catalogues} mocks of {label}", f"{np.mean(covered):.1%} ± {spread:.1%}"


def anchors(catalogues: int = 100, members: int = 50) -> Iterator[tuple[str, str]]:
    """Each anchor's Omega_m and distance error, and the cover of its band in mocks of LCDM with Omega_m = 0.3."""
    rng, network, supernovae = np.random.default_rng(0), distances.network("ensemble"), pantheon.supernovae()
    for name, anchor in {
        "pantheon": Anchor(supernovae),
        "pantheon-desi": Anchor(supernovae, others.desi()),
        "union3": Anchor(with_hubble_constant(others.union3(), 70)),
        "chronometers": Anchor(None, others.chronometers()),
    }.items():
        omega_m = run_chain(joint.posterior("lcdm", None, anchor), rng)["omega_m"]
        at_2 = network.realisations(network.train(anchor, 200, rng, "cpu"), np.array([2.0])).std()
        z, covered = np.linspace(0.5, anchor.z_range[1], 30), []
        for _ in range(catalogues):
            curves = network.realisations(network.train(_mock_of(anchor, rng), members, rng, "cpu"), z)
            covered.append(np.mean(abs(curves.mean(axis=0) - log_distance_cm(z)) < curves.std(axis=0)))
        cover = f"{np.mean(covered):.0%} ± {np.std(covered) / np.sqrt(catalogues):.0%}"
        result = f"{np.median(omega_m):.3f} ± {omega_m.std():.3f}; {at_2:.4f}; {cover}"
        yield f"{name}: Omega_m; sigma of log D_L at z = 2; 68% cover", result


def _mock_of(anchor: Anchor, rng: np.random.Generator) -> Anchor:
    supernovae, expansion, z = anchor.supernovae, anchor.expansion, anchor.knots_z(40)
    if supernovae:
        noise = supernovae.factor @ rng.standard_normal(len(supernovae.z))
        supernovae = replace(supernovae, log_dl_cm=log_distance_cm(supernovae.z) + noise)
    if expansion:
        (true,) = expansion.predicted(z, (log_distance_cm(z) - np.log10(z))[None])
        true *= 1 if expansion.has_scale else np.mean(expansion.value / true)
        expansion = replace(expansion, value=rng.multivariate_normal(true, expansion.covariance))
    return Anchor(supernovae, expansion)


def plane_coverage(samples: int = 300) -> Iterator[tuple[str, str]]:
    """Mock samples of 50 bursts on a known plane."""
    rng, truth, covered = np.random.default_rng(1), {"a": -0.9, "b": 0.55, "sigma_int": 0.3}, []
    for _ in range(samples):
        bursts = mock_sample(50, rng, **truth)
        chain = run_chain(posterior(Analysis(), bursts, distances.Distances.lcdm(bursts.z)), rng)
        covered.append([0.1587 < np.mean(chain[name] < value) < 0.8413 for name, value in truth.items()])
    yield (
        f"68% cover of a, b, sigma_int, {samples} mock samples",
        ", ".join(f"{v:.1%}" for v in np.mean(covered, axis=0)),
    )
