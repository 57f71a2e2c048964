"""Building an IVF segment from the rows of others. It serves every kind of rebuild."""

from collections.abc import Callable, Sequence

import faiss
import numpy as np
from numpy.typing import NDArray

from recalld.index import widths
from recalld.index.calibration import SAMPLE_QUERIES, calibrate
from recalld.index.columns import Partition, assemble, freshness_order, room_for, rows_of
from recalld.index.facts import merged_facts
from recalld.index.segment import Segment
from recalld_kernels import codes
from recalld_kernels.layout import LIST, ROW, WORD, Columns, Floats, Records
from recalld_kernels.rotation import rotate_all, rotation_for

ReadVectors = Callable[[Records], Floats]  # The original vector of each row.

_THREADS = max(faiss.omp_get_max_threads() // 2, 1)  # The other processors are left to recalls.
_FLAT_ROWS = 4096  # Scanning this many costs no more than choosing among their lists.
_LISTS_PER_ROOT = 1.6
_SAMPLE_PER_LIST = 48
_ITERATIONS = 6
_CHUNK = 512  # Rows read at once. Reading holds the GIL for part of the time.


def seal(
    sources: Sequence[Segment],
    chosen: NDArray[np.bool_],
    read_vectors: ReadVectors,
    dimension: int,
    mean_width: float,
) -> Columns:
    """The chosen ones of the sources' rows, partitioned and encoded anew from their originals."""
    faiss.omp_set_num_threads(_THREADS)  # The setting is this thread's alone.
    rotation = rotation_for(dimension)
    words = rotation.shape[1] // WORD
    everything = rows_of(sources)
    positions = np.flatnonzero(chosen)
    positions = positions[everything.view(ROW)["serial"][positions].argsort(kind="stable")]
    rows = everything[positions].view(ROW)  # In the order of the database's keys.
    del everything
    rows["width"] = widths.share_out(rows, mean_width)
    random = np.random.default_rng(len(rows))

    def rotated(some: Records) -> Floats:
        chunks = (some[start : start + _CHUNK] for start in range(0, len(some), _CHUNK))
        return np.concatenate([rotate_all(read_vectors(chunk), rotation) for chunk in chunks])

    def sample(count: int) -> Records:
        return rows[np.sort(random.choice(len(rows), min(count, len(rows)), replace=False))]

    list_count = _list_count(len(rows))
    router, partition = _train(rotated(sample(sample_size(len(rows)))), list_count)

    unsorted, homes = room_for(rows, words), np.empty(len(rows), np.int64)
    for start in range(0, len(rows), _CHUNK):
        chunk = rotated(rows[start : start + _CHUNK])
        homes[start : start + _CHUNK] = chunk_homes = router.assign(chunk, 1).ravel()
        codes.encode(chunk, chunk_homes, partition.lists, partition.centroids, start, *unsorted)

    order = np.lexsort((-freshness_order(rows), homes))
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    coded = room_for(rows.take(order), words)
    codes.move(*unsorted, places, words, *coded)
    del unsorted
    sizes = np.bincount(homes, minlength=list_count)
    partition.lists["stop"] = sizes.cumsum()
    partition.lists["start"] = partition.lists["stop"] - sizes

    destinations = np.full(len(chosen), -1)
    destinations[positions] = places
    columns = assemble(coded, partition, merged_facts(sources, destinations))
    if list_count == 1:
        return columns
    queries = sample(SAMPLE_QUERIES)
    queries = queries[np.unique(queries["digest"], return_index=True)[1]]  # Copies add nothing.
    return columns._replace(
        calibration=calibrate(columns, read_vectors(queries), queries["serial"])
    )


def sample_size(rows: int) -> int:
    """How many of them the lists are trained on."""
    return min(max(_list_count(rows) * _SAMPLE_PER_LIST, 1024), rows)


def _list_count(rows: int) -> int:
    return int(_LISTS_PER_ROOT * np.sqrt(rows)) if rows > _FLAT_ROWS else 1


def _train(sample: Floats, list_count: int) -> tuple[faiss.Index, Partition]:
    """What assigns rows to lists, and the lists' centroids."""
    kmeans = faiss.Kmeans(
        sample.shape[1], list_count, niter=_ITERATIONS, spherical=True, min_points_per_centroid=1
    )
    kmeans.train(sample)
    # Directions make the more even lists, but a list's mean leaves the shorter residuals.
    closeness, homes = kmeans.index.search(sample, 1)
    members = np.bincount(homes.ravel(), minlength=list_count)
    lengths = np.bincount(homes.ravel(), closeness.ravel(), list_count) / np.maximum(members, 1)
    means = np.asarray(kmeans.centroids) * lengths[:, None]

    lists = np.zeros(list_count, LIST)
    lists["scale"] = np.maximum(np.abs(means).max(axis=1), 1e-20) / 127
    levels = np.rint(means / lists["scale"][:, None])
    lists["norm"] = np.square(levels * lists["scale"][:, None]).sum(axis=1)
    return kmeans.index, Partition(lists, levels.astype(np.int8).ravel())
