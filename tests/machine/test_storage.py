"""Any sequence of calls leaves the engine and its plain twin with the same answers."""

from datetime import timedelta
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, precondition, rule

from recalld import Decay
from tests.data import DAY, START, scattered, table_of_rows
from tests.machine.lockstep import Lockstep
from tests.plain.keywords import check_keyword_recall
from tests.plain.recall import ranking
from tests.plain.sessions import PlainStore

# Few values of each, so that ids, keys and vectors collide often.
VECTORS = scattered(24, dimension=20)
IDS = st.sampled_from(["a", "b", "c", "d"])
USERS = st.sampled_from(["", "ada", "kim"])
TASKS = st.sampled_from(["", "t7", "t8"])
KEYS = st.sampled_from(["plan", "city"])
POINTS = st.integers(0, len(VECTORS) - 1).map(lambda pick: VECTORS[pick])
TIMES = st.sampled_from([-400, -30, -1, 0, 9]).map(lambda days: START + days * DAY)

FIELDS = {
    "user": USERS,
    "task": TASKS,
    "text": st.sampled_from(["Staging runs Postgres 16", "数据库", "run staging, run"]),
    "kind": st.sampled_from(["fact", "preference", "constraint", "event", "summary"]),
    "source": st.sampled_from(["verified", "observed", "inferred", "synthetic"]),
    "confidence": st.sampled_from([0.0, 0.37, 1.0]),
    "pinned": st.booleans(),
    "observed_at": TIMES,
    "ttl": st.sampled_from([DAY, 30 * DAY]),
    "metadata": st.fixed_dictionaries({"n": st.integers(0, 3)}),
}
FILTERS = st.sampled_from(
    [
        {"metadata.n": {"$gte": 2}},
        {"metadata.n": {"$ne": 1}},
        {"key": "plan"},
        {"$or": [{"kind": "event"}, {"version": {"$gt": 1}}]},
        {"observed_at": {"$lt": START}},
    ]
)
REACHES = st.one_of(st.fixed_dictionaries({"user": USERS}), st.just({"all_users": True}))
DECAYS = st.sampled_from([True, False, Decay(7 * DAY, 0.0), Decay(30 * DAY), Decay(floor=0.5)])


def writes(**required):
    vectors = st.lists(POINTS, min_size=1, max_size=3)
    return st.fixed_dictionaries({"vector": vectors, **required}, optional=FIELDS)


@st.composite
def scopes(draw, **required):
    optional = {
        name: s for name, s in {"task": TASKS, "where": FILTERS}.items() if name not in required
    }
    return draw(REACHES) | draw(st.fixed_dictionaries(required, optional=optional))


class Probe(NamedTuple):
    """What is read after each step."""

    scope: dict
    query: np.ndarray
    k: int
    decay: Decay | bool
    words: str


NAMED_WRITES = writes(id=IDS) | writes(id=IDS, key=KEYS)
WORDS = st.sampled_from(["staging", "running Postgres", "the 数据 run"])
PROBES = st.builds(Probe, scopes(), POINTS, st.sampled_from([10, 1, 3, 200]), DECAYS, WORDS)


class Storage(Lockstep):
    @initialize(size=st.sampled_from([40, 70, 3]), merged=st.booleans(), probe=PROBES)
    def begin(self, size, merged, probe):
        self.probe = probe
        self.load_many(first=0, size=size, user="")
        if merged:
            self.merge()

    @rule(fields=writes() | writes(key=KEYS))
    def write_without_an_id(self, fields):
        self.write(**fields)

    @rule(fields=NAMED_WRITES)
    def write_by_id(self, fields):
        self.write(**fields)

    @rule(rows=st.lists(NAMED_WRITES, min_size=1, max_size=5))
    def load(self, rows):
        answer, expected = self.both("load", lambda _: self.twin.load(rows), table_of_rows(rows))
        assert answer == expected

    @rule(first=st.integers(0, 40), size=st.integers(1, 40), user=USERS)
    def load_many(self, first, size, user):
        rows = [
            {"id": f"m{n}", "vector": vector, "user": user, "metadata": {"n": n % 4}}
            | {"observed_at": START - 5 * n * DAY, "ttl": DAY if n % 5 == 0 else None}
            | {"text": "staging " * (n % 3) + "runs " * (n % 4)}
            for n, vector in enumerate(scattered(size, VECTORS.shape[1], seed=first + 1), first)
        ]
        self.load(rows)

    @precondition(lambda self: self.twin.memories)
    @rule(pick=st.integers(0, 99), scope=scopes())
    def forget_by_id(self, pick, scope):
        _, id = list(self.twin.memories)[~pick % len(self.twin.memories)]
        assert self.store.team.forget(id, **scope) == self.twin.forget(id, **scope)

    @rule(scope=scopes(where=FILTERS))
    def forget_by_filter(self, scope):
        assert self.store.team.forget(**scope) == self.twin.forget(**scope)

    @rule(pause=st.sampled_from([DAY - timedelta(microseconds=1), DAY, 29 * DAY]))
    def let_time_pass(self, pause):
        self.store.clock.now += pause

    @rule(shards=st.integers(1, 4), budget=st.sampled_from([0, 1, 3000, 1 << 30]))
    def configure(self, shards, budget):
        self.store.team.configure(shards=shards, memory_budget=budget)

    @rule(pick=st.integers(0, 3), harm=st.sampled_from(["delete", "truncate", "flip a bit"]))
    def harm_a_segment_file(self, pick, harm):
        with self.store.closed():
            for path in self.store.segment_files()[pick::2]:
                content = bytearray(path.read_bytes())
                path.unlink()
                content[len(content) // 2] ^= 1
                if harm != "delete":
                    path.write_bytes(content[:100] if harm == "truncate" else content)

    @precondition(lambda self: len(self.twin.memories) % 3 == 0)  # Or few teams would grow old.
    @rule()
    def drop(self):
        self.store.team.drop()
        self.twin = PlainStore(self.store.clock)

    @rule(probe=PROBES)
    def look_elsewhere(self, probe):
        self.probe = probe

    @invariant()
    def list_and_count_agree(self):
        scope, team = self.probe.scope, self.store.team
        self.assert_same(team.list(page_size=16, **scope), expected := self.twin.list(**scope))
        assert team.count(**scope) == len(expected)

    @invariant()
    def get_agrees(self):
        user = self.probe.scope.get("user", "ada")
        for id in "abcd":
            found, expected = self.store.team.get(id, user=user), self.twin.get(id, user)
            self.assert_same(filter(None, [found]), filter(None, [expected]))
            if found:
                assert np.array_equal(np.atleast_2d(found.vector), expected["vector"])

    @invariant()
    def recall_agrees(self):
        scope, query, k, decay, _ = self.probe
        expected = ranking(self.twin.list(**scope), query, self.store.clock(), decay)
        scores = {(each.memory["user"], each.memory["id"]): each.score for each in expected}
        asked = {"vector": query, "k": k, "decay": decay, **scope}

        exact = self.store.team.recall(**asked, recall_target=1)
        assert [(hit.user, hit.id) for hit in exact] == list(scores)[:k]
        assert [hit.score for hit in exact] == pytest.approx(list(scores.values())[:k], rel=1e-7)

        close = {(hit.user, hit.id): hit.score for hit in self.store.team.recall(**asked)}
        assert len(close) == len(exact)
        assert close == pytest.approx({name: scores[name] for name in close}, abs=0.02)

    @invariant()
    def keyword_recall_agrees(self):
        scope, _, k, decay, words = self.probe
        now = self.store.clock()
        check_keyword_recall(self.store.team, self.twin, words, now, k, decay, **scope)


TestStorage = Storage.TestCase
TestStorage.settings = settings(stateful_step_count=30)
