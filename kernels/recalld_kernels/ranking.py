"""The final order of found rows, and whether their codes are close enough to settle it."""

import math
from typing import Any

import numpy as np

from recalld_kernels.jit import INTEGER, REAL, helper, inline, kernel, loop, reads, writes
from recalld_kernels.layout import Floats, Indices, Integers, Reals, Records
from recalld_kernels.weights import merit

FOUND = np.dtype(
    [
        ("serial", np.int64),
        ("score", np.float64),  # Set by ranking.
        ("relevance", np.float64),  # Set by ranking.
        ("cosine", np.float64),
        ("holds", np.float64),  # How many of the query's identifiers. Set by ranking.
        ("keywords", np.float32),  # Set by fusion, as is the next.
        ("lift", np.float32),
        ("weight", np.float64),
        ("error", np.float64),  # The standard deviation of the cosine.
        ("scan_error", np.float64),  # That of its estimate from the signs alone.
        ("observed", np.int64),
        ("ordinal", np.int64),
        ("digest", np.uint64),
        ("part", np.int64),
        ("segment", np.int64),
        ("row", np.int64),
    ]
)

_TOLERANCE = 0.02  # How far a returned score may be from the exact one...
_DEVIATIONS = 5.0  # ...at this many standard deviations.


@loop
def best_first(values: Reals, order: Indices) -> None:
    """Write positions by falling value, near enough: a counting sort costs a tenth of a true one.

    `order` needs room for 2n + 2 entries, and the first n are the result.
    """
    count, low, high = len(values), np.inf, -np.inf
    for i in range(count):
        low, high = min(low, values[i]), max(high, values[i])
    per_bucket = (count - 1) / max(high - low, 1e-300)
    ends = order[count : 2 * count + 2]
    ends[:] = 0
    for i in range(count):
        ends[np.uint64((high - values[i]) * per_bucket + 1)] += 1
    for i in range(count):
        ends[i + 1] += ends[i]
    for i in range(count):
        bucket = np.uint64((high - values[i]) * per_bucket + 1) - np.uint64(1)
        order[ends[bucket]] = i
        ends[bucket] += 1


@inline
def _precedes(left: Any, right: Any) -> bool:
    ours = (left.holds, left.score, left.cosine, left.observed, left.serial)
    return bool(ours > (right.holds, right.score, right.cosine, right.observed, right.serial))


@helper
def by_standing(found: Records) -> Integers:
    """Positions by identifiers held, then score, then cosine, then the newer."""
    order, spare = np.arange(len(found)), np.empty(len(found), np.int64)
    run = 1
    while run < len(found):  # A merge sort: Numba's sorts take no comparison.
        for start in range(0, len(found), 2 * run):
            middle, stop = min(start + run, len(found)), min(start + 2 * run, len(found))
            left, right = start, middle
            for at in range(start, stop):
                if right == stop or (
                    left < middle and not _precedes(found[order[right]], found[order[left]])
                ):
                    spare[at] = order[left]
                    left += 1
                else:
                    spare[at] = order[right]
                    right += 1
        order, spare, run = spare, order, 2 * run
    return order


@kernel(writes(FOUND), brief=True)
def standings(found: Records) -> Integers:
    return by_standing(found)


@helper
def ranked(found: Records) -> Records:
    """Score the rows by their cosines, and return each memory's best, in order."""
    for i in range(len(found)):
        row = found[i]
        row.cosine, row.holds = min(max(row.cosine, -1.0), 1.0), 0.0
        row.relevance = max(row.cosine, 0.0)
        row.score = row.relevance * row.weight
    best = np.empty(len(found), FOUND)
    seen = np.zeros(2 * len(found) + 1, np.int64)  # An open hash set. Serials start at 1.
    count = 0
    for i in by_standing(found):
        slot = found[i].serial * 40503 % len(seen)
        while seen[slot] and seen[slot] != found[i].serial:
            slot = (slot + 1) % len(seen)
        if not seen[slot]:
            seen[slot] = found[i].serial
            best[count] = found[i]
            count += 1
    return best[:count]


@kernel(reads(FOUND), brief=True)
def rank(found: Records) -> Records:
    return ranked(found.copy())


@kernel(reads(np.float32, 2), reads(np.float32))
def cosines(vectors: Floats, query: Floats) -> Reals:
    exact = np.empty(len(vectors))
    for i in range(len(vectors)):
        product = own = theirs = 0.0
        for j in range(len(query)):
            left, right = np.float64(vectors[i, j]), np.float64(query[j])
            product, own, theirs = product + left * right, own + left * left, theirs + right * right
        exact[i] = product / np.sqrt(own * theirs)
    return exact


@inline
def _weighted(row: Any, error: float) -> float:
    return np.float64(error * (row.weight if row.cosine > 0.0 else 1.0))


@inline
def _chance_beyond(deviations: float) -> float:
    return math.erfc(deviations / math.sqrt(2.0)) / 2


@loop
def scan_risk(best: Records, cutoff: float, optimism: float) -> float:
    """The share of rows like these that the scan can be expected to have dropped."""
    risk = 0.0
    for i in range(len(best)):
        lead = merit(best[i].cosine, best[i].weight) - cutoff
        risk += _chance_beyond(optimism + lead / _weighted(best[i], best[i].scan_error))
    return risk / max(len(best), 1)


@kernel(reads(FOUND), reads(np.int64), brief=True)
def doubtful(found: Records, leaders: Integers) -> Integers:
    """The positions of leaders whose cosines are too rough, or that have copies, and the copies."""
    unsure = np.zeros(len(found), np.bool_)
    for leader in leaders:
        unsure[leader] |= _DEVIATIONS * found[leader].error > _TOLERANCE
        for i in range(len(found)):
            if i != leader and found[i].digest == found[leader].digest:
                unsure[i] = unsure[leader] = True
    return np.flatnonzero(unsure)


@loop
def is_settled(best: Records, k: int, miss: float) -> bool:
    """Whether the first k can stand: close scores, no exact copies, and few swaps to expect."""
    for i in range(min(k, len(best))):
        if _DEVIATIONS * best[i].error > _TOLERANCE:
            return False
        for j in range(i + 1, len(best)):
            if best[i].digest == best[j].digest:  # A tie, which code noise would break at random.
                return False
    swaps = 0.0
    for i in range(min(k, len(best) - k)):
        inside, outside = best[k - 1 - i], best[k + i]
        gap = merit(inside.cosine, inside.weight) - merit(outside.cosine, outside.weight)
        spread = math.hypot(_weighted(inside, inside.error), _weighted(outside, outside.error))
        swaps += _chance_beyond(gap / spread)
    # With a small k most queries fall well under any limit, so it can be the whole allowance.
    return swaps <= min(miss * k, 0.4 * miss * k + 0.3)


@kernel(reads(FOUND), INTEGER, REAL, brief=True)
def can_stand(best: Records, k: int, miss: float) -> bool:
    return is_settled(best, k, miss)
