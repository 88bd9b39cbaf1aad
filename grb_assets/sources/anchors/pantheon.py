"""Pantheon+ (Scolnic et al. 2022, Brout et al. 2022), which ships with the package."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.cosmology.supernovae import Supernovae

if TYPE_CHECKING:
    import pyarrow as pa

TABLE = Path(__file__).parent / "data" / "pantheon_plus.parquet"
COVARIANCE = TABLE.with_name("pantheon_plus_covariance.parquet")
MIN_REDSHIFT = 0.01
"""Nearer supernovae are ruled by peculiar velocities."""
M_B = -19.35


def release() -> tuple["pa.Table", Floats]:
    """All 1,701 rows and their STAT+SYS covariance, number for number as released."""
    import pyarrow.parquet as pq

    table, stored = pq.read_table(TABLE), pq.read_table(COVARIANCE)
    upper, excess = stored["upper"].to_numpy(), stored["lower_minus_upper"].to_numpy()
    matrix = np.empty((len(table), len(table)))
    rows, columns = np.triu_indices(len(table))
    matrix[rows, columns], matrix[columns, rows] = upper / 1e8, (upper + excess) / 1e8
    return table, matrix


def supernovae(m_b: float = M_B) -> Supernovae:
    """The 1,590 rows in the Hubble flow."""
    table, matrix = release()
    kept = table["zHD"].to_numpy() > MIN_REDSHIFT
    name, z_hd, z_hel, magnitude = (table[key].to_numpy()[kept] for key in ("CID", "zHD", "zHEL", "m_b_corr"))
    return Supernovae.from_magnitudes(name.astype(str), z_hd, z_hel, magnitude, matrix[kept][:, kept], m_b)
