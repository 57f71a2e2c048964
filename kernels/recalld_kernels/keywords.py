"""BM25 over all of a team's segments.

Here a row has a *place*: its number, plus 32 times the length of the live bitmaps before its
segment's. One array or bitmap by place then covers the team. Words belong to a memory's first row.
"""

import math

import numpy as np

from recalld_kernels import simd
from recalld_kernels.jit import INTEGER, REAL, helper, inline, kernel, loop, reads, writes
from recalld_kernels.layout import (
    SEGMENTS,
    Bytes,
    Floats,
    Indices,
    Integers,
    Reals,
    Records,
    columns_at,
)
from recalld_kernels.ranking import FOUND, by_standing
from recalld_kernels.terms import PROGRAM, mark, posting_of, select, words_of
from recalld_kernels.weights import DECAYS, weight

K1 = 1.2
B = 0.75
_ANY_OTHER = 1 << 31


@helper
def first_places(segments: Integers) -> Integers:
    """Each segment's first place, then the end."""
    firsts = np.zeros(len(segments) + 1, np.int64)
    for index in range(len(segments)):
        firsts[index + 1] = firsts[index] + 32 * len(columns_at(segments, index).live)
    return firsts


@inline
def has(bitmap: Indices, place: int) -> bool:
    return bool(simd.at(bitmap, place >> 5) >> (place & 31) & 1)


@kernel(SEGMENTS, PROGRAM)
def places_passing(segments: Integers, program: Bytes) -> Indices:
    """A bitmap by place of the live rows that pass the program."""
    firsts = first_places(segments)
    bitmap = np.empty(firsts[-1] // 32, np.uint32)
    for index in range(len(segments)):
        own = select(columns_at(segments, index), program)[0]
        for word in range(len(own)):
            bitmap[firsts[index] // 32 + word] = own[word]
    return bitmap


@loop
def _measure(lengths: np.typing.NDArray[np.uint16], visible: Indices) -> tuple[int, int]:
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


@helper
def _occurrences(
    segments: Integers, index: int, query: Bytes, starts: Indices, term: int
) -> Indices:
    word = query[starts[term] : starts[term + 1]]
    return posting_of(words_of(columns_at(segments, index)), word)


@loop
def _count(
    rows: Indices, first: int, visible: Indices, counts: Bytes, seen: Indices, at: int
) -> int:
    """Count a word's occurrences in each visible row, listing the rows in `seen` from `at`."""
    for i in range(len(rows)):
        place = first + rows[i]
        if has(visible, place):
            seen[at] = place
            at += int(counts[place] == 0)
            counts[place] += counts[place] < 255
    return at


@kernel(SEGMENTS, reads(np.uint32), reads(np.uint8), reads(np.uint32))
def bm25(
    segments: Integers, visible: Indices, query: Bytes, starts: Indices
) -> tuple[Floats, Indices, Indices, Reals, Integers]:
    """Score the query's words, which lie end to end in `query`.

        score = sum of idf x tf / (tf + K1 x (1 - B + B x length / mean length))

    Statistics come from the visible rows alone. Returns, by place, the scores and the bits of the
    words held; then the places that hold any; then each word's idf, whose sum no score reaches;
    then each word's bit. The first 31 that any row holds have one, and the others have 0.
    """
    firsts = first_places(segments)
    texts = words = 0
    for index in range(len(segments)):
        own = visible[firsts[index] // 32 : firsts[index + 1] // 32]
        own_texts, own_words = _measure(columns_at(segments, index).lengths, own)
        texts, words = texts + own_texts, words + own_words
    per_word = K1 * B * texts / max(words, 1)

    scores, held = np.zeros(firsts[-1], np.float32), np.zeros(firsts[-1], np.uint32)
    counts, rarities = np.zeros(firsts[-1], np.uint8), np.zeros(len(starts) - 1)
    seen, matched = np.empty(firsts[-1] + 1, np.uint32), np.empty(firsts[-1] + 1, np.uint32)
    ends, matches = np.zeros(len(segments) + 1, np.int64), 0
    bits, next_bit = np.zeros(len(rarities), np.int64), 1
    for term in range(len(rarities)):
        for index in range(len(segments)):
            rows = _occurrences(segments, index, query, starts, term)
            ends[index + 1] = _count(rows, firsts[index], visible, counts, seen, ends[index])
        holders = ends[-1]
        rarity = math.log(1.0 + max(texts - holders + 0.5, 0.5) / (holders + 0.5))
        rarities[term] = rarity
        if holders and next_bit < _ANY_OTHER:
            bits[term], next_bit = next_bit, 2 * next_bit
        for index in range(len(segments)):
            lengths = columns_at(segments, index).lengths
            for i in range(ends[index], ends[index + 1]):
                place = seen[i]
                damping = K1 * (1.0 - B) + per_word * simd.at(lengths, place - firsts[index])
                scores[place] += rarity * counts[place] / (counts[place] + damping)
                matched[matches] = place
                matches += int(held[place] == 0)
                held[place] |= bits[term] or _ANY_OTHER
                counts[place] = 0
    return scores, held, matched[:matches], rarities, bits


@kernel(SEGMENTS, reads(np.int64), reads(np.uint8), reads(np.uint32))
def having_any(
    segments: Integers, places: Integers, query: Bytes, starts: Indices
) -> np.typing.NDArray[np.bool_]:
    """Whether each place holds any of the words, which are as for `bm25`."""
    firsts = first_places(segments)
    holders = np.zeros(firsts[-1] // 32, np.uint32)
    for index in range(len(segments)):
        for term in range(len(starts) - 1):
            mark(holders[firsts[index] // 32 :], _occurrences(segments, index, query, starts, term))
    held = np.empty(len(places), np.bool_)
    for i in range(len(places)):
        held[i] = has(holders, places[i])
    return held


@inline
def _identifiers_held(held: int, identifiers: Integers) -> int:
    count = 0
    for i in range(len(identifiers)):
        count += int(held & identifiers[i] == identifiers[i])
    return count


@kernel(writes(FOUND), reads(np.float64), reads(np.uint32), reads(np.int64), REAL, brief=True)
def place_by(
    found: Records, relevance: Reals, held: Indices, identifiers: Integers, least: float
) -> Integers:
    """Score the rows, and return the positions of those of relevance `least` or more, in order.

    A row that holds an identifier of the query is the answer, however old or unlike the rest of
    the query it is. It goes first, and has a relevance from the top half of the scale.
    """
    for i in range(len(found)):
        row = found[i]
        row.holds = _identifiers_held(held[i], identifiers)
        row.relevance = (1.0 + relevance[i]) / 2 if row.holds else relevance[i]
        row.score = row.relevance * row.weight
    order, count = by_standing(found), 0
    for i in order:
        order[count] = i
        count += int(found[i].relevance >= least)
    return order[:count]


@kernel(
    SEGMENTS,
    reads(np.float32),
    *[reads(np.uint32)] * 3,
    reads(np.int64),
    DECAYS,
    INTEGER,
    INTEGER,
    REAL,
)
def strongest(
    segments: Integers,
    scores: Floats,
    held: Indices,
    matched: Indices,
    allowed: Indices,
    identifiers: Integers,
    decays: Reals,
    now: int,
    k: int,
    least: float,
) -> Integers:
    """The places of the k best allowed rows: by identifiers held, then by score x weight, then the
    newer. Each identifier is a mask of the terms that make it up. A row that holds none needs a
    score of `least`."""
    firsts = first_places(segments)
    keys, places, count = np.empty((k, 4)), np.empty(k, np.int64), 0
    for place in matched:
        holds, score = float(_identifiers_held(held[place], identifiers)), float(scores[place])
        if count == k and (holds, score) < (keys[-1, 0], keys[-1, 1]):
            continue
        if not has(allowed, place) or not (holds or score >= least):
            continue
        index = np.searchsorted(firsts, place, side="right") - 1
        row = columns_at(segments, index).rows[place - firsts[index]]
        key = (holds, score * weight(decays, now, row), float(row.observed), float(row.serial))
        at = count
        while at and key > (keys[at - 1, 0], keys[at - 1, 1], keys[at - 1, 2], keys[at - 1, 3]):
            if at < k:
                places[at] = places[at - 1]
                for part in range(4):
                    keys[at, part] = keys[at - 1, part]
            at -= 1
        if at < k:
            places[at] = place
            keys[at, 0], keys[at, 1], keys[at, 2], keys[at, 3] = key
            count = min(count + 1, k)
    return places[:count]
