"""The score: cosine x freshness x trust."""

import math
from typing import Any

import numpy as np

from recalld_kernels.jit import inline, reads
from recalld_kernels.layout import FULL_TRUST, TIMELESS, Reals

# [shelf, half-lives a microsecond or floor]. The row for TIMELESS bounds the others instead:
# their slowest rate and their highest floor. Any rows from SHELVES on are [ordinal, factor of at
# most 1], by rising ordinal, for memories that weigh less in this search.
DECAYS = reads(np.float64, 2)
SHELVES = 8

OVERDUE = 0.7  # What is left of the trust of a claim that is due for a check.

# Freshness stops here and not at zero, so that the cosine still orders the oldest rows.
_FAINTEST = 1e-200


@inline
def _freshness(floor: float, remaining: float) -> float:
    return max(floor + (1.0 - floor) * remaining, _FAINTEST)


@inline
def _factor(decays: Reals, ordinal: int) -> float:
    low, high = SHELVES, len(decays)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if decays[middle, 0] < ordinal else (low, middle)
    return np.float64(decays[low, 1] if low < len(decays) and decays[low, 0] == ordinal else 1.0)


@inline
def weight(decays: Reals, now: int, row: Any) -> float:
    """freshness x trust, where freshness = floor + (1 - floor) x 2^(-age / half-life)."""
    rate, floor = decays[row.shelf, 0], decays[row.shelf, 1]
    trust = row.trust / FULL_TRUST * (OVERDUE if 0 < row.due * 1_000_000 <= now else 1.0)
    trust *= _factor(decays, row.ordinal)
    if row.shelf == TIMELESS or rate == 0.0 or row.observed >= now:
        return np.float64(trust)
    return np.float64(trust * _freshness(floor, math.exp2((row.observed - now) * rate)))


@inline
def heaviest(decays: Reals, now: int, newest: int) -> float:
    """A bound on the weight of any row observed at `newest` or before."""
    rate, floor = decays[TIMELESS, 0], decays[TIMELESS, 1]
    if rate == 0.0 or newest >= now:
        return 1.0
    # This runs for every block, so 2^-x is a power of two times a series that stays above it.
    half_lives = min((now - newest) * rate, 1000.0)
    whole = np.int64(half_lives)
    x = (half_lives - whole) * math.log(2.0)
    series = 1.0 - x * (1.0 - x * (1 / 2 - x * (1 / 6 - x * (1 / 24))))
    return _freshness(floor, series * np.int64((1023 - whole) << 52).view(np.float64))


@inline
def merit(cosine: float, weight: float) -> float:
    """The score where that is positive. Rows that score 0 rank by their negative cosine."""
    return cosine * weight if cosine > 0.0 else cosine
