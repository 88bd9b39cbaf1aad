"""What Swift's afterglows are like, as priors. They are set on half of the bursts, and have heavy tails."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from grb_assets.arrays import Floats

LEVEL_SIGMA_DEX = 5.0
"""Of log Fa about the curve's own mean, so that no prior depends on the flux unit."""
TAILS = 6
"""Degrees of freedom of the Student's t distributions."""


class Normal(NamedTuple):
    """A mean and a standard deviation, and their share of a mixture."""

    mean: float
    sigma: float
    share: float = 1.0


@dataclass(frozen=True)
class Prior:
    """For a model's parameters. The two laws for the break are multiplied."""

    alpha: tuple[Normal, ...]
    other: Normal = Normal(0, 1)  # noqa: RUF009 (it is a tuple)
    """Of a fourth parameter: alpha_1, or the rise."""
    log_ta: Normal = Normal(3.75, 1.1)  # noqa: RUF009
    length_dex: Normal = Normal(1.05, 0.5)  # noqa: RUF009
    """Of log Ta less the start of the window."""
    shortest_dex: float = -0.2

    def log_density(self, log_ta: Floats, start: Floats) -> Floats:
        """Of log Ta, up to a constant. The two arguments broadcast."""
        length = log_ta - start
        density = student(log_ta, self.log_ta) + student(length, self.length_dex)
        return np.where(length >= self.shortest_dex, density, -np.inf)

    def log_total(self, start: Floats) -> Floats:
        """The constant that `log_density` lacks, for each start."""
        step = 0.05
        log_ta = start + np.arange(self.shortest_dex + step / 2, 6, step)[:, None]
        return np.log(step * np.exp(self.log_density(log_ta, start)).sum(axis=0))


def student(value: Floats, law: Normal) -> Floats:
    """The log density of Student's t, up to a constant."""
    return -(TAILS + 1) / 2 * np.log1p(((value - law.mean) / law.sigma) ** 2 / TAILS)


_DECAY = (Normal(1.2, 0.18, 0.59), Normal(1.35, 0.4, 0.34), Normal(2.2, 1.2, 0.06), Normal(6, 4, 0.01))
"""The last is the drop that ends an internal plateau."""
_SHALLOW = Normal(0.5, 0.25)

PLATEAU = {
    "willingale": Prior(_DECAY, Normal(0.03, 0.1)),
    "bpl": Prior((Normal(1.35, 0.25, 0.6), Normal(1.6, 0.5, 0.33), *_DECAY[2:]), _SHALLOW),
    "magnetar": Prior((Normal(2, 0.05, 0.5), Normal(1.5, 0.5, 0.49), _DECAY[3])),
}
"""By model. Half of the magnetar's is on pure dipole braking."""
PLATEAU["sbpl"] = replace(PLATEAU["bpl"], other=Normal(0.3, 0.3))
INTERNAL = Prior((Normal(6, 4),), Normal(0.4, 0.6))
"""For a plateau that is seen to end in a drop."""

POWER_LAW = Prior((Normal(1.15, 0.3, 0.85), Normal(1.5, 1, 0.15)))
"""Its break plays no part."""
PROMPT = Prior((Normal(2.5, 1.2),), Normal(0.5, 0.8), Normal(2.1, 0.3), Normal(0.3, 1), shortest_dex=0)
"""For the broken power law: the end of the prompt emission, and the steep decay after it."""
STEEP_DECAY = Prior(POWER_LAW.alpha, Normal(2.5, 1), Normal(2.6, 0.8), Normal(0.3, 0.5), shortest_dex=0)
"""Likewise: a steep decay that flattens into a normal one."""
