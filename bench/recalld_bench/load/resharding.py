"""What a reshard costs the calls that go on during it, and what more shards do to a search."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import cycle

import recalld
from recalld_bench.contender import seconds_taken
from recalld_bench.corpus import Vectors
from recalld_bench.load.findings import Finding, Trial
from recalld_bench.load.spec import Spec
from recalld_bench.load.tables import Table, curve
from recalld_bench.load.testbed import Announce, open_testbed
from recalld_bench.load.traffic import Pace
from recalld_bench.load.units import show_ms
from recalld_bench.measure import Latency

_MOST_SLOWDOWN = 3
_WRITES = 0.1
_QUERIES, _WARM_UP = 200, 20


class Searches(Finding):
    """One at a time, with no cache and nothing else running."""

    shards: int
    usual: Latency
    exact: Latency


class Resharded(Finding):
    rows: int
    before: Trial
    during: Trial
    reshard_seconds: list[float]
    searches: list[Searches]

    @property
    def slowdown(self) -> float | None:
        """Of the reads' p99."""
        before, during = self.before.reads, self.during.reads
        return during.ms("p99") / before.ms("p99") if before and during else None


def run_reshard(rows: int, shards: int, pace: Pace, announce: Announce) -> Resharded:
    with open_testbed(Spec(memories=rows, writes=_WRITES), None, announce) as testbed:
        (team,), searches = testbed.teams(), []
        for count in (shards, 1):
            announce(f"Timing searches, with shards = {count}")
            team.reshard(count)
            team.optimize()
            timed = partial(_search_time, team, testbed.query_vectors[:_QUERIES])
            searches.append(Searches(shards=count, usual=timed(0.95), exact=timed(1)))
        before, seconds = testbed.trial(pace), list[float]()
        during = testbed.trial(pace, meanwhile=_resharding(team, shards, seconds))
    return Resharded(
        rows=rows, before=before, during=during, reshard_seconds=seconds, searches=searches[::-1]
    )


def tables(result: Resharded) -> Iterator[Table]:
    trials, seconds = (result.before, result.during), result.reshard_seconds
    title = f"Reads of {result.rows:,} rows, with {_WRITES:.0%} of calls writing"
    reads = curve(title, "", ("before", "during"), trials)
    pace = f"Reshards: {len(seconds)}, of {sum(seconds) / len(seconds):.1f} s each."
    yield reads._replace(notes=[*reads.notes, pace])
    writes = [
        (name, show_ms(trial.writes.ms("p50")), show_ms(trial.writes.ms("p99")))
        for name, trial in zip(("before", "during"), trials, strict=True)
        if trial.writes
    ]
    yield Table("Writes, in ms", ("", "p50", "p99"), writes)
    searches = [
        (str(each.shards), *map(show_ms, (*vars(each.usual).values(), *vars(each.exact).values())))
        for each in result.searches
    ]
    headers = ("shards", "p50", "p99", "exact p50", "exact p99")
    yield Table("One search at a time, in ms", headers, searches)


def headline(result: Resharded) -> str:
    if result.slowdown is None:
        return "No read was answered."
    return (
        f"During a reshard the reads' p99 is {result.slowdown:.1f}x the usual, for a target of at "
        f"most {_MOST_SLOWDOWN}x. Failed calls: {result.during.failures:,}."
    )


def _search_time(team: recalld.Team, vectors: Vectors, target: float) -> Latency:
    recall = partial(team.recall, recall_target=target, cache=False)
    seconds = [seconds_taken(partial(recall, vector=v)) for v in (*vectors[:_WARM_UP], *vectors)]
    return Latency.of(seconds[-len(vectors) :])


@contextmanager
def _resharding(team: recalld.Team, shards: int, seconds: list[float]) -> Iterator[None]:
    """Back and forth, so that every call of the block meets one. Notes how long each took."""
    ended = threading.Event()

    def back_and_forth() -> None:
        for count in cycle((shards, 1)):
            seconds.append(seconds_taken(partial(team.reshard, count)))
            if ended.is_set():
                return

    with ThreadPoolExecutor(1) as thread:
        work = thread.submit(back_and_forth)
        try:
            yield
        finally:
            ended.set()
    work.result()
