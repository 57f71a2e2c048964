"""Vectors as they travel: little-endian float32 bytes."""

import math

import numpy as np
from numpy.typing import NDArray

from recalld.model import limits
from recalld.model.errors import InvalidArgumentError

Vectors = NDArray[np.float32]
FLOAT = np.dtype("<f4")


def dimension_in(size: int, parts: int) -> int:
    dimension, rest = divmod(size, FLOAT.itemsize * parts)
    if rest:
        raise InvalidArgumentError(
            f"the vector has {size:,} bytes, which is not {parts} x a whole number of float32s."
        )
    limits.check_range("the vector's dimension", dimension, 1, limits.DIMENSION)
    return dimension


def parse_vectors(raw: bytes, dimension: int) -> Vectors:
    """View the bytes as [n, dimension], and check that each vector has a direction."""
    vectors: Vectors = np.ndarray((len(raw) // FLOAT.itemsize // dimension, dimension), FLOAT, raw)
    for peak in np.abs(vectors).max(axis=1).tolist():
        if not math.isfinite(peak):
            raise InvalidArgumentError("the vector holds NaN or infinity.")
        if peak == 0.0:
            raise InvalidArgumentError("the vector is all zeros, so it has no direction.")
    return vectors


def parse_vector(raw: bytes) -> Vectors:
    dimension_in(len(raw), 1)
    vector = np.frombuffer(raw, FLOAT)
    if not 0.0 < np.vdot(vector, vector) < math.inf:  # The quick test, which rounding can fail.
        parse_vectors(raw, len(vector))
    return vector


def unit(vectors: Vectors) -> NDArray[np.float64]:
    wide = vectors.astype(np.float64)
    wide /= np.sqrt(np.einsum("...i,...i", wide, wide))[..., None]
    return wide
