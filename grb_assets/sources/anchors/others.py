"""DESI DR2, Union3 and the cosmic chronometers, which ship with the package. `data/README.md` has their credits."""

from pathlib import Path

import numpy as np

from grb_assets.cosmology.anchors import Expansion
from grb_assets.cosmology.supernovae import Supernovae

_DATA = Path(__file__).with_name("data")
FILES = {
    "pantheon-desi": tuple(_DATA / f"desi_gaussian_bao_ALL_GCcomb_{part}.txt" for part in ("mean", "cov")),
    "union3": (_DATA / "union3_lcparam_full.txt", _DATA / "union3_mag_covmat.txt"),
    "chronometers": (_DATA / "CC_32_Favale2023_data.txt", _DATA / "data_MM20.txt"),
}
"""By anchor."""


def desi() -> Expansion:
    """Distances over the sound horizon, which is left free."""
    table, covariance = FILES["pantheon-desi"]
    z, value = np.loadtxt(table, usecols=(0, 1), unpack=True)
    kind = np.strings.replace(np.genfromtxt(table, str, usecols=[2]), "_over_rs", "")
    return Expansion(z, kind, value, np.loadtxt(covariance), has_scale=False)


def union3() -> Supernovae:
    """On the release's own zero point, which is arbitrary."""
    table, covariance = FILES["union3"]
    z, modulus = np.loadtxt(table, usecols=(1, 4), unpack=True)
    matrix = np.loadtxt(covariance)[1:].reshape(len(z), len(z))
    return Supernovae.from_magnitudes(np.genfromtxt(table, str, usecols=[0]), z, z, modulus, matrix, m_b=0)


def chronometers() -> Expansion:
    """H(z) in km/s/Mpc. The errors already hold the systematics, which only add correlations between some rows."""
    table, systematics = FILES["chronometers"]
    z, rate, error, is_correlated = np.loadtxt(table, unpack=True)
    at_z, of_imf, of_models = np.loadtxt(systematics, usecols=(0, 1, 4), unpack=True)
    shared = np.array([is_correlated * rate * np.interp(z, at_z, percent) / 100 for percent in (of_imf, of_models)])
    covariance = shared.T @ shared
    np.fill_diagonal(covariance, error**2)
    return Expansion(z, np.full(len(z), "H"), rate, covariance, has_scale=True)
