"""Which of a segment's rows a search scans.

A search may miss a share `1 - recall_target` of the true top k, and each shortcut gets a part of
that allowance. A segment's calibration says how many lists its own rows need as queries. Harder
queries (another distribution, a filter, a steep decay) show themselves by good rows that keep
turning up late, so the search goes on until the later half of its lists has brought next to none.
"""

import math

import numpy as np

from recalld_kernels import simd
from recalld_kernels.estimates import centroid_product
from recalld_kernels.jit import helper, inline, loop
from recalld_kernels.layout import (
    BLOCK,
    TIMELESS,
    WORD,
    Bytes,
    Columns,
    Indices,
    Reals,
    Records,
)
from recalld_kernels.query import Query
from recalld_kernels.ranking import best_first
from recalld_kernels.scan import Scratch, Visit, fetch_block, new_scratch, scan_block, visit_to
from recalld_kernels.shortlist import Shortlist, cutoff, gate, refine
from recalld_kernels.terms import select
from recalld_kernels.weights import heaviest, merit

# Parts of the allowance. They add to more than 1 because each is a worst case that the others
# partly cover. tests/index/test_recall_target.py holds the whole to the target.
_UNPROBED = 0.6
_OUT_OF_REACH = 0.2
_LATE = 1.6

NEAR_LISTS = 8  # These may hold a near copy of the query, so they are scanned to the end.
_WHOLE_SCAN = 4  # With no more matches than this for each list, probing would save nothing.
_HEAVY = 1.25  # Rows this much fresher than the typical sighting are sought in every list.
_AHEAD = 6  # How many blocks ahead they are fetched.


@inline
def _calibrated(calibration: Records, miss: float) -> tuple[float, float]:
    position = min(-math.log2(miss), len(calibration) - 1.001)
    low, high, part = calibration[int(position)], calibration[int(position) + 1], position % 1
    return (
        low.probes + part * (high.probes - low.probes),
        low.reach + part * (high.reach - low.reach),
    )


@inline
def _share_beyond(calibration: Records, rank: int) -> float:
    """Of the best rows outside the nearest lists, the share that lies past this rank."""
    for i in range(1, len(calibration)):
        low, high = calibration[i - 1].far_probes, calibration[i].far_probes
        if high > rank:
            return math.exp2(1 - i - max(rank - low, 0.0) / (high - low + 1e-9))
    return 1e-9


@loop
def _survey(sightings: Records, since: int, counts: Indices) -> tuple[float, float, float]:
    """The share seen after a visit; over how many lists they are spread, in effect (the inverse
    Simpson index); and their harmonic mean freshness, which a few very fresh rows do not move."""
    late, pairs, staleness = 0, 0, 0.0
    counts[:64] = 0
    for i in range(len(sightings)):
        late += int(sightings[i].visit > since or sightings[i].merit == -np.inf)
        pairs += 2 * counts[sightings[i].visit & 63] + 1
        counts[sightings[i].visit & 63] += 1
        staleness += 1.0 / max(sightings[i].freshness, 1e-30)
    return late / len(sightings), len(sightings) ** 2 / pairs, len(sightings) / staleness


@loop
def _occupied_blocks(allowed: Bytes, blocks: Indices) -> int:
    count, whole = 0, len(allowed) - len(allowed) % WORD
    for start in range(0, whole, WORD):
        occupied = simd.at_least(simd.convert(simd.load(allowed, start, WORD), np.float32), 1)
        for _ in range(simd.count_bits(occupied)):
            blocks[count] = start + simd.lowest_bit(occupied)
            occupied &= occupied - 1
            count += 1
    for block in range(whole, len(allowed)):
        blocks[count] = block
        count += int(allowed[block] != 0)
    return count


@loop
def _scan_whole(
    shortlist: Shortlist,
    query: Query,
    segment: Columns,
    allowed: Bytes,
    blocks: Indices,
    scratch: Scratch,
) -> None:
    words, at = query.words, 0
    for number in range(len(segment.lists)):
        home = segment.lists[number]
        at -= int(at > 0 and (blocks[at - 1] + 1) * BLOCK > home.start)  # A shared block.
        if at == len(blocks) or blocks[at] * BLOCK >= home.stop:
            continue
        nearness = centroid_product(query.rounded, segment, number)
        visit = visit_to(query, home, nearness, 0)
        while at < len(blocks) and blocks[at] * BLOCK < home.stop:
            block, coming = int(blocks[at]), int(blocks[min(at + _AHEAD, len(blocks) - 1)])
            at += 1
            fetch_block(segment, words, coming)
            simd.prefetch(segment.newest, coming)
            lanes, least = int(allowed[block]), cutoff(shortlist)
            freshness = heaviest(query.decays, query.now, segment.newest[block])
            two = block, int(blocks[min(at, len(blocks) - 1)])
            if scan_block(shortlist, query, segment, visit, *two, lanes, freshness, least, scratch):
                refine(shortlist, query, segment)


@inline
def _probe_list(
    shortlist: Shortlist,
    query: Query,
    segment: Columns,
    allowed: Bytes,
    visit: Visit,
    ceiling: float,
    lightest: float,
    scratch: Scratch,
) -> None:
    """Rows run from fresh to old, so this ends where even a cosine of `ceiling` would not do, or
    where freshness is under `lightest`."""
    least, freshness, fades = gate(shortlist), 1.0, query.decays[TIMELESS, 0] > 0.0
    if ceiling < max(least, query.least_cosine):
        return
    last = (visit.stop - 1) // BLOCK
    for block in range(visit.start // BLOCK, last + 1):
        lanes = int(simd.at(allowed, block))
        if not lanes:
            continue
        if fades:
            freshness = heaviest(query.decays, query.now, simd.at(segment.newest, block))
            if ceiling * freshness < least or freshness < lightest:
                break
        two = block, min(block + 1, last)
        if scan_block(shortlist, query, segment, visit, *two, lanes, freshness, least, scratch):
            refine(shortlist, query, segment)
            least = gate(shortlist)


@loop
def _probe(
    shortlist: Shortlist,
    query: Query,
    segment: Columns,
    allowed: Bytes,
    nearness: Reals,
    order: Indices,
    miss: float,
    share: float,
    scratch: Scratch,
) -> None:
    next_check = _calibrated(segment.calibration, _UNPROBED * miss)[0]
    full_reach = _calibrated(segment.calibration, _OUT_OF_REACH * miss)[1]
    tally, lightest = shortlist.tally[0], 0.0
    first_visit, widest = tally.visits, 0.0
    for number in range(len(nearness)):
        widest = max(widest, segment.lists[number].radius)
    for rank in range(len(nearness)):
        tally.visits += 1
        home = segment.lists[order[rank]]
        visit = visit_to(query, home, nearness[order[rank]], tally.visits)
        if rank >= next_check:
            refine(shortlist, query, segment)
            next_check = rank * 1.15 + 1
            halfway = first_visit + rank // 2
            late, sources, typical = _survey(shortlist.sightings, halfway, shortlist.sorting)
            # Sightings from a few clumps of near copies say little. Then a better clump must be
            # unlikely: to lie beyond this rank, or to reach the cutoff from there.
            risk = miss * max((sources / 2.5) ** 3, 0.5) / _share_beyond(segment.calibration, rank)
            reach = _calibrated(segment.calibration, risk)[1] if risk < 1.0 else -1e9
            usual_best = merit(visit.nearness + reach * widest * visit.distance, typical)
            if late <= _LATE * miss * share and usual_best < cutoff(shortlist):
                # A few fresh rows among many old ones are too rare to show in that count.
                next_check, lightest = np.inf, _HEAVY * typical
                if lightest > 1.0:
                    break
        coming = segment.lists[order[min(rank + 2, len(nearness) - 1)]].start // BLOCK
        simd.prefetch(segment.newest, coming)
        for block in range(coming, coming + (1 if lightest else 3)):
            fetch_block(segment, query.words, block)
        ceiling = max(visit.nearness + full_reach * home.radius * visit.distance, 0.0)
        ceiling = ceiling if rank >= NEAR_LISTS else np.inf
        _probe_list(shortlist, query, segment, allowed, visit, ceiling, lightest, scratch)


@helper
def search_segment(
    shortlist: Shortlist, query: Query, segment: Columns, program: Bytes, miss: float, share: float
) -> None:
    """Add a segment's rows to the shortlist. `share` is its part of the team's rows."""
    bitmap, matches = select(segment, program)
    if not matches:
        return
    allowed, scratch, lists = bitmap.view(np.uint8), new_scratch(), segment.lists
    if miss == 0.0 or not len(segment.calibration) or matches <= _WHOLE_SCAN * len(lists):
        blocks = np.empty(min(matches, len(allowed)) + 1, np.uint32)
        blocks = blocks[: _occupied_blocks(allowed, blocks)]
        _scan_whole(shortlist, query, segment, allowed, blocks, scratch)
    else:
        nearness, order = np.empty(len(lists)), np.empty(2 * len(lists) + 2, np.uint32)
        for i in range(len(lists)):
            nearness[i] = centroid_product(query.rounded, segment, i)
        best_first(nearness, order)
        _probe(shortlist, query, segment, allowed, nearness, order, miss, share, scratch)
    refine(shortlist, query, segment)
