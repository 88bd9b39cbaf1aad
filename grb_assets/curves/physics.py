"""What a plateau says of its engine, and a decay of its blast wave. Everything is in cgs units."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from grb_assets.arrays import Floats

SPEED_OF_LIGHT = 2.99792458e10


class Measured(NamedTuple):
    """A value and its 1-sigma error."""

    value: float
    error: float


def combine(weights: list[float], covariance: Floats, value: float) -> Measured:
    """`value`, with the error of a sum that has these `weights`."""
    return Measured(value, math.sqrt(max(float(np.dot(weights, covariance @ weights)), 0)))


@dataclass(frozen=True)
class Magnetar:
    """A dipole that spins down in vacuum (Zhang & Mészáros 2001), and how its power reaches us."""

    efficiency: float = 1.0
    """The share of the spin-down power that comes out in the X-ray band."""
    jet_angle_deg: float = 90.0
    """Half the opening angle of the two beams; 90 is isotropic."""
    inertia: float = 1e45
    """In g cm^2."""
    radius_cm: float = 1e6

    def field_and_period(self, log_lx: float, log_t_rest: float, covariance: Floats) -> tuple[Measured, Measured]:
        """log of the polar field in G and of the initial period in s, with `covariance` (2, 2) that of the arguments.

        The plateau's luminosity is the initial power `L = B^2 R^6 Omega^4 / (6 c^3)`, and its end the spin-down time
        `T = I Omega^2 / (2 L)`, as in Rowlinson et al. (2013).
        """
        beaming = 1 - math.cos(math.radians(self.jet_angle_deg))
        log_power = log_lx + math.log10(beaming / self.efficiency)
        log_omega = (math.log10(2 / self.inertia) + log_power + log_t_rest) / 2
        log_field = (math.log10(6 * SPEED_OF_LIGHT**3 / self.radius_cm**6) + log_power) / 2 - 2 * log_omega
        return (
            combine([-0.5, -1], covariance, log_field),
            combine([-0.5, -0.5], covariance, math.log10(2 * math.pi) - log_omega),
        )


@dataclass(frozen=True)
class Closure:
    """A relation between alpha and beta, in `F ∝ t^-alpha nu^-beta`, for slow cooling (Zhang & Mészáros 2004)."""

    is_above_cooling: bool
    soft: Callable[[float], float]
    """alpha for an electron index p of 2 or more."""
    hard: Callable[[float], float]
    """alpha for p under 2."""
    is_after_jet_break: bool = False

    def alpha(self, beta: float) -> float:
        """What it predicts."""
        p = 2 * beta if self.is_above_cooling else 2 * beta + 1
        return self.soft(p) if p >= 2 else self.hard(p)

    def sigmas(self, alpha: Measured, beta: Measured) -> float:
        """By how many sigma the decay is steeper than predicted."""
        spread = (self.alpha(beta.value + beta.error) - self.alpha(beta.value - beta.error)) / 2
        return (alpha.value - self.alpha(beta.value)) / float(np.hypot(alpha.error, spread))


CLOSURES = {
    "ism_below": Closure(False, lambda p: 3 * (p - 1) / 4, lambda p: 3 * (p + 2) / 16),
    "ism_above": Closure(True, lambda p: (3 * p - 2) / 4, lambda p: (3 * p + 10) / 16),
    "wind_below": Closure(False, lambda p: (3 * p - 1) / 4, lambda p: (p + 8) / 8),
    "wind_above": Closure(True, lambda p: (3 * p - 2) / 4, lambda p: (p + 6) / 8),
    "jet_below": Closure(False, lambda p: p, lambda p: (p + 6) / 4, is_after_jet_break=True),
    "jet_above": Closure(True, lambda p: p, lambda p: (p + 6) / 4, is_after_jet_break=True),
}
"""By the medium, and by whether the X-rays lie below or above the cooling frequency."""


def injection_index(alpha: Measured, beta: Measured) -> Measured:
    """q of an engine with `L ∝ t^-q` that gives a plateau this slope, above the cooling frequency (Zhang et al. 2006).

    It solves `alpha = (q - 2) / 2 + (2 + q) beta / 2`. A dipole has q = 0, and q = 1 is no injection.
    """
    q = 2 * (alpha.value + 1 - beta.value) / (1 + beta.value)
    weights = [2 / (1 + beta.value), -(2 + q) / (1 + beta.value)]
    return combine(weights, np.diag([alpha.error**2, beta.error**2]), q)
