"""Reading a query's products with centroids and codes, in whole numbers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recalld_kernels import simd
from recalld_kernels.codes import line_start, loose_planes
from recalld_kernels.jit import helper, inline
from recalld_kernels.layout import BLOCK, LINE, NIBBLE, WORD, Columns, Floats, Integers

FLOAT_ERROR = 1e-6  # Covers the rounding of float32.

_PEAK = 32_767
_SUMS = WORD // 2  # At 4,096 dimensions each takes 128 products, and stays under 2^30.
# For each dimension of a word: its byte among its 16 of a line of signs, and its bit in that.
_FIRST_ROWS_BYTES = np.arange(WORD, dtype=np.uint8) // 8 % 2 * BLOCK
_BITS = 1 << np.arange(WORD, dtype=np.uint8) % 8


class Rounded(NamedTuple):
    """A rotated query in 16 bits, which multiply twice as fast as floats."""

    levels: NDArray[np.int16]
    step: float  # What one level stands for.
    total: float  # Of the levels.


@helper
def rounded(vector: Floats) -> Rounded:
    peak = np.float32(1e-30)
    for value in vector:
        peak = max(peak, abs(value))
    levels, total = np.empty(len(vector), np.int16), 0
    for i in range(len(vector)):
        levels[i] = np.rint(vector[i] * (_PEAK / peak))
        total += levels[i]
    return Rounded(levels, np.float64(peak) / _PEAK, np.float64(total))


@inline
def fetch_planes(planes: Integers, row: Any, words: int) -> None:
    for word in range(0, row.width * words + 7, 8):
        simd.prefetch(planes, row.plane * words + word)


@inline
def residual_product(query: Rounded, segment: Columns, number: int) -> float:
    """The estimate of q.r from all of a row's bits."""
    row, words = segment.rows[number], len(query.levels) // WORD
    first, loose = np.int64(row.plane) * words, loose_planes(int(row.width))
    own_bytes = simd.load(_FIRST_ROWS_BYTES, 0, WORD) + number % BLOCK
    sums = simd.zeros(np.int32, _SUMS)
    for word in range(words):
        line = simd.load(segment.signs, line_start(number // BLOCK, word, words), LINE)
        signs = simd.look_up(line, own_bytes) & simd.load(_BITS, 0, WORD)
        levels = simd.recast(simd.where_zero(signs), np.int8)  # Each ends as u - 1/2.
        for plane in range(loose):
            bits = simd.at(segment.planes, first + plane * words + word)
            levels = simd.append_plane(levels, bits)
        if loose < row.width:
            packed = simd.load(segment.planes, first + loose * words + NIBBLE * word, NIBBLE)
            nibbles = simd.recast(packed, np.int8)
            levels = levels * 16 + simd.join(nibbles & 15, nibbles >> NIBBLE)
        sums += simd.pair_products(levels, simd.load(query.levels, word * WORD, WORD))
    product = simd.total(simd.convert(sums, np.float32)) + query.total / 2
    return np.float64(row.scale * query.step * product + row.bias)


@inline
def deviation(query: Rounded, row: Any, distance: float) -> float:
    """That of a row's estimated cosine, for a query at this distance from its centroid."""
    return np.float64(row.noise * distance + query.step + FLOAT_ERROR)


@inline
def centroid_product(query: Rounded, segment: Columns, number: int) -> float:
    """q.c for one list."""
    size, sums = len(query.levels), simd.zeros(np.int32, _SUMS)
    for start in range(0, size, WORD):
        levels = simd.load(segment.centroids, number * size + start, WORD)
        sums += simd.pair_products(levels, simd.load(query.levels, start, WORD))
    product = simd.total(simd.convert(sums, np.float32))
    return np.float64(segment.lists[number].scale * query.step * product)
