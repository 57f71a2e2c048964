"""The inner loop: eight rows at a time, from their sign bits alone."""

from typing import Any, NamedTuple

import numpy as np

from recalld_kernels import simd
from recalld_kernels.jit import inline
from recalld_kernels.layout import BLOCK, WORD, Columns, Floats, Integers
from recalld_kernels.query import QUERY_VARIANCE, Query
from recalld_kernels.shortlist import Shortlist
from recalld_kernels.weights import merit

_SIGN_VARIANCE = 1.0 - 2.0 / np.pi  # What the signs leave unsaid of a residual.


class Visit(NamedTuple):
    """One list, as one query sees it."""

    number: int  # Among the search's probes, from 1. 0 for a list that is not probed by choice.
    start: int
    stop: int
    nearness: float  # q.c
    distance: float  # |q - c|
    slack: float  # The optimism, in units of a row's scale.


@inline
def visit_to(query: Query, home: Any, nearness: float, number: int) -> Visit:
    squared = max(1.0 - 2.0 * nearness + home.norm, 0.0)
    # A sign code's values are +-1/2, so its scale is twice the residual's mean magnitude.
    slack = query.optimism * np.sqrt(_SIGN_VARIANCE * squared + QUERY_VARIANCE) / 2
    return Visit(number, int(home.start), int(home.stop), nearness, np.sqrt(squared), slack)


@inline
def fetch_block(segment: Columns, words: int, block: int) -> None:
    for word in range(words):
        simd.prefetch(segment.signs, (block * words + word) * BLOCK)
    simd.prefetch(segment.factors, 2 * block * BLOCK)


@inline
def _sign_products(query: Query, signs: Integers, block: int) -> Any:
    """q.signs for a block's rows, in units of the query's scale, by Hamming distances."""
    words = len(query.vector) // WORD
    fours = twos = ones = simd.zeros(np.int64, BLOCK)
    for word in range(words):
        bits = simd.load(signs, (block * words + word) * BLOCK, BLOCK)
        fours += simd.popcount(bits ^ simd.at(query.planes, word))
        twos += simd.popcount(bits ^ simd.at(query.planes, words + word))
        ones += simd.popcount(bits ^ simd.at(query.planes, 2 * words + word))
    distances = simd.convert(fours * 4 + twos * 2 + ones, np.int32)
    return simd.convert(distances, np.float32) * -1.0 + 3.5 * len(query.vector)


@inline
def scan_block(
    shortlist: Shortlist,
    query: Query,
    segment: Columns,
    visit: Visit,
    block: int,
    lanes: int,
    freshness: float,
    least: float,
    spare: Floats,
) -> bool:
    """Make pending the given lanes' rows that may reach `least`. Return whether to refine now."""
    products = _sign_products(query, segment.signs, block) * (query.scale / 2) + visit.slack
    scales = simd.load(segment.factors, 2 * block * BLOCK, BLOCK)
    biases = simd.load(segment.factors, (2 * block + 1) * BLOCK, BLOCK)
    hopes = products * scales + biases + visit.nearness
    # Too faint a freshness would round to zero in float32.
    lanes &= simd.at_least(hopes * (max(freshness, 1e-30) if least > 0.0 else 1.0), least)
    lanes &= simd.at_least(hopes, query.least_cosine)
    if not lanes:
        return False
    simd.store(spare, 0, hopes)
    simd.store(spare, BLOCK, scales * visit.slack)
    tally = shortlist.tally[0]
    count = tally.pending
    while lanes:
        lane = simd.lowest_bit(lanes)
        lanes &= lanes - 1
        row, entry = block * BLOCK + lane, shortlist.pending[count]
        entry.row, entry.visit, entry.hope, entry.freshness = (
            row,
            visit.number,
            spare[lane],
            freshness,
        )
        entry.slack = spare[BLOCK + lane]
        entry.nearness, entry.distance = visit.nearness, visit.distance
        shortlist.promise[count] = merit(np.float64(spare[lane]), freshness)
        count += int(visit.start <= row < visit.stop)  # Lists share the blocks at their ends.
    tally.pending = count
    return bool(count >= tally.batch)
