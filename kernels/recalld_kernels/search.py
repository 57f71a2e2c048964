"""One search over all of a team's segments: which lists to scan, and when to stop.

A search may miss a share `1 - recall_target` of the true top k, and each shortcut gets a part of
that allowance. A segment's calibration says how many lists its own rows need as queries. Harder
queries (another distribution, a filter, a steep decay) show themselves by good rows that keep
turning up late, so the search goes on until the later half of its lists has brought next to none.
"""

import math

import numpy as np

from recalld_kernels.codes import centroid_product, quantize
from recalld_kernels.jit import INTEGER, REAL, helper, inline, kernel, loop, reads
from recalld_kernels.layout import (
    BLOCK,
    SEGMENTS,
    WORD,
    Bytes,
    Columns,
    Floats,
    Indices,
    Integers,
    Reals,
    Records,
    columns_at,
)
from recalld_kernels.ranking import is_settled, ranked
from recalld_kernels.rotation import ROTATION, rotate
from recalld_kernels.scan import QUERY_BITS, Query, scan_list
from recalld_kernels.shortlist import Shortlist, cutoff, new_shortlist, prune, refine
from recalld_kernels.terms import PROGRAM, select
from recalld_kernels.weights import DECAYS, heaviest

# Parts of the allowance. They add to more than 1 because each is a worst case that the others
# partly cover. tests/index/test_recall_target.py holds their sum to the target.
_UNPROBED = 0.5
_OUT_OF_REACH = 0.1
_MISRANKED = 0.6
_LATE = 1.0

NEAR_LISTS = 8  # These may hold a near copy of the query, so they are scanned to the end.
_WHOLE_SCAN = 4  # With no more matches than this for each list, probing would save nothing.
_SIGHTINGS = 48  # Enough that a share of them is a usable count.
_HEAVY = 1.1  # Rows this much fresher than the typical sighting are sought in every list.


@inline
def _calibrated(calibration: Records, miss: float) -> tuple[float, float]:
    position = min(-math.log2(miss), len(calibration) - 1.001)
    low, high, part = calibration[int(position)], calibration[int(position) + 1], position % 1
    return (
        low.probes + part * (high.probes - low.probes),
        low.reach + part * (high.reach - low.reach),
    )


@helper
def _nearest_first(nearness: Floats) -> Indices:
    """List numbers by falling q.c, near enough: a counting sort costs a tenth of a true one."""
    low = high = nearness[0]
    for value in nearness:
        low, high = min(low, value), max(high, value)
    per_bucket = (len(nearness) - 1) / max(high - low, 1e-9)
    ends = np.zeros(len(nearness) + 2, np.uint32)
    for value in nearness:
        ends[int((high - value) * per_bucket) + 1] += 1
    for bucket in range(len(nearness)):
        ends[bucket + 1] += ends[bucket]
    order = np.empty(len(nearness), np.uint32)
    for number in range(len(nearness)):
        bucket = int((high - nearness[number]) * per_bucket)
        order[ends[bucket]] = number
        ends[bucket] += 1
    return order


@loop
def _late_share(sightings: Records, since: int) -> float:
    late = 0
    for i in range(len(sightings)):
        late += int(sightings[i].visit > since or sightings[i].merit == -np.inf)
    return late / len(sightings)


@loop
def _typical_freshness(sightings: Records) -> float:
    total = 0.0
    for i in range(len(sightings)):
        total += math.log(sightings[i].freshness)
    return math.exp(total / len(sightings))


@loop
def _scan_whole(
    shortlist: Shortlist, query: Query, segment: Columns, allowed: Bytes, cosines: Floats
) -> None:
    for number in range(len(segment.lists)):
        home = segment.lists[number]
        wanted = 0
        for block in range(home.start // BLOCK, (home.stop + BLOCK - 1) // BLOCK):
            wanted |= allowed[block]
        if wanted:
            nearness = centroid_product(query.vector, segment.centroids, number, home.scale)
            scan_list(shortlist, query, segment, allowed, number, nearness, np.inf, 0.0, cosines)


@loop
def _probe(
    shortlist: Shortlist,
    query: Query,
    segment: Columns,
    allowed: Bytes,
    cosines: Floats,
    nearness: Floats,
    order: Indices,
    miss: float,
    share: float,
) -> None:
    tally = shortlist.tally[0]
    next_check = _calibrated(segment.calibration, _UNPROBED * miss)[0]
    reach = _calibrated(segment.calibration, _OUT_OF_REACH * miss)[1]
    first_visit, lightest = tally.visits, 0.0
    for rank in range(len(order)):
        if rank >= next_check:
            refine(shortlist, query.vector, segment.rows, segment.signs, segment.planes)
            late = _late_share(shortlist.sightings, first_visit + rank // 2)
            next_check = rank * 1.15 + 1
            if late <= _LATE * miss * share and cutoff(shortlist) > -np.inf:
                # A few fresh rows among many old ones are too rare to show in that count.
                next_check, lightest = np.inf, _HEAVY * _typical_freshness(shortlist.sightings)
                if lightest > heaviest(query.decays, query.now, query.now):
                    break
        number = np.int64(order[rank])
        near = np.float64(nearness[number])
        ceiling = near + reach * segment.lists[number].radius if rank >= NEAR_LISTS else np.inf
        tally.visits += 1
        scan_list(
            shortlist, query, segment, allowed, number, near, max(ceiling, 0.0), lightest, cosines
        )


@helper
def _search_segment(
    shortlist: Shortlist, query: Query, segment: Columns, program: Bytes, miss: float, share: float
) -> None:
    bitmap, matches = select(segment, program)
    if not matches:
        return
    allowed, cosines = bitmap.view(np.uint8), np.empty(BLOCK, np.float32)
    if miss == 0.0 or not len(segment.calibration) or matches <= _WHOLE_SCAN * len(segment.lists):
        _scan_whole(shortlist, query, segment, allowed, cosines)
    else:
        nearness = np.empty(len(segment.lists), np.float32)
        for number in range(len(nearness)):
            scale = segment.lists[number].scale
            nearness[number] = centroid_product(query.vector, segment.centroids, number, scale)
        order = _nearest_first(nearness)
        _probe(shortlist, query, segment, allowed, cosines, nearness, order, miss, share)
    refine(shortlist, query.vector, segment.rows, segment.signs, segment.planes)


@kernel(SEGMENTS, ROTATION, reads(np.float32), PROGRAM, DECAYS, INTEGER, INTEGER, REAL)
def search(
    segments: Integers,
    rotation: Indices,
    vector: Floats,
    program: Bytes,
    decays: Reals,
    now: int,
    k: int,
    recall_target: float,
) -> tuple[Records, bool]:
    """The k best memories among the rows that pass the program, as FOUND records.

    If the flag is set they are final and in order. Otherwise they are every row that may belong,
    to be rescored from the original vectors. At a target of 1 that set is sure to hold the answer:
    every row is refined, and by Cauchy-Schwarz no error exceeds sqrt(dimension) deviations.
    """
    size, miss = rotation.shape[1], 1.0 - recall_target
    rotated, spare = np.empty(size, np.float32), np.empty(size, np.float32)
    rotate(vector, rotation, rotated, spare)
    planes = np.empty(QUERY_BITS * size // WORD, np.int64)
    scale = quantize(rotated, QUERY_BITS, planes, spare)
    # Close to the Gaussian quantile that leaves a third of the allowance.
    optimism = math.sqrt(-2.0 * math.log(miss)) - 0.5 if miss else 1e20
    query = Query(rotated, planes, scale, max(optimism, 1.0), decays, now)
    margin = query.optimism if miss else math.sqrt(size)

    total_rows = 0
    for index in range(len(segments)):
        total_rows += len(columns_at(segments, index).rows)
    capacity = 8 * k + 128
    while True:
        shortlist = new_shortlist(k, max(_SIGHTINGS, 2 * k), capacity, margin)
        for index in range(len(segments)):
            segment = columns_at(segments, index)
            share = len(segment.rows) / total_rows
            _search_segment(shortlist, query, segment, program, miss, share)
        if not shortlist.tally[0].overflowed:
            break
        capacity *= 16  # Many rows tie, or nearly.

    prune(shortlist)
    found = shortlist.found[: shortlist.tally[0].found]
    if miss:
        best = ranked(found)
        if is_settled(best, k, _MISRANKED * miss * k):
            return best[:k], True
    return found, False
