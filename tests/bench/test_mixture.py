import numpy as np

from recalld_bench.mixture import draw_like


def test_drawn_rows_are_distinct_unit_vectors(corpus):
    drawn = draw_like(corpus.vectors, 5_000)
    np.testing.assert_allclose(np.linalg.norm(drawn, axis=1), 1, atol=1e-5)
    assert len(np.unique(drawn, axis=0)) == 5_000
