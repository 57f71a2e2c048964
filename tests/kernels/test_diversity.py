import numpy as np
import pytest

from recalld_kernels.diversity import pick
from tests.data import scattered

SIZE = 30
VECTORS = scattered(SIZE, 6).astype(np.float64)
SCORES = np.linspace(0.9, 0.2, SIZE)
SESSIONS = np.arange(SIZE) // 5
IN_MINORITY = np.isin(np.arange(SIZE), [4, 21, 22, 29])


def plain_pick(mmr, k, per_session, quota):
    picks = []

    def gain(i):
        return mmr * SCORES[i] - (1 - mmr) * (VECTORS[picks] @ VECTORS[i]).max(initial=0.0)

    for _ in range(k):
        full = np.bincount(SESSIONS[picks], minlength=SIZE) >= per_session
        left = [i for i in range(SIZE) if i not in picks and not full[SESSIONS[i]]]
        owed = [i for i in left if IN_MINORITY[i] and IN_MINORITY[picks].sum() < quota]
        if left:
            picks.append(max(owed or left, key=gain))
    return picks


@pytest.mark.parametrize("quota", [0, 2, 5])
@pytest.mark.parametrize("per_session", [1, 2, SIZE])
@pytest.mark.parametrize("mmr", [0.0, 0.7, 1.0])
def test_picking_matches_its_twin_under_any_cap_and_quota(mmr, per_session, quota):
    rules = mmr, 10, per_session, quota
    assert pick(VECTORS, SCORES, SESSIONS, IN_MINORITY, *rules).tolist() == plain_pick(*rules)
