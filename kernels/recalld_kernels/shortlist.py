"""What one search has found so far, and the thresholds that follow from it.

A row that survives the scan waits in `pending` with an optimistic merit. Refining it gives a
much closer cosine; if it may still belong in the top k, it moves to `found`.
"""

from typing import Any, NamedTuple

import numpy as np

from recalld_kernels import simd
from recalld_kernels.codes import residual_product
from recalld_kernels.jit import helper, inline, loop
from recalld_kernels.layout import WORD, Floats, Integers, Reals, Records
from recalld_kernels.weights import merit

FOUND = np.dtype(
    [
        ("serial", np.int64),
        ("cosine", np.float64),
        ("weight", np.float64),
        ("error", np.float64),  # The standard deviation of the cosine.
        ("observed", np.int64),
        ("digest", np.uint64),
        ("part", np.int64),
        ("row", np.int64),
    ]
)
_PENDING = np.dtype(
    [
        ("row", np.int64),
        ("weight", np.float64),
        ("nearness", np.float64),  # q.c
        ("distance", np.float64),  # |q - c|
    ]
)
_TALLY = np.dtype(
    [
        ("pending", np.int64),
        ("found", np.int64),
        ("visits", np.int64),  # Lists scanned, over all segments.
        ("overflowed", np.int64),
        ("margin", np.float64),  # How many standard deviations a refined cosine may be off.
    ]
)
_LEADER = np.dtype([("merit", np.float64), ("serial", np.int64)])
_SIGHTING = np.dtype([("merit", np.float64), ("visit", np.int64), ("freshness", np.float64)])

BATCH = 48  # Rows to gather before refining, so that the best go first and their reads overlap.


class Shortlist(NamedTuple):
    tally: Records
    pending: Records
    promise: Reals  # The optimistic merit of each pending row.
    found: Records
    leaders: Records  # The k best pessimistic merits, one for each memory, the best first.
    sightings: Records  # A min-heap of the best optimistic merits, and where they were seen.


@helper
def new_shortlist(k: int, sightings: int, capacity: int, margin: float) -> Shortlist:
    shortlist = Shortlist(
        np.zeros(1, _TALLY),
        np.empty(2 * BATCH, _PENDING),
        np.empty(2 * BATCH, np.float64),
        np.empty(capacity, FOUND),
        np.zeros(k, _LEADER),
        np.zeros(sightings, _SIGHTING),
    )
    shortlist.tally[0].margin = margin
    for i in range(k):
        shortlist.leaders[i].merit = -np.inf
    for i in range(sightings):
        shortlist.sightings[i].merit = -np.inf
    return shortlist


@inline
def cutoff(shortlist: Shortlist) -> float:
    """A merit that k memories are known to reach."""
    return np.float64(shortlist.leaders[-1].merit)


@inline
def gate(shortlist: Shortlist) -> float:
    """The optimistic merit below which a row is of no interest."""
    return min(cutoff(shortlist), np.float64(shortlist.sightings[0].merit))


@inline
def _sight(heap: Records, promise: float, visit: int, freshness: float) -> None:
    at = 0
    while 2 * at + 1 < len(heap):
        child = 2 * at + 1
        child += int(child + 1 < len(heap) and heap[child + 1].merit < heap[child].merit)
        if heap[child].merit >= promise:
            break
        heap[at] = heap[child]
        at = child
    heap[at].merit, heap[at].visit, heap[at].freshness = promise, visit, freshness


@inline
def offer(
    shortlist: Shortlist,
    row: int,
    promise: float,
    weight: float,
    freshness: float,
    nearness: float,
    distance: float,
) -> None:
    """Take note of a row that the scan let through."""
    tally = shortlist.tally[0]
    if promise > shortlist.sightings[0].merit:
        _sight(shortlist.sightings, promise, tally.visits, freshness)
    if promise >= cutoff(shortlist):
        entry = shortlist.pending[tally.pending]
        entry.row, entry.weight, entry.nearness, entry.distance = row, weight, nearness, distance
        shortlist.promise[tally.pending] = promise
        tally.pending += 1


@inline
def _lead(leaders: Records, least: float, serial: int) -> None:
    at = len(leaders) - 1
    for i in range(len(leaders)):
        if leaders[i].serial == serial:  # Another vector of the same memory.
            at = i
    if least <= leaders[at].merit:
        return
    while at > 0 and leaders[at - 1].merit < least:
        leaders[at] = leaders[at - 1]
        at -= 1
    leaders[at].merit, leaders[at].serial = least, serial


@inline
def _may_place(shortlist: Shortlist, cosine: float, error: float, weight: float) -> bool:
    return bool(merit(cosine + shortlist.tally[0].margin * error, weight) >= cutoff(shortlist))


@loop
def prune(shortlist: Shortlist) -> None:
    """Drop the found rows that the cutoff has since passed."""
    tally, kept = shortlist.tally[0], 0
    for i in range(tally.found):
        entry = shortlist.found[i]
        if _may_place(shortlist, entry.cosine, entry.error, entry.weight):
            shortlist.found[kept] = entry
            kept += 1
    tally.found = kept


@inline
def _keep(shortlist: Shortlist, pending: Any, row: Any, cosine: float, error: float) -> None:
    tally = shortlist.tally[0]
    if tally.found == len(shortlist.found):
        prune(shortlist)
        if 2 * tally.found > len(shortlist.found):
            tally.overflowed, tally.found = 1, 0
    entry = shortlist.found[tally.found]
    entry.serial, entry.observed, entry.digest = row.serial, row.observed, row.digest
    entry.cosine, entry.error, entry.weight = cosine, error, pending.weight
    entry.part, entry.row = row.part, pending.row
    tally.found += 1
    least = merit(cosine - tally.margin * error, pending.weight)
    if least > cutoff(shortlist):
        _lead(shortlist.leaders, least, row.serial)


@loop
def refine(
    shortlist: Shortlist, query: Floats, rows: Records, signs: Integers, planes: Integers
) -> None:
    """Score the pending rows from all their bits, the best first, while any can still place."""
    tally, promise, words = shortlist.tally[0], shortlist.promise, len(query) // WORD
    for i in range(tally.pending):
        row = rows[shortlist.pending[i].row]
        for word in range(0, row.width * words + 7, 8):
            simd.prefetch(planes, row.plane * words + word)
    while tally.pending:
        best = 0
        for i in range(1, tally.pending):
            if promise[i] > promise[best]:
                best = i
        if promise[best] < cutoff(shortlist):
            break
        pending = shortlist.pending[best]
        row = rows[pending.row]
        cosine = pending.nearness + residual_product(query, pending.row, row, signs, planes)
        error = row.noise * pending.distance + 1e-6  # The constant covers float32 rounding.
        if _may_place(shortlist, cosine, error, pending.weight):
            _keep(shortlist, pending, row, cosine, error)
        tally.pending -= 1
        shortlist.pending[best] = shortlist.pending[tally.pending]
        promise[best] = promise[tally.pending]
    tally.pending = 0
