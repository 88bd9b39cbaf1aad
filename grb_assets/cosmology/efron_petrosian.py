"""Evolution under a flux limit (Efron & Petrosian 1992): the k at which `L / (1 + z)^k` is independent of z.

The limit is divided by `(1 + z)^k` too. With each burst's highest redshift left as it is at k = 0, as some analyses
leave it, the test gives about half of an injected k.
"""

from typing import NamedTuple

import numpy as np

from grb_assets.arrays import Floats

_TRIAL_INDICES = np.arange(-6, 10.1, 1.0)


class Evolution(NamedTuple):
    """NaN where tau does not cross that value."""

    tau_0: float
    """In sigma, with no evolution."""
    k: float
    k_err: float
    """Half of the range in which tau is within 1."""


def tau(z: Floats, log_value: Floats, log_limit: Floats, k: float) -> float:
    """Kendall's statistic for truncated data. `log_limit` is the least value that would be seen at each redshift.

    A burst is ranked by redshift among those that are as bright, and at whose redshift it would itself be seen. It is
    in its own set, and ranks start at 1.
    """
    order, shift = np.argsort(z), k * np.log10(1 + z)
    value, limit = (log_value - shift)[order].astype(np.float32), (log_limit - shift)[order].astype(np.float32)
    is_comparable = (value >= value[:, None]) & (limit <= value[:, None])
    np.fill_diagonal(is_comparable, True)
    size, rank = np.count_nonzero(is_comparable, axis=1), np.count_nonzero(np.tril(is_comparable), axis=1)
    return float(np.sum(rank - (size + 1) / 2) / np.sqrt(max(np.sum((size**2 - 1) / 12), 1e-9)))


def evolution(z: Floats, log_value: Floats, log_limit: Floats) -> Evolution:
    """Of the bursts that are at or above their limit."""
    z, log_value, log_limit = (each[log_value >= log_limit] for each in (z, log_value, log_limit))

    def rising(indices: Floats) -> Floats:
        return np.maximum.accumulate([tau(z, log_value, log_limit, k) for k in indices])

    coarse = rising(_TRIAL_INDICES)
    ends = np.interp([-1.5, 1.5], coarse, _TRIAL_INDICES)
    fine = np.linspace(ends[0], ends[1], 13)
    low, k, high = np.interp([-1, 0, 1], rising(fine), fine, left=np.nan, right=np.nan)
    return Evolution(tau(z, log_value, log_limit, 0), float(k), float(high - low) / 2)
