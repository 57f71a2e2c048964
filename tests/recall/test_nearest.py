"""Scope, filter, expiry and decay act inside the scan, so no right answer is crowded out."""

import time
from datetime import timedelta, timezone
from itertools import product

import numpy as np
import pytest

from recalld import Decay
from tests.data import DAY, QUERY, START, at_cosines, ids, numbered, scattered, table

CROWD = 50_000
STEEP = Decay(half_life=DAY, floor=0.0)


@pytest.fixture(scope="module")
def crowded(shared_db):
    """A merged team, in which Ada's year-old memories crowd the query and all else is far away."""
    team, old = shared_db.team("crowded"), START - 365 * DAY
    team.load(table(at_cosines([-0.9] * 5, seed=1), "kim", user="kim"))
    team.load(table(at_cosines([-0.99] * 10, seed=2), "far", user="ada", agent="ci"))
    team.load(table(at_cosines([0.2], seed=3), "fresh", user="ada"))
    team.load(table(at_cosines([0.1], seed=4), "pinned", user="ada", pinned=True, observed_at=old))
    cosines = np.random.default_rng(0).uniform(0.5, 0.99, CROWD)
    numbers = [f'{{"n":{n}}}' for n in range(CROWD)]
    team.load(table(at_cosines(cosines), user="ada", metadata=numbers, observed_at=old))
    assert team.optimize().segments == 1
    return team


def test_a_user_with_five_far_memories_gets_all_five(crowded):
    assert sorted(ids(crowded.recall(vector=QUERY, k=5, user="kim"))) == numbered("kim", 5)


def test_a_filter_whose_matches_all_lie_farthest_from_the_query_finds_them_all(crowded):
    hits = crowded.recall(vector=QUERY, user="ada", where={"agent": "ci"})
    assert sorted(ids(hits)) == numbered("far", 10)
    assert {hit.score for hit in hits} == {0.0}


@pytest.mark.parametrize("matches", [0, 1, 5, 50, 500, 2000, 5000, CROWD])
def test_a_filter_of_any_selectivity_gives_as_many_hits_as_there_can_be(crowded, matches):
    where = {"metadata.n": {"$lt": matches}}
    for query, k in product([QUERY, -QUERY, *scattered(3)], [10, 1000]):
        hits = crowded.recall(vector=query, k=k, user="ada", where=where)
        assert len(set(ids(hits))) == len(hits) == min(k, matches)
        assert all(hit.metadata["n"] < matches for hit in hits)


@pytest.mark.parametrize("target", [0.95, 1])
def test_a_fresh_or_pinned_memory_far_from_the_query_beats_a_stale_crowd(crowded, target):
    hits = crowded.recall(vector=QUERY, k=2, user="ada", decay=STEEP, recall_target=target)
    assert ids(hits) == ["fresh0", "pinned0"]


def test_scores_from_codes_are_within_two_hundredths_of_the_exact_ones(crowded):
    for query in at_cosines(np.linspace(0, 0.9, 20), seed=5):
        hits = crowded.recall(vector=query, user="ada", decay=False, with_vectors=True)
        exact = [hit.vector @ query for hit in hits]
        assert [hit.score for hit in hits] == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize("fate", ["forgotten", "expired", "superseded"])
def test_the_hundred_nearest_being_gone_leaves_ten_live_hits_before_any_merge(store, fate):
    team = store.team
    team.load(table(at_cosines([0.95] * 100), "near", agent="ci", ttl=DAY))
    team.load(table(at_cosines(np.linspace(0.5, 0.0, 5000), seed=1), "far"))
    team.optimize()
    if fate == "forgotten":
        team.forget(where={"agent": "ci"})
    elif fate == "expired":
        store.clock.now += DAY
    else:
        team.load(table(at_cosines([-0.5] * 100), "near"))
    assert team.stats().vectors >= 5100
    assert [id[:3] for id in ids(team.recall(vector=QUERY))] == ["far"] * 10


def test_a_thousand_copies_of_one_vector_come_newest_first(store):
    (vector,) = scattered(1)
    store.team.load(table(np.tile(vector, (1000, 1))))
    store.team.remember(vector=vector, observed_at=START - DAY)
    for team in store.at_each_stage():
        assert ids(team.recall(vector=vector, k=3, decay=False)) == ["m999", "m998", "m997"]


def test_memories_that_have_decayed_to_nothing_are_still_ordered_by_cosine(team):
    ages = [START - years * 365 * DAY for years in (30, 20, 10)]
    team.load(table(at_cosines([0.9, 0.1, 0.5]), observed_at=ages))
    assert ids(team.recall(vector=QUERY, decay=STEEP)) == ["m0", "m2", "m1"]


def test_a_memory_expires_on_the_clock_at_its_ttl_whatever_now_a_request_gives(store):
    store.team.remember(vector=QUERY, id="m0", ttl=DAY, observed_at=START - 9 * DAY)
    store.clock.now = START + DAY - timedelta(microseconds=1)
    assert ids(store.team.recall(vector=QUERY, now=START + 9 * DAY)) == ["m0"]
    store.clock.now = START + DAY
    assert store.team.recall(vector=QUERY, now=START) == []


@pytest.fixture
def in_a_third_zone():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "NPT-5:45")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.usefixtures("in_a_third_zone")
def test_one_instant_in_two_offsets_filters_and_decays_alike(team):
    east, west = ((START - DAY).astimezone(timezone(timedelta(hours=h))) for h in (9, -8))
    for moment in (east, west):
        team.remember(vector=QUERY, observed_at=moment)
    for moment in (east, west.isoformat()):
        hits = team.recall(vector=QUERY, where={"observed_at": moment}, decay=STEEP)
        assert [hit.score for hit in hits] == pytest.approx([0.5, 0.5], abs=0.02)


def test_a_long_text_is_found_by_its_end_and_counts_once(store):
    filler = " ".join(f"Build {n} finished and its tests passed." for n in range(100))
    text = f"{filler} The cat sleeps on the sofa all day, purring, and wakes only to be fed fish."
    store.team.remember(text, id="long")
    store.team.remember(filler, id="without the end")
    assert store.team.stats().vectors > 4
    for team in store.at_each_stage():
        found, other = team.recall("where does the cat sleep?")
        assert found.text == text
        assert found.score > other.score + 0.1
        assert (
            team.count() == len(list(team.list())) == len(team.recall("did the build pass?")) == 2
        )


def test_a_memory_of_many_near_vectors_takes_one_place_and_scores_as_its_best(team):
    team.remember(vector=at_cosines(np.linspace(0.8, 0.95, 500)), id="long")
    team.load(table(at_cosines([0.5, 0.4, 0.3])))
    hits = team.recall(vector=QUERY, k=3)
    assert ids(hits) == ["long", "m0", "m1"]
    assert hits[0].score == pytest.approx(0.95, abs=0.02)


def test_odd_queries_find_the_text_that_holds_them(team):
    texts = {
        "don't": "Don't deploy, I said don't",
        r"C:\tmp\x": r"Logs go to C:\tmp\x",
        "(a": "The parser stops at (a",
        "550e8400-e29b-41d4-a716-446655440000": "Job 550e8400-e29b-41d4-a716-446655440000 failed",
        "北京": "我住在北京",
    }
    team.load({"text": list(texts.values())})
    assert {query: team.recall(query)[0].text for query in texts} == texts
    assert len(team.recall("the")) == len(texts)
