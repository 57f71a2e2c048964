"""Segments that need no training: for new versions, and for views of old ones."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from recalld.index import columns, merging, widths
from recalld.index.segment import Segment
from recalld.index.view import View
from recalld.model.change import Version
from recalld.model.memory import ARCHIVE, set_parts
from recalld.v1.storage_pb2 import TeamState


def tail_segments(view: View, state: TeamState, versions: Sequence[Version]) -> list[Segment]:
    parts: dict[bool, list[Version]] = defaultdict(list)
    for version in versions:
        parts[version.memory.tier == ARCHIVE].append(version)
    rows = view.live_rows + len(versions)
    width = widths.mean_width(state.dimension, rows, state.policy.memory_budget)
    return [
        columns.from_versions(
            own, state.dimension, widths.archived(width) if is_archive else width, view.analyzer
        )
        for is_archive, own in parts.items()
    ]


def read_into_tail(view: View, state: TeamState, serials: Sequence[int]) -> list[Segment]:
    segments = []
    for start in range(0, len(serials), merging.TAIL_ROWS):
        versions = view.ledger.versions(serials[start : start + merging.TAIL_ROWS])
        for _, memory, vectors in versions:
            set_parts(memory, vectors, state.dimension)
        segments += tail_segments(view, state, versions)
    return segments


def exchanging(view: View, out: Sequence[int], into: Sequence[int]) -> View:
    """A reader's own view, in which other versions are current."""
    retired = np.array(out, np.int64)
    kept = [segment.without(retired) for segment in view.segments]
    return view.following(view.state, [*kept, *read_into_tail(view, view.state, into)])
