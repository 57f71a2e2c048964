"""The final order of found rows, and whether their codes are close enough to settle it."""

import math
from typing import Any

import numpy as np

from recalld_kernels.jit import helper, inline, kernel, loop, reads
from recalld_kernels.layout import Records
from recalld_kernels.shortlist import FOUND
from recalld_kernels.weights import merit

_TOLERANCE = 0.02  # How far a returned score may be from the exact one...
_DEVIATIONS = 5.0  # ...at this many standard deviations.


@inline
def _precedes(left: Any, right: Any) -> bool:
    ours = (merit(left.cosine, left.weight), left.cosine, left.observed, left.serial)
    theirs = (merit(right.cosine, right.weight), right.cosine, right.observed, right.serial)
    return bool(ours > theirs)


@helper
def ranked(found: Records) -> Records:
    """Each memory's best row, by score, then cosine, then the newer."""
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

    best = np.empty(len(found), FOUND)
    seen = np.zeros(2 * len(found) + 1, np.int64)  # An open hash set. Serials start at 1.
    count = 0
    for i in order:
        slot = found[i].serial * 40503 % len(seen)
        while seen[slot] and seen[slot] != found[i].serial:
            slot = (slot + 1) % len(seen)
        if not seen[slot]:
            seen[slot] = found[i].serial
            best[count] = found[i]
            count += 1
    return best[:count]


@kernel(reads(FOUND))
def rank(found: Records) -> Records:
    return ranked(found.copy())


@loop
def is_settled(best: Records, k: int, mistakes: float) -> bool:
    """Whether the first k can stand: close scores, copies in order, few swaps to expect."""
    for i in range(min(k, len(best))):
        if _DEVIATIONS * best[i].error > _TOLERANCE:
            return False
        for j in range(i + 1, len(best)):
            if best[i].digest == best[j].digest:  # An exact tie, which code noise would break.
                return False
    if len(best) <= k:
        return True
    last, runner_up = best[k - 1], best[k]
    border = (merit(last.cosine, last.weight) + merit(runner_up.cosine, runner_up.weight)) / 2
    crossings = 0.0
    for i in range(len(best)):
        row = best[i]
        spread = row.error * (row.weight if row.cosine > 0.0 else 1.0)
        gap = abs(merit(row.cosine, row.weight) - border)
        crossings += math.erfc(gap / (spread * math.sqrt(2.0))) / 2
    return bool(crossings / 2 <= mistakes)  # A swap is two crossings.
