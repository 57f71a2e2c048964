"""What one search has found so far, and the thresholds that follow from it.

A row that survives the scan waits in `pending` with an optimistic merit. Refining it gives a
much closer cosine; if it may still belong in the top k, it moves to `found`.
"""

from typing import Any, NamedTuple

import numpy as np

from recalld_kernels import simd
from recalld_kernels.estimates import FLOAT_ERROR, deviation, fetch_planes, residual_product
from recalld_kernels.jit import helper, inline, loop
from recalld_kernels.layout import BLOCK, Columns, Indices, Reals, Records
from recalld_kernels.query import Query
from recalld_kernels.ranking import FOUND, best_first
from recalld_kernels.weights import merit, weight

_PENDING = np.dtype(
    [
        ("row", np.int32),
        ("visit", np.int32),
        ("hope", np.float32),  # The optimistic cosine.
        ("freshness", np.float32),
        ("nearness", np.float32),  # q.c
        ("distance", np.float32),  # |q - c|
        ("slack", np.float32),  # How much of the hope is optimism.
    ]
)
_TALLY = np.dtype(
    [
        ("pending", np.int64),
        ("batch", np.int64),  # Refine once this many are pending.
        ("found", np.int64),
        ("visits", np.int64),  # Lists probed, over all segments. Rows from no probe have 0.
        ("segment", np.int64),  # The one being searched.
        ("overflowed", np.int64),
        ("margin", np.float64),  # How many standard deviations a refined cosine may be off.
    ]
)
_LEADER = np.dtype([("merit", np.float64), ("serial", np.int64)])
_SIGHTING = np.dtype([("merit", np.float64), ("visit", np.int32), ("freshness", np.float32)])

# Rows gather before they are refined, so that the best go first and spare most of the others.
# That matters most while there is no cutoff yet.
_FIRST_BATCH = 320
_BATCH = 64
_AHEAD = 4  # How many rows ahead their codes are fetched.


class Shortlist(NamedTuple):
    tally: Records
    pending: Records
    promise: Reals  # The optimistic merit of each pending row.
    sorting: Indices  # Room to sort them.
    found: Records
    leaders: Records  # The k best pessimistic merits, one for each memory, the best first.
    sightings: Records  # A min-heap of the best optimistic merits, and where they were seen.


@helper
def new_shortlist(k: int, sightings: int, capacity: int, margin: float) -> Shortlist:
    room = _FIRST_BATCH + BLOCK
    shortlist = Shortlist(
        np.zeros(1, _TALLY),
        np.empty(room, _PENDING),
        np.empty(room, np.float64),
        np.empty(2 * room + 2, np.uint32),
        np.empty(capacity, FOUND),
        np.zeros(k, _LEADER),
        np.zeros(sightings, _SIGHTING),
    )
    shortlist.tally[0].batch, shortlist.tally[0].margin = _FIRST_BATCH, margin
    for i in range(k):
        shortlist.leaders[i].merit = -np.inf
    for i in range(sightings):
        shortlist.sightings[i].merit, shortlist.sightings[i].freshness = -np.inf, 1.0
    return shortlist


@inline
def cutoff(shortlist: Shortlist) -> float:
    """A merit that k memories are known to reach."""
    return np.float64(shortlist.leaders[-1].merit)


@inline
def gate(shortlist: Shortlist) -> float:
    """The optimistic merit below which a row is of no interest to a probe."""
    return min(cutoff(shortlist), np.float64(shortlist.sightings[0].merit))


@inline
def _sight(heap: Records, promise: float, pending: Any) -> None:
    at = 0
    while 2 * at + 1 < len(heap):
        child = 2 * at + 1
        child += int(child + 1 < len(heap) and heap[child + 1].merit < heap[child].merit)
        if heap[child].merit >= promise:
            break
        heap[at] = heap[child]
        at = child
    heap[at].merit, heap[at].visit, heap[at].freshness = promise, pending.visit, pending.freshness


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
def _may_place(shortlist: Shortlist, entry: Any) -> bool:
    most = entry.cosine + shortlist.tally[0].margin * entry.error
    return bool(merit(most, entry.weight) >= cutoff(shortlist))


@loop
def prune(shortlist: Shortlist) -> None:
    """Drop the found rows that the cutoff has since passed."""
    tally, kept = shortlist.tally[0], 0
    for i in range(tally.found):
        if _may_place(shortlist, shortlist.found[i]):
            shortlist.found[kept] = shortlist.found[i]
            kept += 1
    tally.found = kept


@inline
def _refine_row(shortlist: Shortlist, query: Query, segment: Columns, pending: Any) -> None:
    tally, row = shortlist.tally[0], segment.rows[pending.row]
    entry = shortlist.found[tally.found]
    entry.weight = weight(query.decays, query.now, row)
    if merit(np.float64(pending.hope), entry.weight) < cutoff(shortlist):
        return
    product = residual_product(query.rounded, segment, pending.row)
    entry.cosine = pending.nearness + product
    entry.error = deviation(query.rounded, row, pending.distance)
    doubt = tally.margin * entry.error
    if entry.cosine + doubt < query.least_cosine or not _may_place(shortlist, entry):
        return
    entry.serial, entry.observed, entry.digest = row.serial, row.observed, row.digest
    entry.ordinal = row.ordinal
    entry.scan_error = pending.slack / query.optimism + FLOAT_ERROR
    entry.segment, entry.row, entry.part = tally.segment, pending.row, row.part
    least = merit(entry.cosine - doubt, entry.weight)
    if least > cutoff(shortlist) and entry.cosine - doubt >= query.least_cosine:
        _lead(shortlist.leaders, least, row.serial)
    tally.found += 1
    if tally.found == len(shortlist.found):
        prune(shortlist)
        if 2 * tally.found > len(shortlist.found):
            tally.overflowed, tally.found = 1, 0


@loop
def refine(shortlist: Shortlist, query: Query, segment: Columns) -> None:
    """Score the pending rows from all their bits, the best first, while any can still place."""
    tally, pending, words = shortlist.tally[0], shortlist.pending, query.words
    count, order = tally.pending, shortlist.sorting
    best_first(shortlist.promise[:count], order)
    for place in range(-2 * _AHEAD, count):
        far, near = place + 2 * _AHEAD, place + _AHEAD
        if far < count and shortlist.promise[order[far]] >= cutoff(shortlist):
            simd.prefetch(segment.rows, pending[order[far]].row)
        if 0 <= near < count and shortlist.promise[order[near]] >= cutoff(shortlist):
            fetch_planes(segment.planes, segment.rows[pending[order[near]].row], words)
        if place >= 0:
            promise, entry = shortlist.promise[order[place]], pending[order[place]]
            if entry.visit and promise > shortlist.sightings[0].merit:
                _sight(shortlist.sightings, promise, entry)
            if promise >= cutoff(shortlist):
                _refine_row(shortlist, query, segment, entry)
    tally.pending = 0
    if cutoff(shortlist) > -np.inf:
        tally.batch = _BATCH
