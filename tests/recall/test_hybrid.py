"""What hybrid recall promises, whatever the weights of its fusion."""

import numpy as np
import pytest

from recalld import Decay
from recalld.model.memory import DECAY_OF_KIND
from tests.data import DAY, QUERY, START, asking, at_cosines, ids, scattered, table, write_texts
from tests.plain.recall import unit

MODES = ["hybrid", "semantic", "keyword"]


def test_each_arm_brings_what_the_other_misses_and_both_together_win(team):
    team.load(table(at_cosines([0.3] * 200), text="filler"))
    texts, cosines = ["walrus", "tusks", "walrus"], [0.8, 0.8, 0.0]
    team.load(table(at_cosines(cosines, seed=1), "hit", text=texts))
    first, *rest = ids(team.recall("walrus", vector=QUERY, k=3))
    assert (first, set(rest)) == ("hit0", {"hit1", "hit2"})


@pytest.mark.parametrize("query", ["walrus", "unheard of", "?", "walrus yesterday"])
def test_there_are_always_min_k_matches_hits_each_with_its_plain_cosine(store, query):
    vectors, numbers = scattered(400), range(400)
    texts = [["walrus", "seal", ""][n % 3] for n in numbers]
    sessions, agents = [f"s{n // 20}" for n in numbers], [f"a{n % 50}" for n in numbers]
    store.team.load(table(vectors, text=texts, session=sessions, agent=agents))
    reads = [(1, None, 1), (10, None, 10), (1000, None, 400), (10, "a7", 8), (10, "nobody", 0)]
    for team in store.at_each_stage():
        for k, agent, count in reads:
            hits = team.recall(query, vector=3 * QUERY, k=k, where=agent and {"agent": agent})
            assert len(set(ids(hits))) == len(hits) == count
            plain = [unit(vectors[int(hit.id[1:])]) @ QUERY for hit in hits]
            assert [hit.cosine for hit in hits] == pytest.approx(plain, abs=0.02)
            assert all(0 <= hit.score <= hit.relevance <= 1 for hit in hits)
            assert (np.diff([hit.score for hit in hits]) <= 0).all()


def test_a_long_text_is_one_hit_with_the_cosine_of_its_best_part(team):
    team.remember("walrus", vector=at_cosines([0.1, 0.7, 0.6]))
    assert [hit.cosine for hit in team.recall("walrus", vector=QUERY)] == pytest.approx([0.7])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("kind", [*DECAY_OF_KIND, "constraint"])
def test_of_two_equally_relevant_memories_the_newer_comes_first(store, mode, kind):
    times = [START - days * DAY for days in (30, 1, 2, 900)]
    copies = np.repeat(at_cosines([0.6]), len(times), axis=0)
    store.team.load(table(copies, text="walrus", kind=kind, observed_at=times))
    for team in store.at_each_stage():
        assert ids(team.recall(**asking("walrus", mode))) == ["m1", "m2", "m0", "m3"]


@pytest.mark.parametrize("mode", MODES)
def test_min_relevance_drops_just_the_hits_below_it_whatever_their_age(team, mode):
    texts = ["walrus tusk", "walrus", "tusk and much else besides", "seal"]
    old = START - 2000 * DAY
    team.load(table(at_cosines([0.9, 0.6, 0.3, 0.1]), text=texts, observed_at=old))
    every = team.recall(**asking("walrus tusk", mode), recall_target=1)
    assert len(every) >= 3
    for count, hit in enumerate(every, 1):
        for least, kept in ((hit.relevance - 0.002, count), (hit.relevance + 0.002, count - 1)):
            hits = team.recall(**asking("walrus tusk", mode), min_relevance=least)
            assert ids(hits) == ids(every)[:kept]


@pytest.mark.parametrize("mode", MODES)
def test_min_relevance_finds_an_old_match_behind_many_fresh_weak_ones(team, mode):
    team.load(table(at_cosines([0.2] * 100), text="tusk"))
    old = START - 2000 * DAY
    team.remember("walrus walrus", vector=at_cosines([0.8])[0], id="old", observed_at=old)
    hits = team.recall(**asking("walrus tusk", mode), min_relevance=0.4, decay=Decay(DAY, 0.0))
    assert ids(hits) == ["old"]


@pytest.mark.parametrize("diversity", [False, True])
@pytest.mark.parametrize("mode", MODES)
def test_an_unrelated_query_can_return_nothing_however_much_context_it_names(team, mode, diversity):
    team.load(table(at_cosines([0.12] * 30), text="quota notes", session="s", agent="ci"))
    query = asking("what did ci say today about walrus tusk notes", mode)
    assert team.recall(**query, diversity=diversity) != []
    assert team.recall(**query, diversity=diversity, min_relevance=0.3) == []


def write_copies(team, **columns):
    """Copies of one memory, which only their columns tell apart. The last wins a tie."""
    count = len(next(iter(columns.values())))
    team.load(table(np.repeat(at_cosines([0.6]), count, axis=0), text="outage", **columns))


def test_a_named_period_changes_the_answer_and_counts_from_now(team):
    days = [(3, 15), (9, 10), (12, 25), (12, 31)]
    write_copies(team, observed_at=[START.replace(2029, month, day) for month, day in days])

    def best(query, **options):
        return team.recall(query, vector=QUERY, k=1, **options)[0].id

    assert best("outage") == "m3"
    assert best("outage in March") == "m0"
    assert best("outage on 2029-09-10") == "m1"
    assert best("outage 7 days ago") == "m2"
    assert best("outage last month", now=START.replace(2029, 10, 20)) == "m1"
    assert best("outage in 1999") == "m3"


def test_a_match_in_the_named_period_is_found_behind_many_that_are_a_little_better(team):
    team.load(table(at_cosines([0.65] * 300), text="outage"))
    march = START.replace(2029, 3, 15)
    team.remember("outage", vector=at_cosines([0.6])[0], id="march", observed_at=march)
    assert ids(team.recall("outage in March", vector=QUERY, k=1)) == ["march"]


@pytest.mark.parametrize(
    ("query", "author"),
    [
        ("which outage?", "ci"),
        ("which outage did the planner see?", "planner"),
        ("the Planner's outage", "planner"),
        ("outage from release bot", "Release-Bot"),
        ("outage from the redacteur", "Rédacteur"),
        ("outage in the release plan", "ci"),
    ],
)
def test_a_named_author_changes_the_answer(team, query, author):
    write_copies(team, agent=["planner", "Release-Bot", "Rédacteur", "ci"])
    assert team.recall(query, vector=QUERY, k=1)[0].agent == author


def test_an_authors_name_is_not_a_word_of_the_text(team):
    write_texts(team, ["outage"], agent="planner")
    assert team.recall("planner", mode="keyword") == []


def test_neither_a_date_nor_an_author_lifts_what_does_not_match(team):
    team.remember("outage", vector=at_cosines([0.7])[0], id="match", observed_at=START - 90 * DAY)
    team.remember("lunch", vector=at_cosines([0.1])[0], id="lunch", agent="planner")
    assert ids(team.recall("the planner's outage today", vector=QUERY)) == ["match", "lunch"]
