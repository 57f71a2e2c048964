"""Variable-length codes: writing them, moving them and reading a cosine from them.

A row's residual r (its rotated vector less its list's centroid c) is quantized uniformly to
1 + width bits a dimension, and stored as bit planes. The top plane, the signs, is the scan code.
With u the code's values, centred on zero:

    scale = r.r / r.u        which makes scale * q.u an unbiased estimate of q.r (as in RaBitQ)
    bias  = c.r - scale * c.u

The bias cancels the error along the centroid, so what is left grows with |q - c|, not with |q|.
"""

from typing import Any

import numpy as np

from recalld_kernels import simd
from recalld_kernels.jit import INTEGER, inline, kernel, loop, reads, writes
from recalld_kernels.layout import BLOCK, LIST, ROW, WORD, Floats, Integers, Records

# The best uniform step for a unit Gaussian, by number of bits (Max, 1960).
_STEPS = np.array([0.0, 1.596, 0.9957, 0.586, 0.3352, 0.1881, 0.1041, 0.0569, 0.0308])
_CODES = (writes(ROW), writes(np.int64), writes(np.float32), writes(np.int64))


@loop
def dot(left: Floats, right: Floats) -> float:
    sums = simd.zeros(np.float32, WORD)
    for start in range(0, len(left), WORD):
        sums += simd.load(left, start, WORD) * simd.load(right, start, WORD)
    return np.float64(simd.total(sums))


@loop
def quantize(vector: Floats, bits: int, planes: Integers, values: Floats) -> float:
    """Write the [bit, word] planes, highest first, and the values u. Return the scale."""
    words, middle, energy = len(vector) // WORD, 1 << (bits - 1), dot(vector, vector)
    per_step = 1.0 / (_STEPS[bits] * np.sqrt(max(energy, 1e-30) / len(vector)))
    for word in range(words):
        steps = simd.load(vector, word * WORD, WORD) * per_step + middle
        levels = simd.convert(simd.clip(steps, 0, 2 * middle - 1), np.int32)
        simd.store(values, word * WORD, simd.convert(levels, np.float32) - (middle - 0.5))
        for plane in range(bits):
            planes[plane * words + word] = simd.bit_plane(levels, bits - 1 - plane)
    return energy / max(dot(vector, values), 1e-30)


@inline
def _sign_index(row: int, word: int, words: int) -> int:
    return (row // BLOCK * words + word) * BLOCK + row % BLOCK


@inline
def _scale_index(row: int) -> int:
    """Where a row's scan scale is. Its bias is one BLOCK further."""
    return row // BLOCK * 2 * BLOCK + row % BLOCK


@kernel(reads(np.float32, 2), reads(np.int64), writes(LIST), reads(np.int8), INTEGER, *_CODES)
def encode(
    rotated: Floats,
    homes: Integers,
    lists: Records,
    centroids: Any,
    first_row: int,
    rows: Records,
    signs: Integers,
    factors: Floats,
    planes: Integers,
) -> None:
    """Encode `rotated[i]` against list `homes[i]` as row `first_row + i`.

    The rows come with `width` and `plane` set. Each list's radius grows to hold its new rows.
    """
    size = rotated.shape[1]
    words = size // WORD
    centroid, residual = np.empty(size, np.float32), np.empty(size, np.float32)
    values, bits = np.empty(size, np.float32), np.empty(8 * words, np.int64)
    for i in range(len(rotated)):
        number, home = first_row + i, lists[homes[i]]
        row = rows[number]
        for start in range(0, size, WORD):
            levels = simd.load(centroids, homes[i] * size + start, WORD)
            centre = simd.convert(levels, np.float32) * home.scale
            simd.store(centroid, start, centre)
            simd.store(residual, start, simd.load(rotated[i], start, WORD) - centre)
        home.radius = max(home.radius, np.sqrt(dot(residual, residual)))
        along_centroid = dot(centroid, residual)

        scale = quantize(residual, 1, bits, values)
        factors[_scale_index(number)] = scale
        factors[_scale_index(number) + BLOCK] = along_centroid - scale * dot(centroid, values)

        row.scale = quantize(residual, row.width + 1, bits, values)
        row.bias = along_centroid - row.scale * dot(centroid, values)
        error = 0.0
        for j in range(size):
            error += (residual[j] - row.scale * values[j]) ** 2
        row.noise = np.sqrt(error / size)
        for word in range(words):
            signs[_sign_index(number, word, words)] = bits[word]
        for j in range(row.width * words):
            planes[row.plane * words + j] = bits[words + j]


@kernel(*(array.copy(readonly=True) for array in _CODES), reads(np.int64), INTEGER, *_CODES)
def move(
    old_rows: Records,
    old_signs: Integers,
    old_factors: Floats,
    old_planes: Integers,
    destinations: Integers,
    words: int,
    rows: Records,
    signs: Integers,
    factors: Floats,
    planes: Integers,
) -> None:
    """Copy the codes of old row i to row `destinations[i]`, unless that is negative."""
    for old in range(len(destinations)):
        new = destinations[old]
        if new < 0:
            continue
        for word in range(words):
            signs[_sign_index(new, word, words)] = old_signs[_sign_index(old, word, words)]
        for offset in (0, BLOCK):
            factors[_scale_index(new) + offset] = old_factors[_scale_index(old) + offset]
        for j in range(rows[new].width * words):
            planes[rows[new].plane * words + j] = old_planes[old_rows[old].plane * words + j]


@inline
def fetch_planes(planes: Integers, row: Any, words: int) -> None:
    for word in range(0, row.width * words + 7, 8):
        simd.prefetch(planes, row.plane * words + word)


@inline
def residual_product(
    query: Floats, number: int, row: Any, signs: Integers, planes: Integers
) -> float:
    """The estimate of q.r from all of a row's bits."""
    words, width = len(query) // WORD, np.int64(row.width)
    middle = (1 << width) - 0.5
    sums = simd.zeros(np.float32, WORD)
    for word in range(words):
        sign_bits = simd.at(signs, _sign_index(number, word, words))
        levels = simd.append_plane(simd.zeros(np.uint8, WORD), sign_bits)
        for plane in range(width):
            levels = simd.append_plane(levels, simd.at(planes, (row.plane + plane) * words + word))
        sums += (simd.convert(levels, np.float32) - middle) * simd.load(query, word * WORD, WORD)
    return np.float64(row.scale * simd.total(sums) + row.bias)


@inline
def centroid_product(query: Floats, centroids: Any, number: int, scale: float) -> float:
    """q.c for one list."""
    sums = simd.zeros(np.float32, WORD)
    for start in range(0, len(query), WORD):
        levels = simd.load(centroids, number * len(query) + start, WORD)
        sums += simd.convert(levels, np.float32) * simd.load(query, start, WORD)
    return np.float64(scale * simd.total(sums))
