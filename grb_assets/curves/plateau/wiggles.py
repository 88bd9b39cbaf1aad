"""Real afterglows wiggle about any smooth model. This is that noise, correlated in log time and of unknown size."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import Floats, Ints
from grb_assets.curves.plateau.cells import Cells

CORRELATION_DEX = 0.1
AMPLITUDES_DEX = np.array([0.002, 0.02, 0.04, 0.065, 0.1, 0.16, 0.3])
AMPLITUDE_SHARES = np.array([0.2, 0.08, 0.17, 0.24, 0.19, 0.1, 0.02])
"""How common each is among Swift's plateaus."""


@dataclass(frozen=True)
class Whitening:
    """Turns cells into independent numbers of unit variance, for each amplitude.

    Row k of a matrix holds cell k given all later cells. So the rows from k on whiten a window that starts there, and
    one factorisation serves every start.
    """

    matrix: Floats
    """Shape (amplitudes, n, n)."""
    log_sigma: Floats
    """Of each cell given the later ones, shape (amplitudes, n)."""

    def products(self, columns: list[Floats], starts: Ints) -> dict[tuple[int, int], Floats]:
        """x_i C^-1 x_j for i <= j, shape (amplitudes, m, starts), for columns of shape (m, n) or (1, n)."""
        is_inside = (np.arange(self.log_sigma.shape[1])[:, None] >= starts).astype(float)
        white = [column @ self.matrix.swapaxes(1, 2) for column in columns]
        return {(i, j): (white[i] * white[j]) @ is_inside for i in range(len(white)) for j in range(i, len(white))}

    def log_likelihood(self, misses: Floats) -> Floats:
        """Of each row of `misses` (m, n), summed over the amplitudes, up to the constant that `log_weight` lacks."""
        chi2 = np.sum((misses @ self.matrix.swapaxes(1, 2)) ** 2, axis=2)
        return np.logaddexp.reduce(self.log_weight(np.zeros(1, int))[..., 0] - chi2 / 2)

    def log_weight(self, starts: Ints) -> Floats:
        """The log of each amplitude's share over the root of its determinant, shape (amplitudes, 1, starts)."""
        onward = np.cumsum(self.log_sigma[:, ::-1], axis=1)[:, ::-1]
        return (np.log(AMPLITUDE_SHARES)[:, None] - onward[:, starts])[:, None]


def whitening(cells: Cells, tail_dex: Floats | None = None) -> Whitening:
    """`tail_dex` is one more pattern, shape (n,), that the cells may hold with either sign."""
    covariance = _covariances(cells)
    if tail_dex is not None:
        covariance += np.outer(tail_dex, tail_dex)
    factor = np.linalg.cholesky(covariance[:, ::-1, ::-1])
    matrix = np.ascontiguousarray(np.linalg.inv(factor)[:, ::-1, ::-1])
    return Whitening(matrix, np.log(np.diagonal(factor, axis1=1, axis2=2))[:, ::-1])


def expected_covariance(cells: Cells, residuals: Floats, n_fitted: int) -> Floats:
    """The cells' covariance, at the amplitude that a fit's residuals suggest."""
    covariance = _covariances(cells)
    chi2 = np.linalg.solve(covariance, residuals[:, None])[..., 0] @ residuals
    # Fitted parameters have taken up their share of the noise.
    log_determinant = np.linalg.slogdet(covariance)[1] * max(1 - n_fitted / len(cells), 0)
    log_chance = np.log(AMPLITUDE_SHARES) - 0.5 * (chi2 + log_determinant)
    chance = np.exp(log_chance - log_chance.max())
    return np.tensordot(chance / chance.sum(), covariance, 1)


def _covariances(cells: Cells) -> Floats:
    kernel = np.exp(-abs(cells.log_time[:, None] - cells.log_time) / CORRELATION_DEX)
    return AMPLITUDES_DEX[:, None, None] ** 2 * kernel + np.diag(cells.variance)


def draw(rng: np.random.Generator) -> Callable[[Floats], Floats]:
    """One afterglow's wiggles in dex, as a function of log time."""
    step = CORRELATION_DEX / 4
    grid, fading = np.arange(0, 8, step), np.exp(-np.arange(0, 5, step / CORRELATION_DEX))
    path = np.convolve(rng.standard_normal(len(grid)), fading / np.linalg.norm(fading), "same")
    path *= rng.choice(AMPLITUDES_DEX, p=AMPLITUDE_SHARES)
    return lambda log_time: np.interp(log_time, grid, path)
