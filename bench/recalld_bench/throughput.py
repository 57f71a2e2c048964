"""Recalls and writes a second, over the network."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count, cycle, islice

import numpy as np

from recalld_bench.contender import Job, Writing
from recalld_bench.corpus import Vectors
from recalld_bench.crowd import Batches, Turn, gather
from recalld_bench.measure import share_found
from recalld_bench.workload import (
    LABEL_COUNT,
    RECALL_TRAFFIC,
    NewRow,
    Query,
    Rows,
    Traffic,
    Workload,
)

_WARM_UP_SHARE = 0.2  # Of the measured time, and before it.
_RECALL_TURNS = 4
_PARENT_ROWS = 1000  # A new row's vector is a random blend of two of them.


@dataclass(frozen=True)
class Rate:
    per_second: float
    recall: float | None  # Writes have none.
    setting: str


@dataclass(frozen=True)
class Queries:
    """One client's share of the queries, round and round."""

    by_number: dict[int, Query]
    batch: int

    def batches(self) -> Batches:
        share = cycle(self.by_number)
        while True:
            numbers = list(islice(share, self.batch))
            yield numbers, [self.by_number[number] for number in numbers]


@dataclass(frozen=True)
class NewRows:
    """Rows that repeat no id, text or vector, since a store may save work on a repeat."""

    texts: list[str]
    vectors: Vectors
    observed_at: float
    first_id: int
    id_step: int

    def batches(self) -> Batches:
        chance = random.Random(self.first_id)
        for id_ in count(self.first_id, self.id_step):
            main, other = chance.sample(range(len(self.texts)), 2)
            vector = self.vectors[main] + chance.uniform(0.5, 1) * self.vectors[other]
            vector /= np.linalg.norm(vector)
            text = f"{self.texts[main]} ({id_})"
            yield [id_], [NewRow(id_, text, vector, id_ % LABEL_COUNT, self.observed_at)]


def recall_rates(
    jobs: Mapping[str, Sequence[Job]], traffic: Traffic, workload: Workload, seconds: float
) -> dict[str, Rate]:
    """The rate of each contender's best job. Each job gets `seconds`, in shuffled turns."""
    entrants = {(name, job.name): job for name, own in jobs.items() for job in own}
    queries = workload.measured
    numbered, clients = list(enumerate(queries.queries)), traffic.clients
    feeds = [Queries(dict(numbered[client::clients]), traffic.batch) for client in range(clients)]
    turns: dict[tuple[str, str], list[Turn]] = {key: [] for key in entrants}
    shuffler = random.Random(0)
    with gather(entrants, feeds) as crowd:
        for key in entrants:
            crowd.run(key, seconds * _WARM_UP_SHARE)
        for _ in range(_RECALL_TURNS):
            for key in shuffler.sample(list(entrants), len(entrants)):
                turns[key].append(crowd.run(key, seconds / _RECALL_TURNS))

    def rate(name: str, job: Job) -> Rate:
        own, exact = turns[name, job.name], queries.exact[RECALL_TRAFFIC[traffic]]
        answers = {number: answer for turn in own for number, answer in turn.answers.items()}
        recall = share_found(((answers[n], exact[n]) for n in answers), workload.rows)
        return Rate(sum(t.items for t in own) / sum(t.seconds for t in own), recall, job.name)

    return {
        name: max((rate(name, job) for job in own), key=lambda each: each.per_second)
        for name, own in jobs.items()
    }


def write_rates(writers: Mapping[str, Writing], rows: Rows, seconds: float) -> dict[str, Rate]:
    """Each store is written to in one stretch, so that it pays for its own background work."""
    parents = rows.texts[:_PARENT_ROWS], rows.vectors[:_PARENT_ROWS]
    clients, newest = Traffic.WRITES.clients, float(rows.observed_at.max())
    feeds = [NewRows(*parents, newest, len(rows) + client, clients) for client in range(clients)]
    rates = {}
    with gather({name: writing.job for name, writing in writers.items()}, feeds) as crowd:
        for name, writing in writers.items():
            writing.prepare()
            warm_up, turn = crowd.run(name, seconds * _WARM_UP_SHARE), crowd.run(name, seconds)
            expected, stored = len(rows) + warm_up.items + turn.items, writing.settle_and_count()
            if stored != expected:
                raise AssertionError(f"{name} acknowledged {expected} rows but holds {stored}")
            rates[name] = Rate(turn.items / turn.seconds, None, writing.job.name)
    return rates
