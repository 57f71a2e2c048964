"""The inner loop: a block of rows at a time, from their sign bits alone."""

from typing import Any, NamedTuple

import numpy as np

from recalld_kernels import simd
from recalld_kernels.codes import line_start
from recalld_kernels.jit import helper, inline
from recalld_kernels.layout import BLOCK, LINE, NIBBLE, WORD, Bytes, Columns, Floats, Integers
from recalld_kernels.query import MIDDLE, Query
from recalld_kernels.shortlist import Shortlist
from recalld_kernels.weights import merit

_PAIRS = LINE // 2  # In 16 bits, which hold the sums of up to 4,096 dimensions.
_SIGN_VARIANCE = 1.0 - 2.0 / np.pi  # What the signs leave unsaid of a residual.


class Visit(NamedTuple):
    """One list, as one query sees it."""

    number: int  # Among the search's probes, from 1. 0 for a list that is not probed by choice.
    start: int
    stop: int
    nearness: float  # q.c
    distance: float  # |q - c|
    slack: float  # The optimism, in units of a row's scale.


class Scratch(NamedTuple):
    """What the scan of one segment keeps from block to block."""

    products: Floats  # Of the last two blocks that were worked out together.
    second: Integers  # Which block the second of those is.
    hopes: Floats


@helper
def new_scratch() -> Scratch:
    return Scratch(np.empty(2 * BLOCK, np.float32), np.full(1, -1), np.empty(BLOCK, np.float32))


@inline
def visit_to(query: Query, home: Any, nearness: float, number: int) -> Visit:
    squared = max(1.0 - 2.0 * nearness + home.norm, 0.0)
    # A sign code's values are +-1/2, so its scale is twice the residual's mean magnitude.
    slack = query.optimism * np.sqrt(_SIGN_VARIANCE * squared + query.variance) / 2
    return Visit(number, int(home.start), int(home.stop), nearness, np.sqrt(squared), slack)


@inline
def fetch_block(segment: Columns, words: int, block: int) -> None:
    for word in range(words):
        simd.prefetch(segment.signs, line_start(block, word, words))
    simd.prefetch(segment.factors, 2 * block * BLOCK)


@inline
def _entries(tables: Bytes, start: int, signs: Any) -> Any:
    """For each byte of signs, the sum of what its nibbles find in their tables."""
    signs = simd.recast(signs, np.uint8)
    low = simd.look_up(simd.load(tables, start, LINE), signs & 15)
    return low + simd.look_up(simd.load(tables, start + LINE, LINE), signs >> NIBBLE)


@inline
def sign_products(query: Query, signs: Bytes, first: int, second: int) -> Any:
    """q.signs for the rows of two blocks. It takes two, because a table serves 16 lanes."""
    words = query.words
    pairs = odd = simd.zeros(np.uint16, _PAIRS)
    for word in range(words):
        ours = simd.recast(simd.load(signs, line_start(first, word, words), LINE), np.int64)
        theirs = simd.recast(simd.load(signs, line_start(second, word, words), LINE), np.int64)
        sums = _entries(query.tables, 4 * word * LINE, simd.every_second(ours, theirs, 0))
        sums += _entries(query.tables, (4 * word + 2) * LINE, simd.every_second(ours, theirs, 1))
        # Adding two rows' bytes as one number is cheaper than widening each.
        pairs += simd.recast(sums, np.uint16)
        odd += simd.recast(sums, np.uint16) >> 8
    pairs, odd = simd.fold(simd.fold(pairs)), simd.fold(simd.fold(odd))
    totals = simd.convert(simd.weave(pairs - odd * 256, odd), np.float32)
    return (totals - MIDDLE * words * WORD / NIBBLE) * query.unit


@inline
def scan_block(
    shortlist: Shortlist,
    query: Query,
    segment: Columns,
    visit: Visit,
    block: int,
    following: int,
    lanes: int,
    freshness: float,
    least: float,
    scratch: Scratch,
) -> bool:
    """Make pending the given lanes' rows that may reach `least`. Return whether to refine now.

    `following` is the block that is likeliest to be scanned next.
    """
    half = BLOCK
    if block != scratch.second[0]:
        simd.store(scratch.products, 0, sign_products(query, segment.signs, block, following))
        scratch.second[0], half = following, 0
    products = simd.load(scratch.products, half, BLOCK) + visit.slack
    scales = simd.load(segment.factors, 2 * block * BLOCK, BLOCK)
    biases = simd.load(segment.factors, (2 * block + 1) * BLOCK, BLOCK)
    hopes = products * scales + biases + visit.nearness
    # Too faint a freshness would round to zero in float32.
    lanes &= simd.at_least(hopes * (max(freshness, 1e-30) if least > 0.0 else 1.0), least)
    lanes &= simd.at_least(hopes, query.least_cosine)
    if not lanes:
        return False
    simd.store(scratch.hopes, 0, hopes)
    tally = shortlist.tally[0]
    count = tally.pending
    while lanes:
        lane = simd.lowest_bit(lanes)
        lanes &= lanes - 1
        row, entry = block * BLOCK + lane, shortlist.pending[count]
        entry.row, entry.visit = row, visit.number
        entry.hope, entry.freshness = scratch.hopes[lane], freshness
        entry.slack = simd.at(segment.factors, 2 * block * BLOCK + lane) * visit.slack
        entry.nearness, entry.distance = visit.nearness, visit.distance
        shortlist.promise[count] = merit(np.float64(entry.hope), freshness)
        count += int(visit.start <= row < visit.stop)  # Lists share the blocks at their ends.
    tally.pending = count
    return bool(count >= tally.batch)
