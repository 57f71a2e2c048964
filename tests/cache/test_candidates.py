"""A recall from cached candidates gives what an uncached one does."""

import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recalld import Decay, Verify
from recalld.model.clock import Deadline
from recalld.recall import recent
from tests.data import DAY, QUERY, START, at_cosines, ids, scattered, table
from tests.harness import Store, node_of

VECTORS = scattered(200)
WORDS = ["deploy", "cache", "ERR_42", "staging", "lunch"]
SEARCHES = [
    {"k": 3},
    {"k": 3, "user": "ada"},
    {"k": 2, "user": "bob", "where": {"metadata.n": {"$gte": 1}}},
    {"k": 3, "decay": Decay(DAY, 0.0)},
    {"k": 3, "all_users": True, "min_relevance": 0.1},
    {"k": 2, "diversity": True},
    {"k": 3, "text": "deploy staging", "user": "ada"},
]
names = st.integers(0, 119)
steps = st.one_of(
    st.tuples(st.just("write"), names, st.integers(0, 199), st.integers(0, 9)),
    st.tuples(
        st.just("take_best"), st.sampled_from(["forget", "retract", "verify"]), st.integers(1, 12)
    ),
    st.tuples(st.just("wait"), st.sampled_from([-3, -0.01, 0.001, 0.5, 3])),
    st.tuples(st.just("optimize")),
)


def candidate_hits(team):
    return next(cache.hits for cache in team.stats().caches if cache.name == "l1_candidates")


def take(store, step, *values):
    team = store.team
    if step == "write":
        name, vector, mix = values
        team.remember(
            WORDS[mix % 5],
            vector=VECTORS[vector] + QUERY * (mix % 3) / 4,
            id=f"m{name}",
            user=["", "ada", "bob"][name % 3],
            metadata={"n": mix % 2},
            ttl=DAY if mix == 7 else None,
            verify=Verify("look", DAY) if mix > 7 else None,
        )
    elif step == "take_best":
        for hit in team.recall(vector=QUERY, k=values[1], cache=False):
            getattr(team, values[0])(hit.id)
    elif step == "wait":
        store.clock.now += values[0] * DAY
    else:
        team.optimize()


@given(st.lists(steps, min_size=6, max_size=14))
def test_cached_answers_are_the_uncached_ones_whatever_happens_in_between(steps):
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(recent, "_CHANGES", 3):
        store = Store(Path(folder))
        with store.db:
            ages = [START - number % 7 * DAY for number in range(120)]
            lives = [DAY if number % 4 == 0 else None for number in range(120)]
            store.team.load(table(VECTORS[:120], text=WORDS * 24, observed_at=ages, ttl=lives))
            for step in [("wait", 0)] * 3 + steps:
                take(store, *step)
                for options in SEARCHES:
                    cached, plain = (
                        store.team.recall(vector=QUERY, recall_target=1, cache=cache, **options)
                        for cache in (True, False)
                    )
                    assert cached == plain
            assert candidate_hits(store.team) >= len(SEARCHES) - 1


@pytest.fixture
def warm(store):
    """A team of sealed lists, and a query that is answered from the cache."""
    store.team.load(table(scattered(6000)))
    store.team.optimize()
    for _ in range(3):
        store.team.recall(vector=QUERY)
    assert candidate_hits(store.team) == 1
    return store.team


def test_the_cache_stays_useful_under_steady_writes_and_shows_each_at_once(warm):
    for number, vector in enumerate(at_cosines(np.linspace(0.8, 0.99, 150))):
        warm.remember(vector=vector, id=f"new{number}")
        assert f"new{number}" in ids(warm.recall(vector=QUERY))
    assert candidate_hits(warm) == 151


def test_a_forgotten_memory_is_gone_from_warm_caches_after_a_merge_and_a_restart(store, warm):
    gone = ids(warm.recall(vector=QUERY, k=30, recall_target=1))
    warm.forget(where={"id": {"$in": gone}})
    for team in store.at_each_stage():
        for _ in range(3):
            hits = ids(team.recall(vector=QUERY))
            assert len(hits) == 10
            assert not {*hits} & {*gone}


def test_cached_candidates_never_cross_users(warm):
    warm.remember(vector=QUERY, id="private", user="ada")
    for _ in range(3):
        assert warm.recall(vector=QUERY, user="ada")[0].id == "private"
        assert "private" not in ids(
            warm.recall(vector=QUERY, user="bob") + warm.recall(vector=QUERY)
        )


def test_an_earlier_now_is_not_answered_from_candidates_that_time_had_weighed_down(store):
    store.team.load(table(at_cosines(np.linspace(0.3, 0.5, 50))))
    store.team.remember(vector=QUERY, id="old", observed_at=START - 10 * DAY)
    options = {"vector": QUERY, "k": 1, "decay": Decay(DAY, 0.0)}
    for _ in range(3):
        assert ids(store.team.recall(**options)) != ["old"]
    assert ids(store.team.recall(now=START - 10 * DAY, **options)) == ["old"]


def test_candidates_from_before_an_audit_raised_the_caution_are_not_used(store):
    store.team.load(table(VECTORS))
    for _ in range(3):
        store.team.recall(vector=QUERY)
    team = node_of(store).team("platform")
    team.commit(lambda draft: setattr(draft.state, "caution", 1), "", Deadline())
    store.team.recall(vector=QUERY)
    assert candidate_hits(store.team) == 1
