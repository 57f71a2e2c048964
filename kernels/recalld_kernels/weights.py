"""The score: cosine x freshness x trust."""

import math
from typing import Any

import numpy as np

from recalld_kernels.jit import inline, reads
from recalld_kernels.layout import TIMELESS, Reals

# [shelf, half-lives a microsecond or floor]. The row for TIMELESS bounds the others instead:
# their slowest rate and their highest floor.
DECAYS = reads(np.float64, 2)

# Freshness stops here and not at zero, so that the cosine still orders the oldest rows.
_FAINTEST = 1e-200


@inline
def _freshness(decays: Reals, shelf: int, now: int, observed: int) -> float:
    rate, floor = decays[shelf, 0], decays[shelf, 1]
    if rate == 0.0 or observed >= now:
        return 1.0
    return max(floor + (1.0 - floor) * math.exp2((observed - now) * rate), _FAINTEST)


@inline
def weight(decays: Reals, now: int, row: Any) -> float:
    """freshness x trust, where freshness = floor + (1 - floor) x 2^(-age / half-life)."""
    if row.shelf == TIMELESS:
        return np.float64(row.trust)
    return np.float64(row.trust * _freshness(decays, row.shelf, now, row.observed))


@inline
def heaviest(decays: Reals, now: int, newest: int) -> float:
    """A bound on the weight of any row observed at `newest` or before."""
    return _freshness(decays, TIMELESS, now, newest)


@inline
def merit(cosine: float, weight: float) -> float:
    """The score where that is positive. Rows that score 0 rank by their negative cosine."""
    return cosine * weight if cosine > 0.0 else cosine
