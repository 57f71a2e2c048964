"""A segment's sorted terms and their rows: filtering by them, packing and merging them.

A filter reaches the kernels as a program for a stack of row bitmaps. Every comparison in it is a
range of terms, so it costs a binary search and then one step for each row that matches.
"""

from typing import NamedTuple

import numpy as np

from recalld_kernels import simd
from recalld_kernels.jit import FLAG, INTEGER, helper, inline, kernel, loop, reads, writes
from recalld_kernels.layout import SEGMENTS, Bytes, Columns, Indices, Integers, Records, columns_at

PUSH = 0  # Push an empty bitmap.
ADD = 1  # Add to the top the rows of terms in [low, high). Two length bytes and the two follow.
AND = 2
OR = 3
NOT = 4
# Add to the top the rows of some serials, and of every serial from one on. A 64-bit count follows,
# then that many serials, then the one.
ADD_SERIALS = 5
PROGRAM = reads(np.uint8)


class Dictionary(NamedTuple):
    """Sorted terms and their rows: a segment's filter terms, or its words."""

    terms: Bytes
    starts: Indices
    postings: Indices
    posting_starts: Indices
    bitmap_length: int  # A posting of exactly this length is a bitmap.


@helper
def terms_of(segment: Columns) -> Dictionary:
    arrays = segment.terms, segment.term_starts, segment.postings, segment.posting_starts
    return Dictionary(*arrays, len(segment.live))


@helper
def words_of(segment: Columns) -> Dictionary:
    arrays = segment.words, segment.word_starts, segment.occurrences, segment.occurrence_starts
    return Dictionary(*arrays, -1)


@helper
def _term(terms: Bytes, starts: Indices, number: int) -> Bytes:
    return terms[starts[number] : starts[number + 1]]


@loop
def _compare(left: Bytes, right: Bytes) -> int:
    for i in range(min(len(left), len(right))):
        if left[i] != right[i]:
            return int(np.int64(left[i]) - np.int64(right[i]))
    return len(left) - len(right)


@loop
def _first_from(terms: Bytes, starts: Indices, bound: Bytes) -> int:
    low, high = 0, len(starts) - 1
    while low < high:
        middle = (low + high) // 2
        if _compare(_term(terms, starts, middle), bound) < 0:
            low = middle + 1
        else:
            high = middle
    return low


@helper
def posting_of(words: Dictionary, word: Bytes) -> Indices:
    at = _first_from(words.terms, words.starts, word)
    is_there = at < len(words.starts) - 1 and not _compare(
        _term(words.terms, words.starts, at), word
    )
    return words.postings[words.posting_starts[at] : words.posting_starts[at + int(is_there)]]


@inline
def mark(bitmap: Indices, rows: Indices) -> None:
    for i in range(len(rows)):
        bitmap[rows[i] >> 5] |= 1 << (rows[i] & 31)


@loop
def terms_between(segment: Columns, low: Bytes, high: Bytes) -> tuple[int, int]:
    """The numbers of the first term in [low, high), and of the one after the last."""
    terms, starts = segment.terms, segment.term_starts
    return _first_from(terms, starts, low), _first_from(terms, starts, high)


@loop
def _add_range(segment: Columns, low: Bytes, high: Bytes, bitmap: Indices) -> None:
    first, stop = terms_between(segment, low, high)
    for term in range(first, stop):
        rows = segment.postings[segment.posting_starts[term] : segment.posting_starts[term + 1]]
        if len(rows) < len(bitmap):
            mark(bitmap, rows)
        else:
            for word in range(len(bitmap)):
                bitmap[word] |= rows[word]


@loop
def first_with_serial(rows: Records, by_serial: Indices, serial: int) -> int:
    """Where in `by_serial` a version's rows start, or would."""
    low, high = 0, len(rows)
    while low < high:
        middle = (low + high) // 2
        if rows[by_serial[middle]].serial < serial:
            low = middle + 1
        else:
            high = middle
    return low


@loop
def _add_serials(segment: Columns, serials: Bytes, bitmap: Indices) -> None:
    rows, by_serial = segment.rows, segment.by_serial
    for start in range(0, len(serials), 8):
        serial = np.int64(simd.eight_bytes(serials, start))
        first = stop = first_with_serial(rows, by_serial, int(serial))
        if start + 8 == len(serials):
            stop = len(rows)
        while stop < len(rows) and rows[by_serial[stop]].serial == serial:
            stop += 1
        mark(bitmap, by_serial[first:stop])


@inline
def _step_end(program: Bytes, at: int) -> int:
    if program[at] == ADD_SERIALS:
        return at + 17 + 8 * int(np.int64(simd.eight_bytes(program, at + 1)))
    return at + int(3 + program[at + 1] + program[at + 2] if program[at] == ADD else 1)


@loop
def _stack_depth(program: Bytes) -> int:
    at = depth = deepest = 0
    while at < len(program):
        depth += int(program[at] == PUSH) - int(program[at] == AND or program[at] == OR)
        deepest = max(deepest, depth)
        at = _step_end(program, at)
    return deepest


@loop
def _run(segment: Columns, program: Bytes, stack: Indices) -> int:
    words, at, depth = len(segment.live), 0, 0
    while at < len(program):
        step, end = program[at], _step_end(program, at)
        depth += int(step == PUSH)
        top = stack[depth - 1]
        if step == PUSH:
            top[:] = 0
        elif step == ADD:
            split = at + 3 + program[at + 1]
            _add_range(segment, program[at + 3 : split], program[split:end], top)
        elif step == ADD_SERIALS:
            _add_serials(segment, program[at + 9 : end], top)
        elif step == NOT:
            for word in range(words):
                top[word] = ~top[word]
        else:
            depth -= 1
            below = stack[depth - 1]
            for word in range(words):
                below[word] = below[word] & top[word] if step == AND else below[word] | top[word]
        at = end
    matches, top = 0, stack[0]
    for word in range(words):
        top[word] &= segment.live[word]
        matches += simd.count_bits(top[word])
    return matches


@helper
def select(segment: Columns, program: Bytes) -> tuple[Indices, int]:
    """The bitmap of live rows that pass the program, and their number."""
    stack = np.empty((_stack_depth(program), len(segment.live)), np.uint32)
    matches = _run(segment, program, stack)
    return stack[0], matches


@loop
def list_rows(bitmap: Indices, out: Indices) -> int:
    """Write the positions of the set bits, and return how many there are."""
    count = 0
    for word in range(len(bitmap)):
        bits = np.int64(bitmap[word])
        while bits:
            out[count] = word * 32 + simd.lowest_bit(bits)
            bits &= bits - 1
            count += 1
    return count


@kernel(writes(np.uint32), writes(np.uint32), INTEGER)
def pack_postings(rows: Indices, starts: Indices, words: int) -> int:
    """Turn each list of `words` rows or more into a bitmap, in place. Return the length left."""
    bitmap = np.empty(words, np.uint32)
    end = 0
    for term in range(len(starts) - 1):
        posting = rows[starts[term] : starts[term + 1]]
        if len(posting) >= words:
            bitmap[:] = 0
            mark(bitmap, posting)
            posting = bitmap
        starts[term] = end
        for i in range(len(posting)):
            rows[end + i] = posting[i]
        end += len(posting)
    starts[-1] = end
    return end


@loop
def _posting_size(source: Dictionary) -> int:
    """How many rows the postings hold once the bitmaps are listed."""
    size = 0
    for term in range(len(source.posting_starts) - 1):
        rows = source.postings[source.posting_starts[term] : source.posting_starts[term + 1]]
        if len(rows) != source.bitmap_length:
            size += len(rows)
        else:
            for word in range(len(rows)):
                size += simd.count_bits(rows[word])
    return size


@loop
def _copy_posting(source: Dictionary, term: int, destinations: Integers, out: Indices) -> int:
    rows = source.postings[source.posting_starts[term] : source.posting_starts[term + 1]]
    if len(rows) == source.bitmap_length:
        rows = out[: list_rows(rows, out)]
    count = 0
    for i in range(len(rows)):
        if destinations[rows[i]] >= 0:
            out[count] = destinations[rows[i]]
            count += 1
    return count


@helper
def _put_in_order(rows: Indices) -> None:
    for i in range(1, len(rows)):
        if rows[i] < rows[i - 1]:  # Only sealing moves rows past each other.
            rows.sort()
            return


@helper
def _dictionary(segments: Integers, index: int, of_words: bool) -> Dictionary:
    segment = columns_at(segments, index)
    return words_of(segment) if of_words else terms_of(segment)


@kernel(SEGMENTS, reads(np.int64), FLAG)
def merge_terms(
    segments: Integers, destinations: Integers, of_words: bool
) -> tuple[Bytes, Indices, Indices, Indices]:
    """The terms or words of several segments as those of one: terms, starts, listed rows, starts.

    `destinations` has the new number of each row of each segment in turn, or -1 to drop it.
    """
    first_rows = np.zeros(len(segments) + 1, np.int64)
    term_bytes = term_count = row_count = 0
    for source in range(len(segments)):
        own = _dictionary(segments, source, of_words)
        first_rows[source + 1] = first_rows[source] + len(columns_at(segments, source).rows)
        term_bytes += len(own.terms)
        term_count += len(own.starts)
        row_count += _posting_size(own)
    terms, term_starts = np.empty(term_bytes, np.uint8), np.zeros(term_count + 1, np.uint32)
    rows, row_starts = np.empty(row_count, np.uint32), np.zeros(term_count + 1, np.uint32)

    cursors = np.zeros(len(segments), np.int64)
    holders = np.empty(len(segments), np.int64)
    count = 0
    while True:
        least, held = terms[:0], 0
        for source in range(len(segments)):
            own = _dictionary(segments, source, of_words)
            if cursors[source] < len(own.starts) - 1:
                term = _term(own.terms, own.starts, cursors[source])
                order = _compare(term, least) if held else -1
                if order < 0:
                    least, held = term, 0
                if order <= 0:
                    holders[held] = source
                    held += 1
        if not held:
            break
        end = np.int64(row_starts[count])
        for i in range(held):
            source = holders[i]
            moves = destinations[first_rows[source] :]
            end += _copy_posting(
                _dictionary(segments, source, of_words), cursors[source], moves, rows[end:]
            )
            cursors[source] += 1
        if of_words:
            _put_in_order(rows[row_starts[count] : end])
        if end > row_starts[count]:
            for i in range(len(least)):
                terms[term_starts[count] + i] = least[i]
            term_starts[count + 1] = term_starts[count] + len(least)
            row_starts[count + 1] = end
            count += 1
    terms, rows = terms[: term_starts[count]], rows[: row_starts[count]]
    return terms, term_starts[: count + 1], rows, row_starts[: count + 1]
