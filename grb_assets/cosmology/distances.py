"""Reconstructed luminosity distances, whichever network made them."""

from dataclasses import dataclass
from importlib import import_module
from typing import Literal, Protocol, cast

import numpy as np

from grb_assets.arrays import Floats, Mask, Weights
from grb_assets.cosmology.anchors import Anchor
from grb_assets.cosmology.background import log_distance_cm

NetworkName = Literal["ensemble", "paper", "gp", "lcdm"]


class Network(Protocol):
    """A module that reconstructs D_L(z)."""

    def train(self, anchor: Anchor, members: int, rng: np.random.Generator, device: str) -> Weights:
        """Fit `members` realisations."""

    def realisations(self, weights: Weights, z: Floats) -> Floats:
        """log D_L in cm, shape (members, len(z))."""


def network(name: NetworkName) -> Network:
    """The module called `name`, imported only now since two of them need PyTorch."""
    return cast(Network, import_module(f"grb_assets.cosmology.networks.{name}"))


@dataclass(frozen=True)
class Distances:
    """log D_L in cm at n redshifts."""

    z: Floats
    log_dl_cm: Floats
    covariance: Floats
    is_extrapolated: Mask
    supernova_err: Floats | None = None
    """The paper's second output, which no likelihood uses."""

    @classmethod
    def from_realisations(cls, z: Floats, realisations: Floats, z_range: tuple[float, float]) -> "Distances":
        """The mean and the covariance of realisations (members, n) (Mukherjee et al. 2024, Eq. 10)."""
        offsets = realisations - realisations.mean(axis=0)
        outside = (z < z_range[0]) | (z > z_range[1])
        return cls(z, realisations.mean(axis=0), offsets.T @ offsets / len(offsets), outside)

    @classmethod
    def lcdm(cls, z: Floats) -> "Distances":
        """Exact distances in flat LCDM with H0 = 70 and Omega_m = 0.3."""
        return cls(z, log_distance_cm(z), np.zeros((len(z), len(z))), np.zeros(len(z), bool))

    @property
    def log_dl_err(self) -> Floats:
        """1-sigma errors."""
        return np.sqrt(np.diag(self.covariance))

    def __getitem__(self, rows: Mask) -> "Distances":
        return Distances(self.z[rows], self.log_dl_cm[rows], self.covariance[rows][:, rows], self.is_extrapolated[rows])
