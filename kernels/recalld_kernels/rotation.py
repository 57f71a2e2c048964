"""A fixed random rotation, after which every coordinate of any vector looks Gaussian."""

from functools import cache

import numpy as np

from recalld_kernels import simd
from recalld_kernels.jit import kernel, loop, reads
from recalld_kernels.layout import WORD, Floats, Indices

# Each round mixes groups of 64 coordinates, so two reach all of 4,096. A third evens them out.
_ROUNDS = 3
ROTATION = reads(np.uint32, 2)


@cache
def rotation_for(dimension: int) -> Indices:
    """[round, coordinate]: twice the coordinate to read from, plus 1 to negate it."""
    size = -(-dimension // WORD) * WORD
    random = np.random.RandomState(size)  # Unlike Generator's, its stream never changes.
    rounds = [2 * random.permutation(size) + random.randint(2, size=size) for _ in range(_ROUNDS)]
    return np.array(rounds, np.uint32)


@loop
def rotate(vector: Floats, rotation: Indices, out: Floats, spare: Floats) -> None:
    """Write the vector to `out`, scaled to unit length, widened with zeros and rotated."""
    length = 0.0
    for i in range(len(vector)):
        length += np.float64(vector[i]) ** 2
    scale = 1.0 / np.sqrt(length)
    for i in range(len(vector)):
        out[i] = vector[i] * scale
    out[len(vector) :] = 0.0
    for turn in range(len(rotation)):
        for i in range(len(out)):
            source = rotation[turn, i]
            spare[i] = out[source >> 1] * np.float32(1 - 2 * np.int32(source & 1))
        for start in range(0, len(out), WORD):
            simd.store(out, start, simd.hadamard(simd.load(spare, start, WORD)) * WORD**-0.5)


@kernel(reads(np.float32, 2), ROTATION)
def rotate_all(vectors: Floats, rotation: Indices) -> Floats:
    """[n, dimension] to [n, rotated dimension] unit vectors."""
    rotated = np.empty((len(vectors), rotation.shape[1]), np.float32)
    spare = np.empty(rotation.shape[1], np.float32)
    for i in range(len(vectors)):
        rotate(vectors[i], rotation, rotated[i], spare)
    return rotated
