"""BM25, at a cost that follows the words' occurrences. `keywords` explains places."""

import math

import numpy as np
from numpy.typing import NDArray

from recalld_kernels import simd
from recalld_kernels.jit import helper, kernel, loop, reads
from recalld_kernels.keywords import first_places, has, occurrences
from recalld_kernels.layout import SEGMENTS, Bytes, Floats, Indices, Integers, Reals, columns_at

K1 = 1.2
B = 0.75
_ANY_OTHER = 1 << 31
_WINDOW = 2048  # Places whose sums are kept at once, so that they stay in the nearest cache.


@loop
def _measure(lengths: NDArray[np.uint16], visible: Indices) -> tuple[int, int]:
    """How many visible rows have words, and how many words they have."""
    texts = words = 0
    for word in range(len(visible)):
        bits = np.int64(visible[word])
        if bits == 0xFFFFFFFF:
            block = simd.convert(simd.load(lengths, 32 * word, 32), np.float32)
            texts += simd.count_bits(simd.at_least(block, 1))
            words += int(simd.total(block))
            continue
        while bits:
            length = lengths[32 * word + simd.lowest_bit(bits)]
            texts, words, bits = texts + int(length > 0), words + length, bits & bits - 1
    return texts, words


@loop
def _count(rows: Indices, first: int, visible: Indices, places: Indices, counts: Floats) -> int:
    """List the visible ones of sorted rows, with how often each is there. Return how many."""
    listed, last, times = 0, -1, 0
    for i in range(len(rows)):  # With no branch, as a scope's rows are scattered.
        place = first + np.int64(rows[i])
        is_repeat, is_visible = int(place == last), int(has(visible, int(place)))
        listed -= is_repeat & is_visible
        last, times = int(place), times * is_repeat + 1
        places[listed], counts[listed] = place, times
        listed += is_visible
    return listed


@helper
def _summed(
    places: Indices, parts: Floats, ends: Integers, rarities: Reals, bits: Integers
) -> tuple[Floats, Indices, Indices]:
    """Merge the words' sorted places, which lie end to end."""
    most = ends[-1]
    scores, held = np.empty(most, np.float32), np.empty(most, np.uint32)
    matched, count, cursors = np.empty(most, np.uint32), 0, ends[:-1].copy()
    sums, masks = np.zeros(_WINDOW, np.float32), np.zeros(_WINDOW, np.uint32)
    while True:
        low = 1 << 32
        for term in range(len(cursors)):
            if cursors[term] < ends[term + 1]:
                low = min(low, places[cursors[term]])
        if low == 1 << 32:
            return scores[:count], held[:count], matched[:count]
        for term in range(len(cursors)):
            at, bit = cursors[term], bits[term] or _ANY_OTHER
            while at < ends[term + 1] and simd.at(places, at) < low + _WINDOW:
                slot = np.uint32(simd.at(places, at) - low)
                sums[slot] += rarities[term] * simd.at(parts, at)
                masks[slot] |= bit
                at += 1
            cursors[term] = at
        for start in range(0, _WINDOW, 32):
            used = ~simd.below(simd.load(masks, start, 32), 1) & 0xFFFFFFFF
            while used:
                slot = np.uint32(start + simd.lowest_bit(used))
                scores[count], held[count], matched[count] = sums[slot], masks[slot], low + slot
                sums[slot], masks[slot] = 0, 0
                count, used = count + 1, used & used - 1


@kernel(SEGMENTS, reads(np.uint32), reads(np.uint8), reads(np.uint32))
def bm25(
    segments: Integers, visible: Indices, query: Bytes, starts: Indices
) -> tuple[Floats, Indices, Indices, Reals, Integers]:
    """Score the query's words, which lie end to end in `query`.

        score = sum of idf x tf / (tf + K1 x (1 - B + B x length / mean length))

    Statistics come from the visible rows alone. Of the rows that hold any word, returns the scores,
    the bits of the words held and the rising places; then each word's idf, whose sum no score
    reaches; then each word's bit. The first 31 that any row holds have one, and the others have 0.
    """
    firsts, terms = first_places(segments), len(starts) - 1
    texts = words = room = 0
    for index in range(len(segments)):
        own = visible[firsts[index] // 32 : firsts[index + 1] // 32]
        own_texts, own_words = _measure(columns_at(segments, index).lengths, own)
        texts, words = texts + own_texts, words + own_words
        for term in range(terms):
            room += len(occurrences(segments, index, query, starts, term))
    per_word = K1 * B * texts / max(words, 1)

    places, parts = np.empty(room, np.uint32), np.empty(room, np.float32)
    ends, rarities, bits = np.zeros(terms + 1, np.int64), np.zeros(terms), np.zeros(terms, np.int64)
    end, next_bit = 0, 1
    for term in range(terms):
        for index in range(len(segments)):
            rows, first = occurrences(segments, index, query, starts, term), firsts[index]
            start, lengths = end, columns_at(segments, index).lengths
            end += _count(rows, first, visible, places[start:], parts[start:])
            for i in range(start, end):
                damping = K1 * (1.0 - B) + per_word * simd.at(lengths, simd.at(places, i) - first)
                parts[i] /= parts[i] + np.float32(damping)
        ends[term + 1], holders = end, end - ends[term]
        rarities[term] = math.log(1.0 + max(texts - holders + 0.5, 0.5) / (holders + 0.5))
        if holders and next_bit < _ANY_OTHER:
            bits[term], next_bit = next_bit, 2 * next_bit
    scores, held, matched = _summed(places, parts, ends, rarities, bits)
    return scores, held, matched, rarities, bits


@kernel(reads(np.float32), reads(np.uint32), reads(np.uint32), reads(np.int64), brief=True)
def matches_at(
    scores: Floats, held: Indices, matched: Indices, places: Integers
) -> tuple[Floats, Indices]:
    """What `bm25` gave some places: their scores and their words. Zero if they hold none."""
    own_scores, own_held = np.zeros(len(places), np.float32), np.zeros(len(places), np.uint32)
    for i in range(len(places)):
        at = np.searchsorted(matched, places[i])
        if at < len(matched) and matched[at] == places[i]:
            own_scores[i], own_held[i] = scores[at], held[at]
    return own_scores, own_held
