"""A query in the forms that the scan needs."""

import math
from typing import NamedTuple

import numpy as np

from recalld_kernels import simd
from recalld_kernels.estimates import Rounded, rounded
from recalld_kernels.jit import helper, loop
from recalld_kernels.layout import NIBBLE, WORD, Bytes, Floats, Indices, Reals
from recalld_kernels.rotation import rotate

MIDDLE = 31.5  # Of a table's entries, so that four of them add up within a byte.
ENTRIES = 1 << NIBBLE

# [bit, nibble]: the value of a sign code.
_SIGNS = (np.arange(ENTRIES) >> np.arange(NIBBLE)[:, None] & 1).astype(np.float32).ravel() - 0.5
# Where the scan wants the table of each nibble of a word: by its byte's parity, its half, its byte.
_PLACES = np.arange(WORD // NIBBLE).reshape(2, 2, 4).transpose(2, 0, 1).ravel()


class Query(NamedTuple):
    rounded: Rounded  # Rotated, of unit length.
    words: int
    tables: Bytes  # For each four dimensions, q.signs for every nibble that they can have.
    unit: float  # What 1 in a table stands for.
    variance: float  # What rounding the entries adds to a product with signs of +-1.
    optimism: float  # Standard deviations to add to a sign estimate before judging it.
    decays: Reals
    now: int
    least_cosine: float


@loop
def _tabulate(vector: Floats, tables: Bytes) -> float:
    """Return their unit."""
    largest = 0.0
    for start in range(0, len(vector), NIBBLE):
        magnitude = 0.0
        for dimension in range(start, start + NIBBLE):
            magnitude += abs(vector[dimension])
        largest = max(largest, magnitude)
    unit = largest / 2 / MIDDLE
    for nibble in range(len(vector) // NIBBLE):
        sums = simd.zeros(np.float32, ENTRIES)
        for bit in range(NIBBLE):
            sums += simd.load(_SIGNS, bit * ENTRIES, ENTRIES) * vector[NIBBLE * nibble + bit]
        entries = simd.convert(sums * (1 / unit) + (MIDDLE + 0.5), np.int32)
        place = nibble - nibble % len(_PLACES) + _PLACES[nibble % len(_PLACES)]
        simd.store(tables, place * ENTRIES, simd.convert(entries, np.uint8))
    return unit


@helper
def prepare(
    vector: Floats, rotation: Indices, decays: Reals, now: int, least_cosine: float, miss: float
) -> Query:
    """`miss` is the share of true neighbours that the whole search may lose."""
    size = rotation.shape[1]
    rotated, spare = np.empty(size, np.float32), np.empty(size, np.float32)
    rotate(vector, rotation, rotated, spare)
    tables = np.empty(size // NIBBLE * ENTRIES, np.uint8)
    unit = _tabulate(rotated, tables)
    variance = size * unit**2 / 12
    # Close to the Gaussian quantile of `miss`, which is what a row right at the cutoff risks.
    optimism = max(math.sqrt(-2.0 * math.log(miss)) - 0.7, 1.0) if miss else 1e20
    forms = rounded(rotated), size // WORD, tables, unit, variance
    return Query(*forms, optimism, decays, now, least_cosine)
