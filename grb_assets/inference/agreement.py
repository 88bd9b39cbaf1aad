"""Whether draws from independent starts are of one distribution."""

import numpy as np

from grb_assets.arrays import Floats


def r_hat(groups: Floats) -> Floats:
    """Rank-normalised R-hat (Vehtari et al. 2021) of draws (groups, n, p), for the bulk or the tails."""
    from scipy.special import ndtri

    def of_ranks(values: Floats) -> Floats:
        flat = values.reshape(-1, values.shape[2])
        scores = ndtri((flat.argsort(axis=0).argsort(axis=0) + 5 / 8) / (len(flat) + 1 / 4)).reshape(values.shape)
        within, between = scores.var(axis=1, ddof=1).mean(axis=0), scores.mean(axis=1).var(axis=0, ddof=1)
        return np.sqrt(1 - 1 / values.shape[1] + between / within)

    return np.maximum(of_ranks(groups), of_ranks(abs(groups - np.median(groups, axis=(0, 1)))))


def share_beyond(draws: Floats, others: Floats) -> float:
    """The share of `others` (m, p) that lie outside the range of `draws` (n, p). R-hat misses a small, far mode."""
    return float(np.mean(np.any((others < draws.min(axis=0)) | (others > draws.max(axis=0)), axis=1)))
