import numpy as np
import pytest

from recalld_kernels.ranking import FOUND, rank


def plain_rank(found):
    found = found.copy()
    found["relevance"] = found["cosine"].clip(min=0)
    found["score"] = found["relevance"] * found["weight"]
    best = {}
    for row in np.sort(found, order=["score", "cosine", "observed", "serial"])[::-1]:
        best.setdefault(row["serial"], row.item())
    return list(best.values())


@pytest.mark.parametrize("size", [0, 1, 2, 7, 64, 301])
def test_ranking_keeps_the_best_row_of_each_memory_and_breaks_every_kind_of_tie(size):
    random = np.random.default_rng(size)
    found = np.zeros(size, FOUND)
    found["serial"] = serials = random.integers(1, size // 2 + 2, size)
    found["cosine"] = random.choice([-0.5, -0.25, 0.0, 0.25, 0.5, 1.0], size)
    found["weight"], found["observed"] = 0.5 ** (serials % 3), serials % 2
    assert rank(found).tolist() == plain_rank(found)
