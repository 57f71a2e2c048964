"""The arrays of a segment, as the kernels read them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recalld_kernels.jit import inline, reads
from recalld_kernels.simd import array_at

Floats = NDArray[np.float32]
Reals = NDArray[np.float64]
Integers = NDArray[np.int64]
Indices = NDArray[np.uint32]
Bytes = NDArray[np.uint8]
Records = NDArray[Any]

WORD = 64  # Dimensions in one word of a code. Rotation widens vectors to a multiple of it.
BLOCK = 8  # Rows whose signs are stored together.
LINE = BLOCK * WORD // 8  # The bytes of one word of each of them: a cache line.
NIBBLE = 4  # Bits.
MAX_WIDTH = 7  # With the sign, a code fits one byte.
TIMELESS = 0  # The shelf of rows that never decay.
FULL_TRUST = 50_000  # A decimal scale, so that the usual values are exact.

# A row's traits.
HAS_SIBLINGS = 1  # Its memory has other vectors.
COMPARABLE = 2  # It can be in tension with another.
HAS_NOTES = 4  # Some of its notes must be worked out when it is read.

# One vector of one memory: a cache line, read only for rows that survive the scan.
ROW = np.dtype(
    [
        ("serial", np.int64),  # The version of the memory that the row belongs to.
        ("ordinal", np.int64),  # The memory's place in the order of first writing.
        ("observed", np.int64),  # Microseconds since the epoch.
        ("digest", np.uint64),  # A hash of the vector, which tells exact copies.
        ("scale", np.float32),  # cosine = q.centroid + scale * q.code + bias
        ("bias", np.float32),
        ("noise", np.float32),  # The code's root mean square error.
        ("plane", np.uint32),  # Where the row's refinement planes start.
        ("turn", np.uint32),  # Its entry in `turns`, or NO_TURN.
        ("due", np.uint32),  # When it loses trust, in seconds since the epoch. 0 for never.
        ("trust", np.uint16),  # Out of FULL_TRUST.
        ("part", np.uint16),  # Which of the memory's vectors this is.
        ("traits", np.uint8),
        ("width", np.uint8),  # Refinement bits for each dimension.
        ("shelf", np.uint8),  # Which decay applies.
        ("tier", np.uint8),
    ]
)

# The first row of a memory that has a session. Turns are sorted by session, then ordinal.
TURN = np.dtype([("session", np.int64), ("ordinal", np.int64), ("row", np.uint32)])
NO_TURN = 0xFFFFFFFF

# One inverted list. Its rows are consecutive, the freshest first.
LIST = np.dtype(
    [
        ("start", np.int32),
        ("stop", np.int32),
        ("scale", np.float32),  # centroid = scale * its int8 values
        ("norm", np.float32),  # The centroid's squared length.
        ("radius", np.float32),  # The length of the longest residual.
    ]
)

# Entry i holds what it takes to miss at most a share 2^-i of the true neighbours.
CALIBRATION = np.dtype(
    [
        ("probes", np.float32),  # Lists to scan.
        ("far_probes", np.float32),  # The same, for the best rows outside the nearest lists.
        ("reach", np.float32),  # What a far list's row adds to q.c, over radius x |q - c|.
    ]
)


class Columns(NamedTuple):
    """A segment's arrays, each one-dimensional. Only `live` ever differs between views."""

    rows: Records
    signs: Bytes  # [block, byte, row]: the sign bits of the residuals.
    factors: Floats  # [block, scale or bias, row]: as in ROW, for the signs alone.
    planes: Integers  # Each row's refinement bits, the highest first, as `codes` describes.
    lists: Records
    centroids: NDArray[np.int8]  # [list, dimension]
    newest: Integers  # [block]: the latest `observed`; the largest integer if a row is timeless.
    calibration: Records  # Empty for a segment that is always scanned whole.
    by_serial: Indices  # Row numbers, sorted by serial.
    terms: Bytes  # Sorted filter terms, end to end.
    term_starts: Indices
    postings: Indices  # For each term, its rows: listed, or as a bitmap if that is no longer.
    posting_starts: Indices
    words: Bytes  # The same four for the texts' words. Rows rise, once for each occurrence.
    word_starts: Indices
    occurrences: Indices
    occurrence_starts: Indices
    lengths: NDArray[np.uint16]  # [row]: how many words it has.
    turns: Records
    live: Indices  # A bitmap of the rows that are current.


# [segment, column, address or length]. Numba unpacks one such table in a fraction of the time
# that it would take over the arrays themselves. The caller keeps them alive.
SEGMENTS = reads(np.int64, 3)


def locate(column: NDArray[Any]) -> tuple[int, int]:
    """A column's entry in a table of segments."""
    return column.ctypes.data, len(column)


@inline
def columns_at(segments: Integers, index: int) -> Columns:
    entries = segments[index]
    return Columns(
        array_at(entries[0, 0], entries[0, 1], ROW),
        array_at(entries[1, 0], entries[1, 1], np.uint8),
        array_at(entries[2, 0], entries[2, 1], np.float32),
        array_at(entries[3, 0], entries[3, 1], np.int64),
        array_at(entries[4, 0], entries[4, 1], LIST),
        array_at(entries[5, 0], entries[5, 1], np.int8),
        array_at(entries[6, 0], entries[6, 1], np.int64),
        array_at(entries[7, 0], entries[7, 1], CALIBRATION),
        array_at(entries[8, 0], entries[8, 1], np.uint32),
        array_at(entries[9, 0], entries[9, 1], np.uint8),
        array_at(entries[10, 0], entries[10, 1], np.uint32),
        array_at(entries[11, 0], entries[11, 1], np.uint32),
        array_at(entries[12, 0], entries[12, 1], np.uint32),
        array_at(entries[13, 0], entries[13, 1], np.uint8),
        array_at(entries[14, 0], entries[14, 1], np.uint32),
        array_at(entries[15, 0], entries[15, 1], np.uint32),
        array_at(entries[16, 0], entries[16, 1], np.uint32),
        array_at(entries[17, 0], entries[17, 1], np.uint16),
        array_at(entries[18, 0], entries[18, 1], TURN),
        array_at(entries[19, 0], entries[19, 1], np.uint32),
    )
