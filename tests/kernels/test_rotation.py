from functools import reduce

import numpy as np
import pytest

from recalld_kernels.layout import WORD
from recalld_kernels.rotation import rotate_all, rotation_for
from tests.data import scattered
from tests.plain.recall import unit

HADAMARD = reduce(np.kron, [np.array([[1, 1], [1, -1]]) / np.sqrt(2)] * 6)


def plain_rotation(vectors, rotation):
    vectors = np.pad(unit(vectors), [(0, 0), (0, rotation.shape[1] - vectors.shape[1])])
    for turn in rotation.astype(np.int64):
        shuffled = vectors[:, turn // 2] * (1 - 2 * (turn % 2))
        vectors = (shuffled.reshape(-1, WORD) @ HADAMARD).reshape(shuffled.shape)
    return vectors


@pytest.mark.parametrize("length", [1e-40, 1, 1e38])
@pytest.mark.parametrize("dimension", [1, 8, 64, 65, 384, 4096])
def test_rotation_matches_its_twin_at_any_dimension_and_length(dimension, length):
    vectors, rotation = scattered(3, dimension) * np.float32(length), rotation_for(dimension)
    expected = plain_rotation(vectors, rotation)
    np.testing.assert_allclose(rotate_all(vectors, rotation), expected, atol=1e-6)


def test_rotation_keeps_cosines():
    vectors = scattered(20, 100)
    rotated = rotate_all(vectors, rotation_for(100))
    np.testing.assert_allclose(rotated @ rotated.T, vectors @ vectors.T, atol=1e-5)


@pytest.mark.parametrize("dimension", [384, 4096])
def test_rotation_spreads_a_single_coordinate_over_all(dimension):
    rotated = rotate_all(np.eye(16, dimension, dtype=np.float32), rotation_for(dimension))
    assert np.abs(rotated).max() < 6 / np.sqrt(dimension)  # Six standard deviations.
