"""Qdrant in this process, through qdrant-edge-py."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import numpy as np
import qdrant_edge as qdrant

from recalld_bench.contender import (
    Answer,
    Contender,
    Setting,
    efforts,
    fetch_counts,
    scratch_folder,
    seconds_taken,
)
from recalld_bench.workload import K, Kind, Query, Rows, rescore

_LOAD_BATCH = 2000
_OVERSAMPLINGS = (None, 1.3, 2)


@contextmanager
def open_qdrant(rows: Rows) -> Iterator[Contender]:
    with (
        scratch_folder() as folder,
        closing(qdrant.EdgeShard.create(folder, _config(rows))) as shard,
    ):
        seconds = seconds_taken(lambda: _load(shard, rows))
        yield Contender(
            seconds,
            {
                Kind.PLAIN: [
                    [_nearest(shard, ef, oversampling) for ef in efforts(K, 500)]
                    for oversampling in _OVERSAMPLINGS
                ],
                Kind.FILTERED: [
                    [_nearest(shard, K, each, filtered=True) for each in _OVERSAMPLINGS]
                ],
                Kind.DECAYED: [
                    [_decayed(shard, rows, fetch, oversampling) for fetch in fetch_counts()]
                    for oversampling in (None, 1.0)
                ],
            },
        )


def _config(rows: Rows) -> qdrant.EdgeConfig:
    return qdrant.EdgeConfig(
        # The vectors have unit length, so the dot product is the cosine.
        vectors=qdrant.EdgeVectorParams(rows.dimension, qdrant.Distance.Dot),
        # Faster at the same recall than its int8 and binary codes.
        quantization_config=qdrant.TurboQuantQuantizationConfig(
            bits=qdrant.TurboQuantBitSize.Bits4, memory=qdrant.Memory.Pinned
        ),
        hnsw_config=qdrant.HnswIndexConfig(m=16, ef_construct=100, full_scan_threshold=10_000),
        # One segment means one graph to search, and the threshold leaves no row outside it.
        optimizers=qdrant.EdgeOptimizersConfig(default_segment_number=1, indexing_threshold=1),
        payload_memory=qdrant.Memory.Cached,
        # With one client, a pool of search threads only adds latency.
        max_search_threads=1,
        # The load ends in a flush, which makes it durable without writing each row twice.
        wal_enabled=False,
    )


def _load(shard: qdrant.EdgeShard, rows: Rows) -> None:
    # A label's rows are few enough to scan, so links for each label would only slow the load.
    label_index = qdrant.IntegerIndexParams(lookup=True, range=False, enable_hnsw=False)
    shard.update(qdrant.UpdateOperation.create_field_index("label", label_index))
    for start in range(0, len(rows), _LOAD_BATCH):
        points = [
            qdrant.Point(
                row,
                rows.vectors[row].tolist(),
                {"text": rows.texts[row], "label": int(rows.labels[row])},
            )
            for row in range(start, min(start + _LOAD_BATCH, len(rows)))
        ]
        shard.update(qdrant.UpdateOperation.upsert_points(points))
    shard.optimize()
    shard.flush()


def _params(ef: int, oversampling: float | None) -> qdrant.SearchParams:
    """With no oversampling, scores come from the quantized vectors alone."""
    quantization = qdrant.QuantizationSearchParams(
        rescore=oversampling is not None, oversampling=oversampling
    )
    return qdrant.SearchParams(hnsw_ef=ef, quantization=quantization)


def _describe(oversampling: float | None) -> str:
    return "rescore=false" if oversampling is None else f"oversampling={oversampling:g}"


def _nearest(
    shard: qdrant.EdgeShard, ef: int, oversampling: float | None, *, filtered: bool = False
) -> Setting:
    params = _params(ef, oversampling)

    def search(query: Query) -> Answer:
        request = qdrant.SearchRequest(
            qdrant.Query.Nearest(query.vector.tolist()),
            K,
            filter=_having_label(query.label) if filtered else None,
            params=params,
            with_payload=True,
        )
        return _answer(shard.search(request))

    method = "payload index" if filtered else f"ef={ef}"
    return Setting(f"{method} {_describe(oversampling)}", search)


def _having_label(label: int) -> qdrant.Filter:
    return qdrant.Filter(must=[qdrant.FieldCondition("label", match=qdrant.MatchValue(label))])


def _decayed(
    shard: qdrant.EdgeShard, rows: Rows, fetch: int, oversampling: float | None
) -> Setting:
    """Rescores in NumPy, which is faster than Qdrant's own decay formula."""
    params = _params(fetch, oversampling)

    def search(query: Query) -> Answer:
        nearest = qdrant.Query.Nearest(query.vector.tolist())
        points = shard.search(qdrant.SearchRequest(nearest, fetch, params=params))
        ids = np.array([point.id for point in points])
        best = rescore(rows.observed_at, query, ids, np.array([point.score for point in points]))
        return _answer(shard.retrieve(best.tolist(), with_payload=True, with_vector=False))

    return Setting(f"fetch={fetch} {_describe(oversampling)}", search)


def _answer(points: list[Any]) -> Answer:
    return Answer([point.id for point in points], [point.payload["text"] for point in points])
