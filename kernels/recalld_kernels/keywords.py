"""Finding words in all of a team's segments, and ranking the rows that `bm25` has scored.

Here a row has a *place*: its number, plus 32 times the length of the live bitmaps before its
segment's. One array or bitmap by place then covers the team. Words belong to a memory's first row.
"""

import numpy as np

from recalld_kernels import simd
from recalld_kernels.jit import INTEGER, REAL, helper, inline, kernel, reads, writes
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


@helper
def occurrences(
    segments: Integers, index: int, query: Bytes, starts: Indices, term: int
) -> Indices:
    word = query[starts[term] : starts[term + 1]]
    return posting_of(words_of(columns_at(segments, index)), word)


@kernel(SEGMENTS, reads(np.int64), reads(np.uint8), reads(np.uint32))
def having_any(
    segments: Integers, places: Integers, query: Bytes, starts: Indices
) -> np.typing.NDArray[np.bool_]:
    """Whether each place holds any of the words, which lie end to end in `query`."""
    firsts = first_places(segments)
    holders = np.zeros(firsts[-1] // 32, np.uint32)
    for index in range(len(segments)):
        for term in range(len(starts) - 1):
            mark(holders[firsts[index] // 32 :], occurrences(segments, index, query, starts, term))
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
    for i in range(len(matched)):
        place = matched[i]
        holds, score = float(_identifiers_held(held[i], identifiers)), float(scores[i])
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
