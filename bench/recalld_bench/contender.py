"""What the benchmark asks of a system under test."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from recalld_bench.workload import Kind, Query, Traffic

_EFFORT_STEP = 1.12


class Answer(NamedTuple):
    """Ids in whatever form the system returns them, so that converting them is not timed."""

    ids: Iterable[int | str | bytes]
    texts: Sequence[str] | None = None


Search = Callable[[Query], Answer]


@dataclass(frozen=True)
class Job:
    """What a client in another process does. It is pickled, so it can hold no closure.

    `send` takes what `connect` opened and one request's items, and returns their answers, if any.
    """

    name: str
    connect: Callable[[], AbstractContextManager[Any]]
    send: Callable[[Any, Sequence[Any]], Sequence[Answer] | None]


@dataclass(frozen=True)
class Writing:
    """How a server takes single durable writes. Only the job is timed."""

    job: Job
    settle_and_count: Callable[[], int]  # Waits for background work, and counts the stored rows.
    prepare: Callable[[], object] = lambda: None


@dataclass(frozen=True)
class Setting:
    """One way to search. `apply` is not timed, and runs before each series of searches.

    `jobs` are the ways in which other processes can make the same search.
    """

    name: str
    search: Search
    apply: Callable[[], object] = lambda: None
    jobs: Mapping[Traffic, Sequence[Job]] = field(default_factory=dict)


# Settings that differ in one knob, from the cheapest to the most accurate.
Ladder = Sequence[Setting]


@dataclass(frozen=True)
class IndexSize:
    """Bytes for each vector."""

    codes: float
    all_columns: float
    float32: int


@dataclass(frozen=True)
class Contender:
    """A system that holds the rows, has indexed them all, and is idle."""

    load_seconds: float | None
    ladders: dict[Kind, list[Ladder]]
    index_size: IndexSize | None = None
    writing: Writing | None = None


def one_by_one(
    search: Callable[[Any, Query], Answer],
) -> Callable[[Any, Sequence[Query]], list[Answer]]:
    """A job's `send`, from a search that takes a connection and one query."""
    return partial(_search_each, search)


def _search_each(
    search: Callable[[Any, Query], Answer], connection: object, queries: Sequence[Query]
) -> list[Answer]:
    return [search(connection, query) for query in queries]


def efforts(lowest: int, highest: int) -> list[int]:
    """A knob's values, close enough that no peer overshoots the recall target by much."""
    values = [lowest]
    while values[-1] < highest:
        values.append(min(highest, max(values[-1] + 1, round(values[-1] * _EFFORT_STEP))))
    return values


def fetch_counts() -> list[int]:
    """How many neighbours a peer may fetch to rescore for decay. 100,000 rows need about 250."""
    return efforts(100, 1000)


def scratch_folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="recalld-bench-")


def seconds_taken(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
