"""Segments that need no training: for new versions, and for views of old ones."""

from collections import defaultdict
from collections.abc import Sequence

from recalld.index import columns, merging, widths
from recalld.index.segment import Segment
from recalld.index.view import View
from recalld.model.change import Version
from recalld.model.memory import ARCHIVE, set_parts
from recalld.model.steps import in_steps
from recalld.v1.storage_pb2 import TeamState
from recalld_kernels.layout import Integers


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
    for some in in_steps(serials, merging.TAIL_ROWS):
        versions = view.ledger.versions(some)
        for _, memory, vectors in versions:
            set_parts(memory, vectors, state.dimension)
        segments += tail_segments(view, state, versions)
    return segments


def folded(tail: list[Segment]) -> list[Segment]:
    """With the smallest joined, if that is worth it."""
    for is_archive in {segment.is_archive for segment in tail}:
        if small := merging.foldable([s for s in tail if s.is_archive == is_archive]):
            tail = [*(s for s in tail if s not in small), columns.concatenated(small)]
    return tail


def exchanging(view: View, out: Integers, into: Integers) -> View:
    """A reader's own view, in which other versions are current."""

    def extend(known: list[Segment], missing: list[int]) -> list[Segment]:
        return folded([*known, *read_into_tail(view, view.state, missing)])

    kept = [segment.without(out) for segment in view.segments]
    old = view.bygones.rows(into, extend) if len(into) else []
    return view.following(view.state, [*kept, *old])
