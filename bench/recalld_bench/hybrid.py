"""What the default text recall costs on top of embedding its query, and what caches save."""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa

import recalld
from recalld.embedding import Embedder
from recalld_bench.contender import Answer, Search, Setting, seconds_taken
from recalld_bench.contenders.recalld_engine import TEAM, arrow_table, load_and_index
from recalld_bench.measure import Entrant, Latency, heap_frozen, latencies
from recalld_bench.results import HybridResult
from recalld_bench.workload import K, Kind, Query, Rows, Workload

_TURNS_IN_A_SESSION = 20  # On average.
_AGENTS = ("user", "assistant", "planner", "reviewer")
_REPEATED = 50  # Queries.
_ROUNDS, _WARM_UP_ROUNDS = 20, 2  # Candidates are kept from a query's second time.
_RECALLS_FOR_A_WRITE = 9


def run_hybrid(
    workload: Workload, db: recalld.Client, embedder: Embedder, announce: Callable[[str], None]
) -> HybridResult:
    announce(f"Loading {len(workload.rows):,} rows")
    team = db.team(TEAM)
    load_and_index(team, _as_conversations(workload.rows))

    def recall(query: Query, **options: Any) -> Answer:
        hits = team.recall(query.text, k=K, now=query.now, cache=False, **options)
        return Answer([hit.id for hit in hits], [hit.text for hit in hits])

    def embed(query: Query) -> Answer:
        embedder.embed([query.text])
        return Answer([])

    def embed_and_recall(query: Query) -> Answer:
        """Each empties the processor's caches of the other, so this is more than their sum."""
        embed(query)
        return recall(query, vector=query.vector)

    searches: dict[str, Search] = {
        "hybrid": lambda query: recall(query, vector=query.vector),
        "keyword": lambda query: recall(query, mode="keyword"),
        "embedding": embed,
        "together": embed_and_recall,
    }
    announce("Measuring")
    with heap_frozen():
        timed = latencies(
            {
                name: Entrant(Setting(name, search), Kind.DECAYED, workload)
                for name, search in searches.items()
            }
        )
        cached, uncached = _repeats_under_writes(workload, team)
    return HybridResult(len(workload.rows), **timed, repeated=cached, repeated_uncached=uncached)


def _repeats_under_writes(workload: Workload, team: recalld.Team) -> tuple[Latency, Latency]:
    """With and without caches. The store embeds the texts, and one call in ten is a write."""
    rows, random, calls = workload.rows, np.random.default_rng(0), count()
    seconds: dict[bool, list[float]] = {True: [], False: []}
    for turn in range(-_WARM_UP_ROUNDS, _ROUNDS):
        for cache, times in seconds.items():
            for query in workload.measured.queries[:_REPEATED]:
                if (call := next(calls)) % _RECALLS_FOR_A_WRITE == 0:
                    one, other = random.integers(len(rows), size=2)
                    vector = rows.vectors[one] + rows.vectors[other] / 2
                    team.remember(f"{rows.texts[one]} {call}", vector=vector)
                recall = partial(team.recall, query.text, k=K, now=query.now, cache=cache)
                taken = seconds_taken(recall)
                if turn >= 0:
                    times.append(taken)
    return Latency.of(seconds[True]), Latency.of(seconds[False])


def _as_conversations(rows: Rows) -> pa.Table:
    """Without sessions and agents, recall would have no neighbours or authors to look up."""
    random = np.random.default_rng(0)
    sessions = np.cumsum(random.random(len(rows)) < 1 / _TURNS_IN_A_SESSION)
    table = arrow_table(rows).append_column("session", pa.array(sessions).cast(pa.string()))
    return table.append_column("agent", pa.array(random.choice(_AGENTS, len(rows))))
