"""The requests of one trial: when each is due, what it asks, and its bytes on the wire."""

import json
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recalld.v1 import recalld_pb2 as pb
from recalld_bench.corpus import Vectors
from recalld_bench.load.pool import coined_word, normalized, zipf_shares
from recalld_bench.load.population import (
    DAY_SECONDS,
    NONE,
    Integers,
    Memories,
    Population,
    agent_name,
    draw_users,
    metadata_of,
    require_memory,
    user_name,
)

WRITTEN = "written"  # The outcome of each memory that traffic writes, by which it is forgotten.

# The length of the noise that makes a query new. Its cosine to the pool's query stays above 0.99.
_JITTER = 0.1
_JITTERS = 997  # A prime, so that no stride through the queries meets the same few.


@dataclass(frozen=True)
class Pace:
    """Requests a second, and seconds."""

    rate: float
    duration: float
    warm_up: float
    timeout: float
    streams: int


class Question(NamedTuple):
    team: int
    user: int
    label: int
    text: str
    vector: Vectors
    now: int


class Questions:
    """Numbered questions, no two alike. The first `repeat_pool` are those that come again."""

    def __init__(self, population: Population) -> None:
        self._population, rng = population, np.random.default_rng(2)
        shape = (_JITTERS, population.pool.vectors.shape[1])
        self._jitters = _JITTER * normalized(rng.standard_normal(shape, dtype=np.float32))
        self._repeated_scopes = self._draw_scopes(rng, population.spec.repeat_pool)
        self._unasked = population.spec.repeat_pool

    def draw(self, rng: np.random.Generator, count: int) -> Integers:
        """Rows of (number, team, user, label)."""
        spec = self._population.spec
        numbers, scopes = self._unasked + np.arange(count), self._draw_scopes(rng, count)
        self._unasked += count
        again = np.flatnonzero(rng.random(count) < spec.repeats)
        popularity = zipf_shares(spec.repeat_pool, spec.repeat_skew)
        numbers[again] = rng.choice(spec.repeat_pool, len(again), p=popularity)
        scopes[again] = self._repeated_scopes[numbers[again]]
        return np.column_stack([numbers, scopes])

    def spell_out(self, drawn: Integers, now: int) -> Question:
        """A pool has few queries. Each later lap alters them, or a cache would know them all."""
        pool, (number, team, user, label) = self._population.pool, drawn.tolist()
        lap, row = divmod(number, len(pool.query_texts))
        text = pool.query_texts[row]
        vector = pool.query_vectors[row]
        if lap:
            cycles, jitter = divmod(lap, _JITTERS)
            text = f"{text} {coined_word(lap)}"
            vector = vector + self._jitters[jitter] / np.float32(1 + cycles)
        return Question(team, user, label, text, vector, now)

    def _draw_scopes(self, rng: np.random.Generator, count: int) -> Integers:
        spec = self._population.spec
        teams = rng.choice(spec.teams, count, p=self._population.shares)
        is_filtered = rng.random(count) < spec.filtered
        labels = np.where(is_filtered, rng.integers(spec.labels, size=count), NONE)
        return np.column_stack([teams, draw_users(spec, rng, count), labels])


class Traffic:
    """Poisson arrivals. The measured part starts at time 0, and the warm-up comes before it."""

    def __init__(
        self,
        population: Population,
        questions: Questions,
        stores: Sequence[str],
        pace: Pace,
        recall_target: float,
        seed: int,
    ) -> None:
        self.population, self.pace, self.recall_target = population, pace, recall_target
        self._spec, self._questions, self._stores = population.spec, questions, stores
        rng = np.random.default_rng([3, seed])
        warming, measured = (
            round(pace.rate * pace.warm_up),
            max(1, round(pace.rate * pace.duration)),
        )
        request_bytes = (1 + self._spec.writes) * population.pool.vectors[0].nbytes + 500
        require_memory(
            (warming + measured) * request_bytes, "the requests", "Lower the rate or the duration."
        )
        times = [rng.uniform(-pace.warm_up, 0, warming), rng.uniform(0, pace.duration, measured)]
        self.due = np.sort(np.concatenate(times))
        self.is_write = rng.random(len(self.due)) < self._spec.writes
        self._asked = questions.draw(rng, len(self.due))
        self._now = population.present + (self.due + pace.warm_up).astype(np.int64)
        self.written = self._draw_writes(rng, seed)

    def question(self, request: int) -> Question:
        return self._questions.spell_out(self._asked[request], int(self._now[request]))

    def calls(self) -> Iterator[bytes]:
        """Each request, as the Exchange stream carries it."""
        writes = map(self._remember, range(len(self.written)))
        for request, is_write in enumerate(self.is_write.tolist()):
            message = next(writes) if is_write else self.recall(self.question(request))
            yield pb.Call(
                method="Remember" if is_write else "Recall",
                request=message.SerializeToString(),
                timeout=self.pace.timeout,
            ).SerializeToString()

    def recall(self, question: Question) -> pb.RecallRequest:
        spec = self._spec
        where = {"metadata.team": question.team} if spec.one_store else {}
        if question.label != NONE:
            where["metadata.label"] = question.label
        request = pb.RecallRequest(
            team=self._stores[question.team],
            text="" if spec.send == "vector" else question.text,
            vector=question.vector.tobytes(),
            k=spec.k,
            scope=pb.Scope(user=user_name(question.user), where=json.dumps(where) if where else ""),
            decay=pb.Decay(floor=spec.decay_floor),
            recall_target=self.recall_target,
            no_cache=not spec.cache,
        )
        request.decay.half_life.seconds = round(spec.half_life_days * DAY_SECONDS)
        request.now.seconds = question.now
        return request

    def _remember(self, row: int) -> pb.RememberRequest:
        rows, team = self.written, int(self.written.teams[row])
        memory = pb.Memory(
            id=rows.ids[row],
            text=rows.texts[row],
            vector=rows.vectors[row].tobytes(),
            user=user_name(rows.users[row]),
            agent=agent_name(rows.agents[row]),
            outcome=WRITTEN,
            metadata=metadata_of(team, rows.labels[row]),
        )
        memory.observed_at.seconds = rows.observed_at[row]
        return pb.RememberRequest(
            team=self._stores[team], memory=memory, request_id=uuid.uuid4().hex
        )

    def _draw_writes(self, rng: np.random.Generator, seed: int) -> Memories:
        """Each is new: a stored text with words of its own, and a vector between two stored."""
        pool, count = self.population.pool, int(self.is_write.sum())
        first, second = rng.integers(len(pool.texts), size=(2, count))
        weights = rng.uniform(0.5, 0.9, (count, 1)).astype(np.float32)
        return Memories.with_drawn_fields(
            self._spec,
            rng,
            [f"{seed}-{row}" for row in range(count)],
            [
                f"{pool.texts[at]} {coined_word(seed)} {coined_word(n)}"
                for n, at in enumerate(first)
            ],
            normalized(pool.vectors[first] + weights * pool.vectors[second]),
            rng.choice(self._spec.teams, count, p=self.population.shares),
            self._now[self.is_write],
        )
