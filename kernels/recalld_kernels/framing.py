"""Splicing stored records into a serialized RecallResponse, with what each hit is flagged for.

Building the messages in Python would cost as much as a fifth of a recall. The tags below are those
of proto/recalld/v1: a field's number times 8, plus its wire type.
"""

import numpy as np

from recalld_kernels.jit import INTEGER, helper, inline, kernel, reads
from recalld_kernels.layout import (
    COMPARABLE,
    HAS_NOTES,
    SEGMENTS,
    TIMELESS,
    Bytes,
    Integers,
    Records,
    columns_at,
)
from recalld_kernels.ranking import FOUND
from recalld_kernels.tension import pairs_in_tension

_VARINT, _DOUBLE, _NESTED = 0, 1, 2  # A Memory has no other type.
_HITS = _MEMORY = _ID = 1 * 8 + _NESTED
_SCORE, _COSINE, _RELEVANCE = (number * 8 + _DOUBLE for number in (2, 3, 4))
_TEXT, _USER, _NOTES = (number * 8 + _NESTED for number in (2, 5, 29))
_STALE, _IN_TENSION_WITH = 13 * 8 + _VARINT, 14 * 8 + _NESTED
_SCORE_BYTES = 3 * 9


@inline
def _read(data: Bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] >= 128:
        value, shift, at = value | int(np.int64(data[at]) - 128) << shift, shift + 7, at + 1
    return int(value | np.int64(data[at]) << shift), at + 1


@inline
def _write(out: Bytes, at: int, value: int) -> int:
    while value >= 128:
        out[at], value, at = value & 127 | 128, value >> 7, at + 1
    out[at] = value
    return at + 1


@inline
def _nested_size(tag: int, length: int) -> int:
    size = length + 2 + int(tag >= 128)
    while length >= 128:
        size, length = size + 1, length >> 7
    return size


@inline
def _copy(out: Bytes, at: int, data: Bytes, start: int, stop: int) -> int:
    source, target = data[start:stop], out[at:]
    for i in range(len(source)):
        target[i] = source[i]
    return at + stop - start


@inline
def _write_double(out: Bytes, at: int, tag: int, value: float) -> int:
    out[at], bits = tag, np.float64(value).view(np.int64)
    for i in range(8):
        out[at + 1 + i] = bits >> 8 * i & 255
    return at + 9


@helper
def _spans(records: Bytes, lengths: Integers) -> tuple[Integers, Integers]:
    """For each record, where its id is; then where its text is, and a hash of its user."""
    ids, texts = np.zeros((len(lengths), 2), np.int64), np.zeros((len(lengths), 3), np.int64)
    at = 0
    for i in range(len(lengths)):
        stop = at + lengths[i]
        while at < stop:
            tag, at = _read(records, at)
            if tag & 7 == _DOUBLE:
                at += 8
                continue
            length, at = _read(records, at)
            if tag & 7 == _VARINT:
                continue
            if tag == _ID:
                ids[i, 0], ids[i, 1] = at, at + length
            elif tag == _TEXT:
                texts[i, 0], texts[i, 1] = at, at + length
            elif tag == _USER:
                for byte in records[at : at + length]:
                    texts[i, 2] = (texts[i, 2] + byte + 1) * 0x100000001B3
            at += length
    return ids, texts


@kernel(SEGMENTS, reads(FOUND), reads(np.uint8), reads(np.int64), INTEGER, brief=True)
def frame(
    segments: Integers, found: Records, records: Bytes, lengths: Integers, stale_before: int
) -> tuple[Bytes, bool]:
    """The response for these hits, whose serialized memories lie end to end in `records`.

    Also returns whether any of them has stored notes.
    """
    ids, texts = _spans(records, lengths)
    sizes, has_notes = np.zeros((len(found), 3), np.int64), False  # Staleness, notes, memory.
    for i in range(len(found)):
        row = columns_at(segments, found[i].segment).rows[found[i].row]
        has_notes |= bool(row.traits & HAS_NOTES)
        sizes[i, 0] = sizes[i, 1] = 2 * int(row.shelf != TIMELESS and row.observed < stale_before)
        if not row.traits & COMPARABLE:
            texts[i, 1] = texts[i, 0]
    others, total = pairs_in_tension(records, texts), 0
    for i in range(len(found)):
        for other in others[i]:
            if other >= 0:
                sizes[i, 1] += _nested_size(_IN_TENSION_WITH, ids[other, 1] - ids[other, 0])
        sizes[i, 2] = lengths[i] + (_nested_size(_NOTES, sizes[i, 1]) if sizes[i, 1] else 0)
        total += _nested_size(_HITS, _nested_size(_MEMORY, sizes[i, 2]) + _SCORE_BYTES)

    out, at, start = np.empty(total, np.uint8), 0, 0
    for i in range(len(found)):
        at = _write(out, _write(out, at, _HITS), _nested_size(_MEMORY, sizes[i, 2]) + _SCORE_BYTES)
        at = _write(out, _write(out, at, _MEMORY), sizes[i, 2])
        at, start = _copy(out, at, records, start, start + lengths[i]), start + lengths[i]
        if sizes[i, 1]:  # A parser merges these with any stored notes.
            at = _write(out, _write(out, at, _NOTES), sizes[i, 1])
        if sizes[i, 0]:
            at = _write(out, _write(out, at, _STALE), 1)
        for other in others[i]:
            if other >= 0:
                at = _write(out, _write(out, at, _IN_TENSION_WITH), ids[other, 1] - ids[other, 0])
                at = _copy(out, at, records, ids[other, 0], ids[other, 1])
        at = _write_double(out, at, _SCORE, found[i].score)
        at = _write_double(out, at, _COSINE, found[i].cosine)
        at = _write_double(out, at, _RELEVANCE, found[i].relevance)
    return out, has_notes
