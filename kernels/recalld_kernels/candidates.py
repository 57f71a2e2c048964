"""What fusion needs to know of the rows that either arm brings. `keywords` explains places."""

import numpy as np

from recalld_kernels import simd
from recalld_kernels.estimates import (
    Rounded,
    centroid_product,
    deviation,
    fetch_planes,
    residual_product,
    rounded,
)
from recalld_kernels.jit import INTEGER, helper, inline, kernel, loop, reads
from recalld_kernels.keywords import first_places, has
from recalld_kernels.layout import (
    BLOCK,
    HAS_SIBLINGS,
    NO_TURN,
    SEGMENTS,
    WORD,
    Columns,
    Floats,
    Indices,
    Integers,
    Reals,
    Records,
    columns_at,
)
from recalld_kernels.ranking import FOUND
from recalld_kernels.rotation import ROTATION, rotate
from recalld_kernels.scan import fetch_block
from recalld_kernels.terms import first_with_serial
from recalld_kernels.weights import DECAYS, weight

REACH = 2  # Turns on each side that count as neighbours.
_AHEAD = 4
_SKIPPED = 64  # Retired turns to pass over before giving up on a neighbour.


@kernel(SEGMENTS, reads(FOUND), brief=True)
def places_of(segments: Integers, found: Records) -> Integers:
    """The place of each found memory's first row."""
    firsts, places = first_places(segments), np.empty(len(found), np.int64)
    for i in range(len(found)):
        segment, row = columns_at(segments, found[i].segment), found[i].row
        if found[i].part:
            at = first_with_serial(segment.rows, segment.by_serial, found[i].serial)
            while segment.rows[segment.by_serial[at]].part:
                at += 1
            row = segment.by_serial[at]
        places[i] = firsts[found[i].segment] + row
    return places


@loop
def _first_turn_from(turns: Records, session: int, ordinal: int) -> int:
    low, high = 0, len(turns)
    while low < high:
        middle = (low + high) // 2
        if (turns[middle].session, turns[middle].ordinal) < (session, ordinal):
            low = middle + 1
        else:
            high = middle
    return low


@inline
def _keep_if_near(gaps: Integers, places: Integers, gap: int, place: int) -> None:
    for i in range(len(gaps)):
        if gap < gaps[i]:
            gaps[i], gap = gap, gaps[i]
            places[i], place = place, places[i]


@helper
def _neighbours(
    segments: Integers, places: Integers, visible: Indices, allowed: Indices
) -> Integers:
    firsts = first_places(segments)
    found, gaps = np.full((len(places), 2, REACH), -1), np.empty((2, REACH), np.int64)
    for i in range(len(places)):
        home = np.searchsorted(firsts, places[i], side="right") - 1
        number = columns_at(segments, home).rows[places[i] - firsts[home]].turn
        if number == NO_TURN:
            continue
        own = columns_at(segments, home).turns[number]
        gaps[:] = 1 << 62
        for index in range(len(segments)):
            turns = columns_at(segments, index).turns
            start = number if index == home else _first_turn_from(turns, own.session, own.ordinal)
            for side in range(2):
                at, taken, passed, last = start - 1 + side, 0, 0, 0
                while 0 <= at < len(turns) and taken < REACH and passed < _SKIPPED:
                    if turns[at].session != own.session:
                        break
                    passed += int(turns[at].ordinal != last)  # A turn's versions count once.
                    last = turns[at].ordinal
                    place, gap = firsts[index] + turns[at].row, abs(turns[at].ordinal - own.ordinal)
                    if gap and has(visible, place):
                        _keep_if_near(
                            gaps[side], found[i, side], gap, place if has(allowed, place) else -1
                        )
                        taken += 1
                    at += 2 * side - 1
    return found


@inline
def _position(place: int, candidates: Integers, positions: Indices, count: int) -> tuple[int, int]:
    """Add the place if it is new. `positions` needs no clearing: `candidates` vouches for it."""
    if positions[place] >= count or candidates[positions[place]] != place:
        positions[place], candidates[count] = count, place
        count += 1
    return int(positions[place]), count


@kernel(SEGMENTS, reads(np.int64), reads(np.uint32), reads(np.uint32), brief=True)
def with_neighbours(
    segments: Integers, places: Integers, visible: Indices, allowed: Indices
) -> tuple[Integers, Integers]:
    """The distinct places, then the allowed ones among the visible turns next to them.

    Also returns the links from the former: [candidate, earlier or later, distance] is the position
    of a neighbour, or -1.
    """
    candidates = np.empty(len(places) * (1 + 2 * REACH), np.int64)
    positions, count = np.empty(32 * len(visible), np.uint32), 0
    for place in places:
        count = _position(place, candidates, positions, count)[1]
    links = _neighbours(segments, candidates[:count], visible, allowed)
    flat = links.reshape(-1)
    for i in range(len(flat)):
        if flat[i] >= 0:
            flat[i], count = _position(flat[i], candidates, positions, count)
    return candidates[:count], links


@loop
def _cosine(query: Rounded, segment: Columns, number: int) -> tuple[float, float]:
    """A row's cosine from all of its bits, and that estimate's standard deviation."""
    low, high = 0, len(segment.lists) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if segment.lists[middle].stop <= number else (low, middle)
    home, row = segment.lists[low], segment.rows[number]
    nearness = centroid_product(query, segment, low)
    distance = np.sqrt(max(1.0 - 2.0 * nearness + home.norm, 0.0))
    product = residual_product(query, segment, number)
    return nearness + product, deviation(query, row, distance)


@inline
def _fetch_code(segment: Columns, number: int, words: int) -> None:
    fetch_block(segment, words, number // BLOCK)
    fetch_planes(segment.planes, segment.rows[number], words)


@helper
def _closest_part(query: Rounded, segment: Columns, number: int) -> int:
    serial, best, closest = segment.rows[number].serial, number, -np.inf
    at = first_with_serial(segment.rows, segment.by_serial, serial)
    while at < len(segment.rows) and segment.rows[segment.by_serial[at]].serial == serial:
        cosine = _cosine(query, segment, int(segment.by_serial[at]))[0]
        if cosine > closest:
            best, closest = int(segment.by_serial[at]), cosine
        at += 1
    return best


@kernel(SEGMENTS, reads(np.int64), ROTATION, reads(np.float32), DECAYS, INTEGER)
def describe(
    segments: Integers, places: Integers, rotation: Indices, vector: Floats, decays: Reals, now: int
) -> tuple[Records, Integers]:
    """A FOUND record for each place, and its session (0 for none).

    With an empty vector the cosines are 0.
    """
    size = rotation.shape[1]
    rotated, spare = np.zeros(size, np.float32), np.empty(size, np.float32)
    if len(vector):
        rotate(vector, rotation, rotated, spare)
    query, firsts = rounded(rotated), first_places(segments)
    found, sessions = np.zeros(len(places), FOUND), np.zeros(len(places), np.int64)
    for i in range(len(places)):
        entry = found[i]
        entry.segment = np.searchsorted(firsts, places[i], side="right") - 1
        entry.row = places[i] - firsts[entry.segment]
        simd.prefetch(columns_at(segments, entry.segment).rows, entry.row)
    for i in range(len(places)):
        entry, coming = found[i], found[min(i + _AHEAD, len(places) - 1)]
        _fetch_code(columns_at(segments, coming.segment), coming.row, size // WORD)
        segment, number = columns_at(segments, entry.segment), entry.row
        if segment.rows[number].turn != NO_TURN:
            sessions[i] = segment.turns[segment.rows[number].turn].session
        if len(vector):
            if segment.rows[number].traits & HAS_SIBLINGS:
                number = _closest_part(query, segment, number)
            entry.cosine, entry.error = _cosine(query, segment, number)
        row = segment.rows[number]
        entry.serial, entry.observed, entry.digest = row.serial, row.observed, row.digest
        entry.row, entry.part, entry.ordinal = number, row.part, row.ordinal
        entry.weight = weight(decays, now, row)
    return found, sessions
