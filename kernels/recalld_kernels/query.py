"""A query in the forms that the scan needs."""

import math
from typing import NamedTuple

import numpy as np

from recalld_kernels.codes import quantize
from recalld_kernels.jit import helper
from recalld_kernels.layout import WORD, Floats, Indices, Integers, Reals
from recalld_kernels.rotation import rotate

QUERY_BITS = 3
QUERY_VARIANCE = 0.039  # What three bits leave unsaid of a unit vector.


class Query(NamedTuple):
    vector: Floats  # Rotated, of unit length.
    planes: Integers  # [bit, word], the highest first.
    scale: float
    optimism: float  # Standard deviations to add to a sign estimate before judging it.
    decays: Reals
    now: int
    least_cosine: float


@helper
def prepare(
    vector: Floats, rotation: Indices, decays: Reals, now: int, least_cosine: float, miss: float
) -> Query:
    """`miss` is the share of true neighbours that the whole search may lose."""
    size = rotation.shape[1]
    rotated, spare = np.empty(size, np.float32), np.empty(size, np.float32)
    rotate(vector, rotation, rotated, spare)
    planes = np.empty(QUERY_BITS * size // WORD, np.int64)
    scale = quantize(rotated, QUERY_BITS, planes, spare)
    # Close to the Gaussian quantile of `miss`, which is what a row right at the cutoff risks.
    optimism = max(math.sqrt(-2.0 * math.log(miss)) - 0.7, 1.0) if miss else 1e20
    return Query(rotated, planes, scale, optimism, decays, now, least_cosine)
