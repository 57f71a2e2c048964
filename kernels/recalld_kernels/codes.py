"""Variable-length codes: writing and moving them. `estimates` reads a cosine from them.

A row's residual r (its rotated vector less its list's centroid c) is quantized uniformly to
1 + width bits a dimension, and stored as bit planes. The top plane, the signs, is the scan code.
From a width of 4, the lowest four planes are stored as nibbles, which are quicker to read.
With u the code's values, centred on zero:

    scale = r.r / r.u        which makes scale * q.u an unbiased estimate of q.r (as in RaBitQ)
    bias  = c.r - scale * c.u

The bias cancels the error along the centroid, so what is left grows with |q - c|, not with |q|.
"""

from typing import Any

import numpy as np

from recalld_kernels import simd
from recalld_kernels.jit import INTEGER, inline, kernel, loop, reads, writes
from recalld_kernels.layout import (
    BLOCK,
    LINE,
    LIST,
    NIBBLE,
    ROW,
    WORD,
    Bytes,
    Floats,
    Integers,
    Records,
)

# The best uniform step for a unit Gaussian, by number of bits (Max, 1960).
_STEPS = np.array([0.0, 1.596, 0.9957, 0.586, 0.3352, 0.1881, 0.1041, 0.0569, 0.0308])
_HALVES = np.repeat(np.array([1, 16], np.uint8), WORD // 2)  # Low nibbles, then high ones.
_CODES = (writes(ROW), writes(np.uint8), writes(np.float32), writes(np.int64))


@loop
def dot(left: Floats, right: Floats) -> float:
    sums = simd.zeros(np.float32, WORD)
    for start in range(0, len(left), WORD):
        sums += simd.load(left, start, WORD) * simd.load(right, start, WORD)
    return np.float64(simd.total(sums))


@inline
def loose_planes(width: int) -> int:
    """How many refinement planes are not stored as nibbles."""
    return width - NIBBLE if width >= NIBBLE else width


@loop
def _quantize(vector: Floats, bits: int, planes: Integers, values: Floats) -> float:
    """Write the [bit, word] planes, highest first, and the values u. Return the scale."""
    words, middle, energy = len(vector) // WORD, 1 << (bits - 1), dot(vector, vector)
    loose = 1 + loose_planes(bits - 1)
    per_step = 1.0 / (_STEPS[bits] * np.sqrt(max(energy, 1e-30) / len(vector)))
    for word in range(words):
        steps = simd.load(vector, word * WORD, WORD) * per_step + middle
        levels = simd.convert(simd.clip(steps, 0, 2 * middle - 1), np.int32)
        simd.store(values, word * WORD, simd.convert(levels, np.float32) - (middle - 0.5))
        for plane in range(loose):
            planes[plane * words + word] = simd.bit_plane(levels, bits - 1 - plane)
        if loose < bits:
            nibbles = (simd.convert(levels, np.uint8) & 15) * simd.load(_HALVES, 0, WORD)
            packed = simd.recast(simd.fold(nibbles), np.int64)
            simd.store(planes, loose * words + NIBBLE * word, packed)
    return energy / max(dot(vector, values), 1e-30)


@inline
def line_start(block: int, word: int, words: int) -> int:
    """Where the signs of a block's rows are, for one of the `words` of a code."""
    return (block * words + word) * LINE


@inline
def _sign_word(signs: Bytes, row: int, word: int, words: int) -> int:
    line = simd.recast(simd.load(signs, line_start(row // BLOCK, word, words), LINE), np.int64)
    return int(simd.recast(simd.convert(line >> 8 * (row % BLOCK), np.uint8), np.int64))


@inline
def _set_sign_word(signs: Bytes, row: int, word: int, words: int, bits: int) -> None:
    for byte in range(8):
        signs[line_start(row // BLOCK, word, words) + byte * BLOCK + row % BLOCK] = bits >> 8 * byte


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
    signs: Bytes,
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

        scale = _quantize(residual, 1, bits, values)
        factors[_scale_index(number)] = scale
        factors[_scale_index(number) + BLOCK] = along_centroid - scale * dot(centroid, values)

        row.scale = _quantize(residual, row.width + 1, bits, values)
        row.bias = along_centroid - row.scale * dot(centroid, values)
        error = 0.0
        for j in range(size):
            error += (residual[j] - row.scale * values[j]) ** 2
        row.noise = np.sqrt(error / size)
        for word in range(words):
            _set_sign_word(signs, number, word, words, bits[word])
        for j in range(row.width * words):
            planes[row.plane * words + j] = bits[words + j]


@kernel(*(array.copy(readonly=True) for array in _CODES), reads(np.int64), INTEGER, *_CODES)
def move(
    old_rows: Records,
    old_signs: Bytes,
    old_factors: Floats,
    old_planes: Integers,
    destinations: Integers,
    words: int,
    rows: Records,
    signs: Bytes,
    factors: Floats,
    planes: Integers,
) -> None:
    """Copy the codes of old row i to row `destinations[i]`, unless that is negative."""
    for old in range(len(destinations)):
        new = destinations[old]
        if new < 0:
            continue
        for word in range(words):
            _set_sign_word(signs, new, word, words, _sign_word(old_signs, old, word, words))
        for offset in (0, BLOCK):
            factors[_scale_index(new) + offset] = old_factors[_scale_index(old) + offset]
        for j in range(rows[new].width * words):
            planes[rows[new].plane * words + j] = old_planes[old_rows[old].plane * words + j]
