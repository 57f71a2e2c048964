"""Latency and recall of searches, taken in turns so that a noisy machine treats all alike."""

import gc
import math
import random
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from recalld_bench.contender import Answer, Setting
from recalld_bench.workload import Kind, Query, QuerySet, Rows, Workload

_TURNS = 20
_TURNS_IN_A_PASS = 5
# The previous turn's contender has emptied the CPU's caches and let this one's threads sleep.
_WARM_UP_QUERIES = 50
# A slow contender gets fewer queries, or it would take most of the run.
_WARM_UP_SECONDS = 0.03
_TURN_SECONDS = 0.1
_RECALL_SECONDS = 5.0


@dataclass(frozen=True)
class Latency:
    p50_ms: float
    p99_ms: float

    @classmethod
    def of(cls, seconds: Sequence[float]) -> Latency:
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


def latencies[Key](entrants: Mapping[Key, Entrant]) -> dict[Key, Latency]:
    """Run each entrant's measured queries several times, in short turns and in shuffled order."""
    seconds: dict[Key, list[float]] = {key: [] for key in entrants}
    # Each turn goes on from the query that the last one stopped at.
    tuning = {key: cycle(each.workload.tuning.queries) for key, each in entrants.items()}
    measured = {key: cycle(each.workload.measured.queries) for key, each in entrants.items()}
    shuffler = random.Random(0)
    for _ in range(_TURNS):
        for key in shuffler.sample(list(entrants), len(entrants)):
            setting, workload = entrants[key].setting, entrants[key].workload
            share = math.ceil(len(workload.measured.queries) / _TURNS_IN_A_PASS)
            warm_up = islice(tuning[key], min(share, _WARM_UP_QUERIES))
            time_searches(setting, _for_at_most(_WARM_UP_SECONDS, warm_up))
            turn = _for_at_most(_TURN_SECONDS, islice(measured[key], share))
            seconds[key] += time_searches(setting, turn)
    return {key: Latency.of(each) for key, each in seconds.items()}


def measure[Key](entrants: Mapping[Key, Entrant]) -> dict[Key, Measurement]:
    timed = latencies(entrants)
    return {
        key: Measurement(
            **vars(timed[key]),
            recall=recall(
                each.setting, each.kind, each.workload.rows, each.workload.measured, _RECALL_SECONDS
            ),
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


def recall(
    setting: Setting, kind: Kind, rows: Rows, queries: QuerySet, seconds: float = math.inf
) -> float:
    """The share of the exact answers' rows that the setting finds, in the queries it gets to."""
    setting.apply()
    answers = map(setting.search, _for_at_most(seconds, queries.queries))
    return share_found(zip(answers, queries.exact[kind], strict=False), rows)


def share_found(answers: Iterable[tuple[Answer, frozenset[int]]], rows: Rows) -> float:
    """The recall of these answers, each beside the exact one."""
    found = wanted = 0
    for answer, exact in answers:
        found += len(exact & _checked_ids(answer, rows))
        wanted += len(exact)
    return found / wanted


def misses(setting: Setting, kind: Kind, rows: Rows, queries: QuerySet) -> Iterator[int]:
    """For each query in turn, how many rows of the exact answer the setting leaves out."""
    setting.apply()
    for query, exact in zip(queries.queries, queries.exact[kind], strict=True):
        yield len(exact - _checked_ids(setting.search(query), rows))


def _for_at_most[Item](seconds: float, items: Iterable[Item]) -> Iterator[Item]:
    """At least the first item, and no more once the time is up."""
    end = time.perf_counter() + seconds
    for item in items:
        yield item
        if time.perf_counter() >= end:
            return


def _checked_ids(answer: Answer, rows: Rows) -> set[int]:
    ids = [int(id_) for id_ in answer.ids]
    if answer.texts is not None and list(answer.texts) != [rows.texts[id_] for id_ in ids]:
        raise AssertionError(f"rows {ids} came back with the wrong texts: {answer.texts}")
    return set(ids)
