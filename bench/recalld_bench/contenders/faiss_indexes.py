"""FAISS in this process: ids only, nothing durable, and no filter."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import faiss

from recalld_bench.contender import (
    Answer,
    Contender,
    Ladder,
    Search,
    Setting,
    efforts,
    seconds_taken,
)
from recalld_bench.workload import K, Kind, Query, Rows, rescore

# FAISS can fetch more neighbours than it searches for carefully, so the two are swept apart.
_FETCH_COUNTS = (200, 250, 300, 350, 400, 500, 600)


@contextmanager
def open_ivf_pq96(rows: Rows) -> Iterator[Contender]:
    yield _refined_ivf(rows, "PQ96x4fs")


@contextmanager
def open_ivf_pq192(rows: Rows) -> Iterator[Contender]:
    yield _refined_ivf(rows, "PQ192x4fs")


@contextmanager
def open_hnsw(rows: Rows) -> Iterator[Contender]:
    factory = "HNSW32,SQ8"
    index, seconds = _build(rows, factory)

    def ladders(search: Search, fetch: int) -> list[Ladder]:
        return [
            [
                _setting(index, f"{factory} k={fetch}", search, efSearch=ef)
                for ef in efforts(max(K, fetch // 8), 500)
            ]
        ]

    yield _contender(index, rows, seconds, ladders)


def _refined_ivf(rows: Rows, codes: str) -> Contender:
    # Fast scan favours long lists: at 100,000 rows this gives 128, which beat 256 to 1,024.
    lists = 2 ** math.floor(math.log2(math.sqrt(len(rows)) / 2))
    factory = f"IVF{lists},{codes},Refine(SQ8)"
    index, seconds = _build(rows, factory)

    def ladders(search: Search, fetch: int) -> list[Ladder]:
        return [
            [
                _setting(index, f"{factory} k={fetch}", search, k_factor_rf=factor, nprobe=probes)
                for probes in efforts(1, lists)
            ]
            for factor in ((2, 3, 4, 6, 10) if fetch == K else (1, 1.25, 1.5, 2, 3))
        ]

    return _contender(index, rows, seconds, ladders)


def _build(rows: Rows, factory: str) -> tuple[Any, float]:
    index = faiss.index_factory(rows.dimension, factory, faiss.METRIC_INNER_PRODUCT)

    def train_and_add() -> None:
        index.train(rows.vectors)
        index.add(rows.vectors)

    return index, seconds_taken(train_and_add)


def _setting(index: Any, prefix: str, search: Search, **knobs: float) -> Setting:
    def apply() -> None:
        for knob, value in knobs.items():
            faiss.ParameterSpace().set_index_parameter(index, knob, value)

    name = " ".join([prefix, *(f"{knob}={value}" for knob, value in knobs.items())])
    return Setting(name, search, apply)


def _contender(
    index: Any, rows: Rows, seconds: float, ladders: Callable[[Search, int], list[Ladder]]
) -> Contender:
    def plain(query: Query) -> Answer:
        _, ids = index.search(query.vector[None], K)
        return Answer(ids[0])

    def decayed(fetch: int) -> Search:
        def search(query: Query) -> Answer:
            cosines, ids = index.search(query.vector[None], fetch)
            return Answer(rescore(rows.observed_at, query, ids[0], cosines[0]))

        return search

    return Contender(
        seconds,
        {
            Kind.PLAIN: ladders(plain, K),
            Kind.DECAYED: [each for n in _FETCH_COUNTS for each in ladders(decayed(n), n)],
        },
    )
