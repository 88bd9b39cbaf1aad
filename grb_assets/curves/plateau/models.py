"""Plateau models in log flux against log time, with analytic Jacobians."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import LN10, Floats

Shapes = Callable[[Floats], list[Floats]]


@dataclass(frozen=True)
class Model:
    """`log F = log_fa + sum_k p_k shape_k(log t - log_ta)`: given the break, a model is linear in the rest."""

    name: str
    parameters: tuple[str, ...]
    shapes: Shapes
    slopes: Shapes
    """The derivatives of `shapes`."""

    def log_flux(self, values: Floats, log_time: Floats) -> Floats:
        """The model at `log_time`, for `values` in the order of `parameters`."""
        return values[1] + values[2:] @ self.shapes(log_time - values[0])

    def curves(self, values: Floats, log_time: Floats) -> Floats:
        """`log_flux` for each row of `values`, shape (len(values), len(log_time))."""
        shapes = self.shapes(log_time - values[:, :1])
        return values[:, 1:2] + sum(values[:, 2 + k, None] * shape for k, shape in enumerate(shapes))

    def jacobian(self, values: Floats, log_time: Floats) -> Floats:
        """Derivatives by each parameter, shape (n, len(parameters))."""
        offset = log_time - values[0]
        return np.column_stack([-(values[2:] @ self.slopes(offset)), np.ones_like(offset), *self.shapes(offset)])


def _willingale(offset: Floats) -> list[Floats]:
    return [np.where(offset < 0, -np.expm1(LN10 * np.minimum(offset, 0)) / LN10, -offset)]


def _willingale_slope(offset: Floats) -> list[Floats]:
    return [-np.exp(LN10 * np.minimum(offset, 0))]


WILLINGALE = Model("willingale", ("log_ta", "log_fa", "alpha"), _willingale, _willingale_slope)
"""`Fa exp(alpha (1 - t / Ta))` before Ta and `Fa (t / Ta)^-alpha` after (Willingale et al. 2007)."""

WILLINGALE_RISE = Model(
    "willingale",
    (*WILLINGALE.parameters, "rise"),
    lambda offset: [*_willingale(offset), -np.exp(-LN10 * offset) / LN10],
    lambda offset: [*_willingale_slope(offset), np.exp(-LN10 * offset)],
)
"""The same, times `exp(-t_a / t)`, with `rise = t_a / Ta`."""

BROKEN_POWER_LAW = Model(
    "bpl",
    (*WILLINGALE.parameters, "alpha_1"),
    lambda offset: [-np.maximum(offset, 0), -np.minimum(offset, 0)],
    lambda offset: [-1.0 * (offset >= 0), -1.0 * (offset < 0)],
)
"""`Fa (t / Ta)^-alpha_1` before Ta and `Fa (t / Ta)^-alpha` after."""

SMOOTHNESS = 0.3
"""The smooth break's width: it runs from Ta / 10^0.3 to Ta * 10^0.3."""


def _bend(offset: Floats, width: float) -> Floats:
    """`width * log10((1 + (t / Ta)^(1 / width)) / 2)`, which is flat long before Ta and rises as log t long after."""
    return width * (np.logaddexp(0, LN10 * offset / width) - np.log(2)) / LN10


def _bend_slope(offset: Floats, width: float) -> Floats:
    return 0.5 + 0.5 * np.tanh(LN10 * offset / width / 2)


SMOOTHLY_BROKEN = Model(
    "sbpl",
    BROKEN_POWER_LAW.parameters,
    lambda offset: [-(bend := _bend(offset, SMOOTHNESS)), bend - offset],
    lambda offset: [-(slope := _bend_slope(offset, SMOOTHNESS)), slope - 1],
)
"""`Fa (t / Ta)^-alpha_1 ((1 + (t / Ta)^(1 / 0.3)) / 2)^(0.3 (alpha_1 - alpha))`."""

MAGNETAR = Model(
    "magnetar", WILLINGALE.parameters, lambda offset: [-_bend(offset, 1)], lambda offset: [-_bend_slope(offset, 1)]
)
"""`Fa ((1 + t / Ta) / 2)^-alpha`: spin-down on the time Ta, with a braking index of (alpha + 1) / (alpha - 1).

A dipole has alpha = 2, and starts from 4 Fa.
"""

POWER_LAW = Model("power law", WILLINGALE.parameters, lambda offset: [-offset], lambda offset: [-np.ones_like(offset)])
"""What a plateau is tested against. Its log_ta is only the time at which log_fa is given."""

MODELS = {model.name: model for model in (WILLINGALE, BROKEN_POWER_LAW, SMOOTHLY_BROKEN, MAGNETAR)}
