"""Which segments to build anew, and when.

Merges are tiered: a segment is rewritten once the smaller ones hold a fair share of its rows. So
a row is rewritten a logarithmic number of times, and a shard has a logarithmic number of segments.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from recalld.index import widths
from recalld.index.segment import Segment
from recalld.index.view import View

TAIL_ROWS = 8192  # A scan of this many takes microseconds.
FOLDED_ROWS = 4096  # Writers copy the segments that they fold, so those stay small.
_TAIL_RATIO = 4
_TINY_ROWS = 32
_SMALL_ROWS = 128
_FOLDED_AT_ONCE = (
    4  # A fold costs a write as much as all the rest, and a segment costs a read little.
)
SEGMENT_BYTES = 1 << 30  # A segment's file is one NumPy record, and those end at 2 GiB.


@dataclass(frozen=True)
class Pace:
    tail_rows: int  # Seal the tail at this size.
    ratio: float  # Rewrite a segment that is at most this many times the smaller ones.
    dead_share: float  # Or that has more than this share of retired rows.


STEADY = Pace(TAIL_ROWS, ratio=2, dead_share=0.25)
LOADING = Pace(16 * TAIL_ROWS, ratio=0, dead_share=1)  # What is merged now would be merged again.
THOROUGH = Pace(1, ratio=10, dead_share=0.05)
SETTLING = Pace(TAIL_ROWS, THOROUGH.ratio, THOROUGH.dead_share)


def foldable(tail: Sequence[Segment]) -> list[Segment]:
    """The first run of the smallest tail segments that is worth it, in which each is near the size
    of those before it."""
    runs: list[list[Segment]] = []
    rows = 0
    for segment in sorted(tail, key=lambda segment: segment.live_rows):
        too_large = segment.live_rows > max(_TAIL_RATIO * rows, _TINY_ROWS)
        if not runs or too_large or rows + segment.live_rows > FOLDED_ROWS:
            runs.append([])
            rows = 0
        runs[-1].append(segment)
        rows += segment.live_rows
    return next(filter(_is_worth_folding, runs), [])


def _is_worth_folding(run: Sequence[Segment]) -> bool:
    is_small = sum(segment.live_rows for segment in run) <= _SMALL_ROWS
    return len(run) >= (_FOLDED_AT_ONCE if is_small else 2)


def shard_count(view: View) -> int:
    return view.state.policy.shards or 1


def misplaced(view: View, shards: int) -> list[Segment]:
    return [segment for segment in view.segments if segment.shard and segment.shard[1] != shards]


def mean_width(view: View, is_archive: bool) -> float:
    width = widths.mean_width(view.state.dimension, view.live_rows, view.state.policy.memory_budget)
    return widths.archived(width) if is_archive else width


def tail_rows(view: View) -> int:
    return sum(segment.size for segment in view.segments if not segment.shard)


def next_merge(view: View, pace: Pace) -> list[Segment]:
    """Segments whose rows are to be sealed together, a new segment for each shard. Often none."""
    parts = (part for part in view.parts() if part.segments)
    merges = (_next_in(part, pace, mean_width(view, part.segments[0].is_archive)) for part in parts)
    return next(filter(None, merges), [])


def _next_in(view: View, pace: Pace, width: float) -> list[Segment]:
    shards = shard_count(view)
    sources = misplaced(view, shards)
    if tail_rows(view) >= pace.tail_rows:
        sources += [segment for segment in view.segments if not segment.shard]
    arriving = sum(segment.live_rows for segment in sources) / shards

    for shard in range(shards):
        members = [segment for segment in view.segments if segment.shard == (shard, shards)]
        members.sort(key=lambda segment: segment.live_rows)
        smaller, count = arriving, 0
        for position, segment in enumerate(members, 1):
            if (
                (segment.live_rows <= pace.ratio * smaller and _has_room(segment))
                or segment.size - segment.live_rows > pace.dead_share * segment.size
                or widths.has_drifted(segment.code_bytes, segment.size, view.state.dimension, width)
            ):
                count = position
            smaller += segment.live_rows
        sources += reversed(members[:count])  # The one that calls for the merge must be in it.
        if sources and not arriving:
            break
    return _within_limit(sources)


def _has_room(segment: Segment) -> bool:
    return segment.total_bytes < SEGMENT_BYTES / 2  # So the next smaller one fits beside it.


def _within_limit(sources: list[Segment]) -> list[Segment]:
    """The longest run of them that fits one segment. Later merges take the rest."""
    size = 0
    for count, segment in enumerate(sources):
        size += segment.total_bytes
        if count and size > SEGMENT_BYTES:
            return sources[:count]
    return sources
