import numba
import numpy as np

from recalld_kernels import simd


def test_each_16_lanes_look_up_their_own_table():
    @numba.njit
    def look_up(tables, nibbles, out):
        simd.store(out, 0, simd.look_up(simd.load(tables, 0, 64), simd.load(nibbles, 0, 64)))

    random, found = np.random.default_rng(0), np.empty(64, np.uint8)
    tables, nibbles = (random.integers(bound, size=(4, 16), dtype=np.uint8) for bound in (256, 16))
    look_up(tables.ravel(), nibbles.ravel(), found)
    assert found.tolist() == np.take_along_axis(tables, nibbles, axis=1).ravel().tolist()
