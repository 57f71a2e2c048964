"""One relevance from all the evidence on each candidate."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recalld.model.clock import DAY
from recalld_kernels.layout import Integers, Reals

PERIOD_EDGE = 2 * DAY


class Evidence(NamedTuple):
    """Arrays by candidate, unless they say otherwise."""

    cosine: Reals
    keywords: Reals  # BM25, over the most that the query could score.
    words_held: NDArray[np.bool_]  # [candidate, query word]
    rarities: Reals  # [query word], adding to at most 1.
    identifiers: Reals  # The share of the query's identifiers that it holds.
    by_named_author: NDArray[np.bool_]
    observed: Integers
    periods: list[tuple[int, int]]  # That the query names.
    sessions: Integers  # 0 for none.
    seeds: Integers  # The candidates that an arm brought.
    neighbours: Integers  # [seed, earlier or later, distance]: a candidate, or -1.


def fuse(evidence: Evidence) -> Reals:
    return (evidence.cosine.clip(0, 1) + evidence.keywords) / 2
