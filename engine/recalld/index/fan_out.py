"""Searching a large team's shards on several cores."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from recalld.index.segment import Segment
from recalld.model.crew import CORES, share_out
from recalld_kernels.layout import Indices, Integers, Records
from recalld_kernels.ranking import can_stand, rank
from recalld_kernels.search import search

# Under these, waking a thread and losing the others' cut-off cost more than a core brings.
_ROWS_FOR_EXACT = 20_000
_ROWS = 400_000

_searching: list[None] = []  # One entry for each that is under way.


def spread(segments: Sequence[Segment]) -> tuple[list[Integers], bool]:
    """The positions of the segments for each core, if several could help; and whether they do
    for every search, and not only for exact ones."""
    shard = segments[0].shard if segments else None
    cores = min(shard[1], CORES) if shard else 1
    if cores == 1 or (rows := sum(segment.size for segment in segments)) < _ROWS_FOR_EXACT:
        return [], False
    homes = np.array([segment.shard[0] % cores if segment.shard else 0 for segment in segments])
    return [np.flatnonzero(homes == home) for home in np.unique(homes)], rows >= _ROWS


def fan_out(
    table: Integers, groups: list[Integers], rotation: Indices, query: tuple[Any, ...]
) -> tuple[Records, bool]:
    """As `search`, whose other arguments are in `query`."""

    def search_group(group: Integers) -> tuple[Records, bool]:
        found, settled = search(table[group], rotation, *query)
        found["segment"] = group[found["segment"]]
        return found, settled

    _searching.append(None)
    try:
        if len(_searching) > 1:  # The cores are in use, and apart the shards take more work in all.
            return search(table, rotation, *query)
        results = share_out(search_group, groups)
    finally:
        _searching.pop()
    found, (*_, k, target, _) = np.concatenate([found for found, _ in results]), query
    if all(settled for _, settled in results) and can_stand(best := rank(found), k, 1 - target):
        return best, True
    return found, False
