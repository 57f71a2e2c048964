"""Finding rows without a query vector: by filter, and by serial."""

import numpy as np

from recalld_kernels import simd
from recalld_kernels.jit import INTEGER, kernel, loop, reads, writes
from recalld_kernels.layout import ROW, SEGMENTS, Bytes, Indices, Integers, Records, columns_at
from recalld_kernels.terms import PROGRAM, first_with_serial, list_rows, select, terms_between


@loop
def _first_past(rows: Records, by_ordinal: Indices, after: int) -> int:
    low, high = 0, len(by_ordinal)
    while low < high:
        middle = (low + high) // 2
        low, high = (
            (middle + 1, high) if rows[by_ordinal[middle]].ordinal <= after else (low, middle)
        )
    return low


@kernel(SEGMENTS, INTEGER, PROGRAM, INTEGER, INTEGER, reads(np.uint32))
def matching_rows(
    segments: Integers, index: int, program: Bytes, after: int, limit: int, by_ordinal: Indices
) -> Indices:
    """The first `limit` of one segment's live rows that pass and have an ordinal past `after`.

    They are in no order. `by_ordinal` is read only if more than `limit` pass.
    """
    segment = columns_at(segments, index)
    bitmap, matches = select(segment, program)
    rows, count = np.empty(min(matches, limit), np.uint32), 0
    if matches <= limit:
        list_rows(bitmap, rows)
        for row in rows:
            rows[count] = row
            count += int(segment.rows[row].ordinal > after)
        return rows[:count]
    for row in by_ordinal[_first_past(segment.rows, by_ordinal, after) :]:
        if count == limit:
            break
        rows[count] = row
        count += int(bitmap[row >> 5] >> (row & 31) & 1)
    return rows[:count]


@kernel(SEGMENTS, PROGRAM, INTEGER)
def latest_serials(segments: Integers, program: Bytes, limit: int) -> Integers:
    """From each segment, the highest `limit` serials of the live rows that pass."""
    serials, count = np.empty(len(segments) * limit, np.int64), 0
    for index in range(len(segments)):
        segment = columns_at(segments, index)
        bitmap, matches = select(segment, program)
        stop = count + min(matches, limit)
        for row in segment.by_serial[::-1]:
            if count == stop:
                break
            if bitmap[row >> 5] >> (row & 31) & 1:
                serials[count], count = segment.rows[row].serial, count + 1
    return serials[:count]


@loop
def _first_in_both(posting: Indices, bitmap: Indices) -> int:
    """A row of the posting that is set in the bitmap, or -1."""
    if len(posting) < len(bitmap):
        for i in range(len(posting)):
            if bitmap[posting[i] >> 5] >> (posting[i] & 31) & 1:
                return int(np.int64(posting[i]))
        return -1
    for word in range(len(bitmap)):
        both = np.int64(posting[word] & bitmap[word])
        if both:
            return int(word * 32 + simd.lowest_bit(both))
    return -1


@kernel(SEGMENTS, INTEGER, PROGRAM, reads(np.uint8), reads(np.uint8), INTEGER)
def row_of_each_term(
    segments: Integers, index: int, program: Bytes, low: Bytes, high: Bytes, limit: int
) -> Integers:
    """[(term, row)]: one segment's first `limit` terms in [low, high) with a row that passes."""
    segment = columns_at(segments, index)
    bitmap, starts = select(segment, program)[0], segment.posting_starts
    term, stop = terms_between(segment, low, high)
    found, count = np.empty((min(limit, stop - term), 2), np.int64), 0
    while term < stop and count < limit:
        row = _first_in_both(segment.postings[starts[term] : starts[term + 1]], bitmap)
        found[count, 0], found[count, 1] = term, row
        count += int(row >= 0)
        term += 1
    return found[:count]


@kernel(SEGMENTS, PROGRAM)
def count_rows(segments: Integers, program: Bytes) -> int:
    """How many live rows pass the program."""
    count = 0
    for index in range(len(segments)):
        count += select(columns_at(segments, index), program)[1]
    return count


@kernel(reads(ROW), reads(np.uint32), reads(np.int64), writes(np.uint32))
def retire(rows: Records, by_serial: Indices, serials: Integers, live: Indices) -> int:
    """Clear the live bits of the rows that have these serials. Return how many were set."""
    cleared = 0
    for serial in serials:
        low = first_with_serial(rows, by_serial, serial)
        while low < len(rows) and rows[by_serial[low]].serial == serial:
            word, bit = by_serial[low] >> 5, 1 << (by_serial[low] & 31)
            cleared += int(live[word] & bit != 0)
            live[word] &= ~bit
            low += 1
    return cleared
