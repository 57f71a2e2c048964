import numba
import numpy as np
import pytest

from recalld_kernels import simd
from recalld_kernels.layout import BLOCK
from recalld_kernels.query import prepare
from recalld_kernels.rotation import rotate_all, rotation_for
from recalld_kernels.scan import sign_products
from tests.data import scattered


@numba.njit
def scanned(vector, rotation, signs, first, second):
    query = prepare(vector, rotation, np.zeros((1, 2)), 0, 0.0, 0.05)
    products = np.empty(2 * BLOCK, np.float32)
    simd.store(products, 0, sign_products(query, signs, first, second))
    return products, query.variance


@pytest.mark.parametrize("dimension", [8, 150, 4096])
def test_the_tables_give_a_querys_products_with_signs_to_their_stated_error(dimension):
    rotation, random, errors = rotation_for(dimension), np.random.default_rng(0), []
    for vector in scattered(20, dimension):
        (rotated,) = rotate_all(vector[None], rotation)
        bits = random.random((3, BLOCK, len(rotated))) < 0.5
        bits[0, 0], bits[0, 1] = rotated > 0, rotated < 0  # The largest sum and the smallest.
        signs = np.packbits(bits, axis=2, bitorder="little").transpose(0, 2, 1).ravel()
        products, variance = scanned(vector, rotation, signs, 2, 0)
        expected = (bits[[2, 0]] - 0.5).reshape(2 * BLOCK, -1) @ rotated
        errors += list((products - expected) / np.sqrt(variance / 4))
        assert variance < 0.005  # The signs themselves leave 0.36.
    assert np.std(errors) == pytest.approx(1, abs=0.2)
