"""How far a change in the number of shards has come, and what it takes. Merges do the work."""

from recalld.index import merging, sealing
from recalld.index.index import Index
from recalld.index.view import View
from recalld.v1.recalld_pb2 import ReshardResponse
from recalld.v1.storage_pb2 import TeamState
from recalld_kernels.layout import ROW

_COPIES_OF_A_SHARD = 3  # Its codes unsorted and sorted, and its terms listed and packed.


def note_start(state: TeamState, view: View) -> None:
    """Call before the policy changes. A reshard that overtakes another keeps its start."""
    if _progress(view, 0) is None:
        state.previous_shards = merging.shard_count(view)


def progress(index: Index) -> float | None:
    return _progress(index.view, index.rows_sealed)


def _progress(view: View, rows_sealed: int) -> float | None:
    """None once it is done."""
    if not (left := merging.misplaced(view, shards := merging.shard_count(view))):
        return None
    rows = sum(segment.live_rows for segment in left)
    reads = max(rows + shards * sealing.sample_size(rows // shards), 1)
    return 1 - rows * max(1 - rows_sealed / reads, 0.01) / max(view.live_rows, 1)


def estimate(view: View, shards: int) -> ReshardResponse:
    sources = merging.misplaced(view, shards)
    rows, size = sum(s.live_rows for s in sources), sum(s.total_bytes for s in sources)
    at_once = min(size, max([merging.SEGMENT_BYTES, *(s.total_bytes for s in sources)]))
    rows_at_once = rows * at_once // max(size, 1)
    sample = sealing.sample_size(rows_at_once // shards) * view.rotation.shape[1] * 4
    training, encoding = 2 * sample, _COPIES_OF_A_SHARD * at_once // shards  # One after the other.
    building = 2 * rows_at_once * ROW.itemsize + max(training, encoding)
    return ReshardResponse(
        previous_shards=merging.shard_count(view),
        shards=shards,
        rows=rows,
        shard_bytes=sum(segment.total_bytes for segment in view.segments) // shards,
        extra_disk_bytes=at_once,
        extra_ram_bytes=building + at_once if rows else 0,  # Both sets are mapped until the swap.
    )
