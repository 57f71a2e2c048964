"""The inner loop: one inverted list, eight rows at a time, from their sign bits alone."""

from typing import NamedTuple

import numpy as np

from recalld_kernels import simd
from recalld_kernels.jit import inline
from recalld_kernels.layout import BLOCK, WORD, Bytes, Columns, Floats, Integers, Reals
from recalld_kernels.shortlist import BATCH, Shortlist, gate, offer, refine
from recalld_kernels.weights import heaviest, merit, weight

QUERY_BITS = 4
_SIGN_VARIANCE = 1.0 - 2.0 / np.pi  # What the signs leave unsaid, in units of scale^2.
_QUERY_VARIANCE = 0.0117  # What four bits leave unsaid of the query.


class Query(NamedTuple):
    vector: Floats  # Rotated, of unit length.
    planes: Integers  # [bit, word], the highest first.
    scale: float
    optimism: float  # Standard deviations to add to an estimate before judging it.
    decays: Reals
    now: int


@inline
def _sign_products(query: Query, signs: Integers, block: int) -> simd.Vector:
    """q.signs for a block's rows, in units of the query's scale, by Hamming distances."""
    words = len(query.vector) // WORD
    eights = fours = twos = ones = simd.zeros(np.int64, BLOCK)
    for word in range(words):
        bits = simd.load(signs, (block * words + word) * BLOCK, BLOCK)
        eights += simd.popcount(bits ^ query.planes[word])
        fours += simd.popcount(bits ^ query.planes[words + word])
        twos += simd.popcount(bits ^ query.planes[2 * words + word])
        ones += simd.popcount(bits ^ query.planes[3 * words + word])
    distances = simd.convert(eights * 8 + fours * 4 + twos * 2 + ones, np.int32)
    return simd.convert(distances, np.float32) * -1.0 + 7.5 * len(query.vector)


@inline
def scan_list(
    shortlist: Shortlist,
    query: Query,
    segment: Columns,
    allowed: Bytes,
    number: int,
    nearness: float,
    ceiling: float,
    lightest: float,
    cosines: Floats,
) -> None:
    """Offer the shortlist every allowed row of a list that may place.

    `allowed` has a bit for each row, and `nearness` is q.c. Rows run from fresh to old, so the
    scan ends where a cosine of `ceiling` would not do, or where freshness is under `lightest`.
    """
    home = segment.lists[number]
    distance = np.sqrt(max(1.0 - 2.0 * nearness + home.norm, 0.0))
    # A sign code's values are +-1/2, so its scale is twice the residual's mean magnitude.
    slack = query.optimism * np.sqrt(_SIGN_VARIANCE * distance**2 + _QUERY_VARIANCE) / 2
    start, stop = np.int64(home.start), np.int64(home.stop)
    least = gate(shortlist)
    for block in range(start // BLOCK, (stop + BLOCK - 1) // BLOCK):
        lanes = np.int64(allowed[block])
        if not lanes:
            continue
        freshness = heaviest(query.decays, query.now, segment.newest[block])
        if ceiling * freshness < least or freshness < lightest:
            break
        products = _sign_products(query, segment.signs, block) * (query.scale / 2) + slack
        scales = simd.load(segment.factors, 2 * block * BLOCK, BLOCK)
        biases = simd.load(segment.factors, (2 * block + 1) * BLOCK, BLOCK)
        hopes = products * scales + biases + nearness
        lanes &= simd.at_least(hopes, min(least / freshness, 1e30) if least > 0.0 else least)
        if not lanes:
            continue
        simd.store(cosines, 0, hopes)
        while lanes:
            lane = simd.lowest_bit(lanes)
            lanes &= lanes - 1
            row = block * BLOCK + lane
            if start <= row < stop:  # Lists share the blocks at their ends.
                heft = weight(query.decays, query.now, segment.rows[row])
                promise = merit(np.float64(cosines[lane]), heft)
                offer(shortlist, row, promise, heft, freshness, nearness, distance)
        if shortlist.tally[0].pending >= BATCH:
            refine(shortlist, query.vector, segment.rows, segment.signs, segment.planes)
        least = gate(shortlist)
