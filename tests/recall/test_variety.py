from collections import Counter

import numpy as np
import pytest

from recalld import Diversity
from tests.data import QUERY, at_cosines, ids, numbered, table


def add(team, prefix, cosines, **columns):
    team.load(table(at_cosines(cosines, seed=team.count()), prefix, **columns))


def tally(team, field, k, **rules):
    hits = team.recall(vector=QUERY, k=k, diversity=Diversity(**{"mmr": 1.0} | rules))
    return Counter(getattr(hit, field) for hit in hits)


def test_mmr_trades_copies_of_the_best_hit_for_different_ones(team):
    team.load(table(np.tile(at_cosines([0.7], seed=9), (5, 1)), text="copy"))
    add(team, "other", [0.65] * 5, text="other")
    assert [hit.text for hit in team.recall(vector=QUERY, k=4)] == ["copy"] * 4
    assert tally(team, "text", 4, mmr=1.0) == {"copy": 4}
    assert tally(team, "text", 4, mmr=0.7) == {"copy": 1, "other": 3}


def test_diverse_hits_keep_their_scores_and_come_best_first(team):
    add(team, "m", np.linspace(0.9, 0.3, 8), outcome=["success"] * 7 + ["failure"])
    hits = team.recall(vector=QUERY, diversity=True)
    assert ids(hits) == numbered("m", 8)
    assert [hit.score for hit in hits] == pytest.approx(np.linspace(0.9, 0.3, 8), abs=0.02)


def test_the_session_cap_looks_past_sessions_that_fill_the_pool_many_times_over(team):
    for number, session in enumerate(numbered("s", 4)):
        add(team, f"{session}-", [0.9 - number / 10] * 200, session=session)
    assert tally(team, "session", 6, per_session=2) == {"s0": 2, "s1": 2, "s2": 2}


def test_the_session_cap_holds_even_if_it_leaves_fewer_than_k(team):
    add(team, "m", [0.9] * 100, session="s0")
    assert tally(team, "session", 10, per_session=3) == {"s0": 3}


def test_memories_with_no_session_are_not_capped(team):
    add(team, "m", [0.9] * 20)
    assert tally(team, "session", 10, per_session=1) == {"": 10}


@pytest.mark.parametrize(
    ("k", "minority", "failures"),
    [(8, 0.25, 2), (10, 0.25, 3), (10, 0.5, 5), (10, 0, 0), (1, 0.25, 0)],
)
def test_a_minority_far_outside_the_first_pool_gets_its_share(team, k, minority, failures):
    add(team, "good", np.linspace(0.9, 0.8, 1000), outcome="success")
    add(team, "unlabelled", [0.7] * 100)
    add(team, "bad", [0.6] * 10, outcome="failure")
    expected = Counter(success=k - failures, failure=failures)
    assert tally(team, "outcome", k, minority=minority) == expected


def test_only_the_relevant_of_a_minority_take_places(team):
    add(team, "good", [0.9] * 50, outcome="success")
    add(team, "bad", [0.6, 0.1, 0.1, -0.5], outcome="failure")
    assert tally(team, "outcome", 10) == {"success": 9, "failure": 1}


def test_the_minority_is_sought_only_within_the_scope_and_the_filter(team):
    add(team, "good", [0.9] * 50, outcome="success")
    add(team, "private", [0.8] * 5, outcome="failure", user="kim")
    add(team, "filtered", [0.8] * 5, outcome="failure", agent="ci")
    hits = team.recall(vector=QUERY, where={"agent": None}, diversity=True)
    assert [hit.outcome for hit in hits] == ["success"] * 10


def test_the_minority_gets_its_share_when_it_has_only_the_session_of_the_best_hit(team):
    add(team, "good", np.linspace(0.9, 0.8, 6), outcome="success", session=numbered("s", 6))
    add(team, "bad", [0.7], outcome="failure", session="s0")
    assert tally(team, "outcome", 4, per_session=1) == {"success": 3, "failure": 1}


def test_diversity_among_no_matches_gives_no_hits(team):
    add(team, "m", [0.9], user="kim")
    assert team.recall(vector=QUERY, diversity=True) == []
