"""The reference workload: its rows, its three kinds of query, and their exact answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import cycle, islice, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recalld_bench.corpus import Corpus, Vectors

K = 10
RECALL_TARGET = 0.95
LABEL_COUNT = 100
DECAY_FLOOR = 0.5

_OLDEST_AGE = timedelta(days=365)
_HALF_LIFE_DAYS = (25, 35)
# Short beside the half-life, so that the newest rows are still fresh for every query.
_NOW_SPREAD_DAYS = 1
# Bounds the (queries, rows) matrix of cosines: 200 MB at a million rows.
_EXACT_BATCH = 50

RowNumbers = NDArray[np.int64]
Floats = NDArray[np.floating]


class Kind(StrEnum):
    PLAIN = "plain"
    FILTERED = "filtered"
    DECAYED = "decayed"


class Traffic(StrEnum):
    """A load on a server. Each client keeps one request in flight, of `batch` items."""

    CONCURRENT = "concurrent"
    BATCHED = "batched"
    WRITES = "writes"

    @property
    def clients(self) -> int:
        return {Traffic.CONCURRENT: 10, Traffic.BATCHED: 1, Traffic.WRITES: 16}[self]

    @property
    def batch(self) -> int:
        return 32 if self is Traffic.BATCHED else 1

    @property
    def description(self) -> str:
        return {
            Traffic.CONCURRENT: f"decayed recalls a second, {self.clients} clients",
            Traffic.BATCHED: f"plain recalls a second, batches of {self.batch}",
            Traffic.WRITES: f"durable single writes a second, {self.clients} clients",
        }[self]


RECALL_TRAFFIC = {Traffic.CONCURRENT: Kind.DECAYED, Traffic.BATCHED: Kind.PLAIN}


@dataclass(frozen=True)
class Rows:
    """What every contender stores. A row's id is its position."""

    texts: list[str]
    vectors: Vectors
    observed_at: NDArray[np.float64]  # whole seconds since the Unix epoch
    labels: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def dimension(self) -> int:
        return int(self.vectors.shape[1])


class NewRow(NamedTuple):
    id: int
    text: str
    vector: Vectors
    label: int
    observed_at: float


@dataclass(frozen=True)
class Query:
    """A filtered search also reads `label`; a decayed one reads `now` and `half_life`."""

    vector: Vectors
    label: int
    now: datetime
    half_life: timedelta
    text: str = ""

    def freshness(self, observed_at: Floats) -> Floats:
        minus_age = np.minimum(observed_at - self.now.timestamp(), 0)
        remaining: Floats = np.exp2(minus_age / self.half_life.total_seconds())
        return DECAY_FLOOR + (1 - DECAY_FLOOR) * remaining


@dataclass(frozen=True)
class QuerySet:
    """Queries, and for each kind of search the ids of each query's exact answer."""

    queries: list[Query]
    exact: dict[Kind, list[frozenset[int]]]


@dataclass(frozen=True)
class Workload:
    """Settings are chosen and caches warmed on `tuning`; only `measured` is reported."""

    rows: Rows
    tuning: QuerySet
    measured: QuerySet


def make_workload(corpus: Corpus, row_count: int, present: datetime) -> Workload:
    """Give the corpus's first vectors labels, and ages within the year before `present`.

    Texts repeat if there are fewer of them than rows. A smaller workload's rows are the first rows
    of a larger one, and its queries are the same.
    """
    for_ages, for_labels, for_queries = np.random.default_rng(0).spawn(3)
    ages = for_ages.uniform(0, _OLDEST_AGE.total_seconds(), row_count)
    rows = Rows(
        texts=list(islice(cycle(corpus.texts), row_count)),
        vectors=corpus.vectors[:row_count],
        observed_at=np.floor(present.timestamp() - ages),
        labels=for_labels.integers(LABEL_COUNT, size=row_count),
    )

    def query_set(vectors: Vectors, texts: Sequence[str]) -> QuerySet:
        queries = [
            Query(
                vector,
                label=int(for_queries.integers(LABEL_COUNT)),
                now=present + timedelta(days=for_queries.uniform(0, _NOW_SPREAD_DAYS)),
                half_life=timedelta(days=for_queries.uniform(*_HALF_LIFE_DAYS)),
                text=text,
            )
            for vector, text in zip(vectors, texts or repeat(""), strict=False)
        ]
        return QuerySet(queries, exact_answers(rows, queries))

    tuning = query_set(corpus.tuning_queries, corpus.query_texts[len(corpus.measured_queries) :])
    return Workload(rows, tuning, query_set(corpus.measured_queries, corpus.query_texts))


def exact_answers(rows: Rows, queries: Sequence[Query]) -> dict[Kind, list[frozenset[int]]]:
    """Score every row for every query."""
    answers: dict[Kind, list[frozenset[int]]] = {kind: [] for kind in Kind}
    for start in range(0, len(queries), _EXACT_BATCH):
        batch = queries[start : start + _EXACT_BATCH]
        batch_cosines = np.stack([query.vector for query in batch]) @ rows.vectors.T
        for query, cosines in zip(batch, batch_cosines, strict=True):
            nearest = _best(cosines)
            labelled = np.flatnonzero(rows.labels == query.label)
            # Freshness lies between the floor and 1, so no other row can overtake the nearest.
            in_reach = np.flatnonzero(cosines >= cosines[nearest].min() * DECAY_FLOOR)
            for kind, ids in (
                (Kind.PLAIN, nearest),
                (Kind.FILTERED, labelled[_best(cosines[labelled])]),
                (Kind.DECAYED, rescore(rows.observed_at, query, in_reach, cosines[in_reach])),
            ):
                answers[kind].append(frozenset(ids.tolist()))
    return answers


def rescore(observed_at: Floats, query: Query, ids: RowNumbers, cosines: Floats) -> RowNumbers:
    """The best K of these rows by cosine times freshness, best first.

    A peer's client reads the times from its own array, which spares the peer returning them.
    """
    return ids[_best(cosines * query.freshness(observed_at[ids]))]


def _best(scores: Floats) -> RowNumbers:
    """Positions of the K highest scores, highest first."""
    top = scores.argpartition(-K)[-K:] if len(scores) > K else np.arange(len(scores))
    return top[scores[top].argsort()[::-1]]
