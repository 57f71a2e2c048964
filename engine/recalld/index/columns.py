"""Making a segment's columns: from new memories, or from the live rows of other segments."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from recalld.index import widths
from recalld.index.facts import Facts, facts_of, merged_facts
from recalld.index.segment import Segment, to_bitmap
from recalld.model.change import Version
from recalld.model.clock import micros
from recalld.model.memory import DECAY_OF_KIND, TIERS, is_comparable, trust
from recalld.model.vectors import FLOAT
from recalld.text.words import Analyzer
from recalld_kernels import codes
from recalld_kernels.layout import (
    BLOCK,
    CALIBRATION,
    COMPARABLE,
    FULL_TRUST,
    HAS_NOTES,
    HAS_SIBLINGS,
    LIST,
    NO_TURN,
    ROW,
    TIMELESS,
    WORD,
    Bytes,
    Columns,
    Floats,
    Integers,
    Records,
)
from recalld_kernels.rotation import rotate_all, rotation_for
from recalld_kernels.terms import pack_postings

SHELF_OF_KIND = {kind: shelf for shelf, kind in enumerate(DECAY_OF_KIND, TIMELESS + 1)}
_FOREVER = np.iinfo(np.int64).max
_LAST_DUE = np.iinfo(np.uint32).max  # The year 2106.
_UNCODED = (0, 0, 0, 0, 0)  # A ROW from its scale to its turn.
_UNCALIBRATED = np.empty(0, CALIBRATION)


class Codes(NamedTuple):
    rows: Records
    signs: Bytes
    factors: Floats
    planes: Integers


class Partition(NamedTuple):
    lists: Records
    centroids: NDArray[np.int8]


def room_for(rows: Records, words: int) -> Codes:
    """Empty codes for rows whose widths are set, packed end to end."""
    width = rows["width"]
    ends = width.cumsum(dtype=np.uint32)
    rows["plane"] = ends - width
    padded = -(-len(rows) // BLOCK) * BLOCK
    return Codes(
        rows,
        np.zeros(padded * words * 8, np.uint8),
        np.zeros(padded * 2, np.float32),
        np.empty(int(ends[-1]) * words, np.int64),
    )


def freshness_order(rows: Records) -> Integers:
    return np.where(rows["shelf"] == TIMELESS, _FOREVER, rows["observed"])


def assemble(coded: Codes, partition: Partition, facts: Facts) -> Columns:
    rows = coded.rows
    live = to_bitmap(np.ones(len(rows), np.bool_))
    newest = np.maximum.reduceat(freshness_order(rows), np.arange(0, len(rows), BLOCK))
    by_serial = rows["serial"].argsort(kind="stable").astype(np.uint32)
    terms, term_starts, postings, posting_starts = facts.terms
    postings = postings[: pack_postings(postings, posting_starts, len(live))].copy()
    turns = facts.turns
    rows["turn"] = NO_TURN
    if len(turns):
        turns = turns.take(np.lexsort((turns["ordinal"], turns["session"])))
        rows["turn"][turns["row"]] = np.arange(len(turns))
    derived = newest, _UNCALIBRATED, by_serial, terms, term_starts, postings, posting_starts
    return Columns._make((*coded, *partition, *derived, *facts.words, facts.lengths, turns, live))


def from_versions(
    versions: Sequence[Version], dimension: int, mean_width: float, analyzer: Analyzer
) -> Segment:
    """A tail segment: one list around the origin, so it needs no training."""
    rotation = rotation_for(dimension)
    rows = _rows_of(versions, dimension)
    rows["width"] = widths.share_out(rows, mean_width)
    coded = room_for(rows, rotation.shape[1] // WORD)
    partition = _one_list(len(rows), rotation.shape[1])
    vectors = np.frombuffer(b"".join([version.vectors for version in versions]), FLOAT)
    rotated = rotate_all(vectors.reshape(-1, dimension), rotation)
    homes = np.zeros(len(rows), np.int64)
    codes.encode(rotated, homes, partition.lists, partition.centroids, 0, *coded)

    facts = facts_of([version.memory for version in versions], analyzer)
    return Segment.of(assemble(coded, partition, facts))


def concatenated(sources: Sequence[Segment]) -> Segment:
    """The live rows of tail segments as one, with the codes that they have."""
    size = len(sources[0].columns.centroids)
    live = np.concatenate([source.is_live() for source in sources])
    destinations = np.where(live, live.cumsum() - 1, -1)
    coded = room_for(rows_of(sources)[live].view(ROW), size // WORD)
    start = 0
    for source in sources:
        moves = destinations[start : start + source.size]
        codes.move(*source.columns[:4], moves, size // WORD, *coded)
        start += source.size
    facts = merged_facts(sources, destinations)
    return Segment.of(assemble(coded, _one_list(len(coded.rows), size), facts))


def rows_of(sources: Sequence[Segment]) -> Records:
    """All their rows as opaque items, which NumPy copies many times faster than records."""
    opaque = np.dtype((np.void, ROW.itemsize))
    return np.concatenate([source.columns.rows.view(opaque) for source in sources])


def _one_list(rows: int, size: int) -> Partition:
    return Partition(np.array([(0, rows, 0, 0, 1)], LIST), np.zeros(size, np.int8))


def _rows_of(versions: Sequence[Version], dimension: int) -> Records:
    rows, stride = [], dimension * FLOAT.itemsize
    for serial, memory, vectors in versions:
        parts, traits, due = memory.parts, COMPARABLE * is_comparable(memory), 0
        if memory.HasField("notes"):
            given = memory.notes.HasField
            if given("due_at") or given("checked_at") or memory.notes.rival_serials:
                traits |= HAS_NOTES
            if given("due_at"):
                due = min(max(memory.notes.due_at.seconds, 1), _LAST_DUE)
        shelf = TIMELESS if memory.pinned else SHELF_OF_KIND.get(memory.kind, TIMELESS)
        start = serial, memory.ordinal, micros(memory.observed_at)
        middle = *_UNCODED, due, round(trust(memory) * FULL_TRUST)
        end = traits | HAS_SIBLINGS * (parts > 1), 0, shelf, TIERS.index(memory.tier)
        for part in range(parts):
            digest = xxhash.xxh3_64_intdigest(vectors[part * stride : (part + 1) * stride])
            rows.append((*start, digest, *middle, part, *end))
    return np.array(rows, ROW)
