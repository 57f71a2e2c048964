"""Latency and recall of searches, taken in turns so that a noisy machine treats all alike."""

import gc
import random
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from recalld_bench.contender import Answer, Setting
from recalld_bench.workload import Kind, Query, QuerySet, Rows, Workload

_PASSES = 4
_TURNS_IN_A_PASS = 5
# The previous turn's contender has emptied the CPU's caches and let this one's threads sleep.
_WARM_UP_QUERIES = 50

Key = TypeVar("Key")


@dataclass(frozen=True)
class Latency:
    p50_ms: float
    p99_ms: float

    @classmethod
    def of(cls, seconds: Sequence[float]) -> "Latency":
        p50, p99 = np.percentile(seconds, [50, 99]) * 1000
        return cls(float(p50), float(p99))


@dataclass(frozen=True)
class Measurement(Latency):
    recall: float
    setting: str


@dataclass(frozen=True)
class Entrant:
    """A setting, and the searches to put to it."""

    setting: Setting
    kind: Kind
    workload: Workload


def latencies(entrants: Mapping[Key, Entrant]) -> dict[Key, Latency]:
    """Run each entrant's measured queries several times, in short turns and in shuffled order."""
    seconds: dict[Key, list[float]] = {key: [] for key in entrants}
    shuffler = random.Random(0)
    for turn in list(range(_TURNS_IN_A_PASS)) * _PASSES:
        share = slice(turn, None, _TURNS_IN_A_PASS)
        for key in shuffler.sample(list(entrants), len(entrants)):
            setting, workload = entrants[key].setting, entrants[key].workload
            time_searches(setting, workload.tuning.queries[share][:_WARM_UP_QUERIES])
            seconds[key] += time_searches(setting, workload.measured.queries[share])
    return {key: Latency.of(each) for key, each in seconds.items()}


def measure(entrants: Mapping[Key, Entrant]) -> dict[Key, Measurement]:
    timed = latencies(entrants)
    return {
        key: Measurement(
            **vars(timed[key]),
            recall=recall(each.setting, each.kind, each.workload.rows, each.workload.measured),
            setting=each.setting.name,
        )
        for key, each in entrants.items()
    }


def time_searches(setting: Setting, queries: Iterable[Query]) -> list[float]:
    """Seconds that each search took, with one search in flight."""
    setting.apply()
    seconds = []
    for query in queries:
        start = time.perf_counter()
        setting.search(query)
        seconds.append(time.perf_counter() - start)
    return seconds


@contextmanager
def heap_frozen() -> Iterator[None]:
    """Keep garbage collections from walking the benchmark's own data in someone's search."""
    gc.collect()
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


def recall(setting: Setting, kind: Kind, rows: Rows, queries: QuerySet) -> float:
    """The share of the exact answers' rows that the setting finds."""
    wanted = sum(map(len, queries.exact[kind]))
    return (wanted - sum(misses(setting, kind, rows, queries))) / wanted


def misses(setting: Setting, kind: Kind, rows: Rows, queries: QuerySet) -> Iterator[int]:
    """For each query in turn, how many rows of the exact answer the setting leaves out."""
    setting.apply()
    for query, exact in zip(queries.queries, queries.exact[kind], strict=True):
        yield len(exact - _checked_ids(setting.search(query), rows))


def _checked_ids(answer: Answer, rows: Rows) -> set[int]:
    ids = [int(id_) for id_ in answer.ids]
    if answer.texts is not None and list(answer.texts) != [rows.texts[id_] for id_ in ids]:
        raise AssertionError(f"rows {ids} came back with the wrong texts: {answer.texts}")
    return set(ids)
