"""One search over all of a team's segments."""

import math

import numpy as np

from recalld_kernels.jit import INTEGER, REAL, kernel, reads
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
from recalld_kernels.probing import search_segment
from recalld_kernels.query import prepare
from recalld_kernels.ranking import is_settled, ranked, scan_risk
from recalld_kernels.rotation import ROTATION
from recalld_kernels.shortlist import cutoff, new_shortlist, prune
from recalld_kernels.terms import PROGRAM
from recalld_kernels.weights import DECAYS

_LEADERS = 5  # With fewer, every hit would be right at the cutoff.
_SIGHTINGS = 48  # Enough that a share of them is a usable count.


@kernel(SEGMENTS, ROTATION, reads(np.float32), PROGRAM, DECAYS, INTEGER, INTEGER, REAL, REAL)
def search(
    segments: Integers,
    rotation: Indices,
    vector: Floats,
    program: Bytes,
    decays: Reals,
    now: int,
    k: int,
    recall_target: float,
    least_cosine: float,
) -> tuple[Records, bool]:
    """The k best memories among the rows that pass the program, as FOUND records.

    Rows under `least_cosine` are left out, but for those too close to it to tell.

    If the flag is set they are final and in order, and any near misses follow them. Otherwise they
    are every row that may belong, to be rescored from the original vectors. At a target of 1 that
    set is sure to hold the answer: every row is refined, and by Cauchy-Schwarz no error exceeds
    sqrt(dimension) deviations.
    """
    miss = 1.0 - recall_target
    total_rows = 0
    for index in range(len(segments)):
        total_rows += len(columns_at(segments, index).rows)

    capacity, crowded = 8 * k + 128, False
    while True:
        # The scan's risk falls on rows near the cutoff. In a crowd, that is all of the top k.
        query = prepare(vector, rotation, decays, now, least_cosine, miss / 8 if crowded else miss)
        margin = query.optimism if miss else math.sqrt(rotation.shape[1])
        shortlist = new_shortlist(max(k, _LEADERS), max(_SIGHTINGS, 2 * k), capacity, margin)
        for index in range(len(segments)):
            segment = columns_at(segments, index)
            shortlist.tally[0].segment = index
            search_segment(shortlist, query, segment, program, miss, len(segment.rows) / total_rows)
        prune(shortlist)
        found = shortlist.found[: shortlist.tally[0].found]
        if shortlist.tally[0].overflowed:
            capacity *= 16
        elif not miss:
            return found, False
        else:
            best = ranked(found)
            if crowded or scan_risk(best[:k], cutoff(shortlist), query.optimism) <= miss / 2:
                return (best, True) if is_settled(best, k, miss) else (found, False)
            crowded = True
