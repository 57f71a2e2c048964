"""Vectors as they travel: little-endian float32 bytes."""

import math

import numpy as np
from numpy.typing import NDArray

from recalld.model import limits
from recalld.model.errors import InvalidArgumentError

Vectors = NDArray[np.float32]
FLOAT = np.dtype("<f4")


def parse_vectors(raw: bytes, parts: int = 1) -> Vectors:
    """Check the bytes, and view them as [parts, dimension]."""
    dimension, rest = divmod(len(raw), FLOAT.itemsize * parts)
    if rest:
        raise InvalidArgumentError(
            f"the vector has {len(raw):,} bytes, which is not {parts} x a whole number of float32s."
        )
    limits.check_range("the vector's dimension", dimension, 1, limits.DIMENSION)
    vectors: Vectors = np.ndarray((parts, dimension), FLOAT, raw)
    for part in range(parts):
        wide = vectors[part].astype(np.float64)  # No float32 squares to infinity or zero here.
        energy = wide.dot(wide)
        if not math.isfinite(energy):
            raise InvalidArgumentError("the vector holds NaN or infinity.")
        if energy == 0.0:
            raise InvalidArgumentError("the vector is all zeros, so it has no direction.")
    return vectors


def unit(vectors: Vectors) -> NDArray[np.float64]:
    wide = vectors.astype(np.float64)
    wide /= np.sqrt(np.einsum("...i,...i", wide, wide))[..., None]
    return wide
