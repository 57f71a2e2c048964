"""Choosing k varied hits from a pool of good ones."""

import numpy as np

from recalld_kernels.jit import INTEGER, REAL, kernel, reads
from recalld_kernels.layout import Integers, Reals


@kernel(
    reads(np.float64, 2), reads(np.float64), reads(np.int64), reads(np.bool_), REAL, *[INTEGER] * 3
)
def pick(
    vectors: Reals,
    scores: Reals,
    sessions: Integers,
    in_minority: np.typing.NDArray[np.bool_],
    mmr: float,
    k: int,
    per_session: int,
    quota: int,
) -> Integers:
    """Greedy maximal marginal relevance: up to k positions in the pool, in the order chosen.

    Each step takes the best `mmr * score - (1 - mmr) * cosine to the closest hit so far`. Vectors
    are [n, dimension] and of unit length, and sessions are numbered below n. A session gives at
    most `per_session` hits, and the first places go to the minority until it has `quota` of them.
    """
    closest = np.zeros(len(scores))
    taken = np.zeros(len(scores), np.bool_)
    from_session = np.zeros(len(scores), np.int64)
    picks = np.empty(k, np.int64)
    for place in range(k):
        best, best_claim = -1, (False, -np.inf)
        for i in range(len(scores)):
            if not taken[i] and from_session[sessions[i]] < per_session:
                owed = in_minority[i] and quota > 0
                claim = (owed, mmr * scores[i] - (1.0 - mmr) * closest[i])
                if claim > best_claim:
                    best, best_claim = i, claim
        if best < 0:
            return picks[:place]
        picks[place], taken[best] = best, True
        from_session[sessions[best]] += 1
        quota -= int(in_minority[best])
        for i in range(len(scores)):
            cosine = 0.0
            for j in range(vectors.shape[1]):
                cosine += vectors[i, j] * vectors[best, j]
            closest[i] = max(closest[i], cosine)
    return picks
