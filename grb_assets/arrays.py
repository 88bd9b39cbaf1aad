"""Array types, and the one way that seeds become generators."""

import zlib

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Mask = NDArray[np.bool_]
Strings = NDArray[np.str_]
Weights = dict[str, np.ndarray]

LN10 = float(np.log(10))


def generator(seed: int, purpose: str) -> np.random.Generator:
    """A stream that depends on the seed and its purpose alone, and so not on what else has run."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])
