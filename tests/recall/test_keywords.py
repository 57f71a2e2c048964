"""The keyword arm is BM25 over what the reader can see, wherever the rows are kept."""

from itertools import product

import numpy as np
import pytest

from recalld import Decay, InvalidArgumentError
from tests.data import DAY, QUERY, START, ids, scattered, table, table_of_rows, write_texts
from tests.plain.keywords import check_keyword_recall
from tests.plain.storage import PlainTeam

WORDS = ["deploy", "staging", "cache", "index", "backup", "replica", "quota", "walrus"]
QUERIES = ["deploy", "walrus", "cache backup quota", "index index unheard"]
READS = [
    {"k": 1000},
    {"k": 5, "user": "ada", "decay": Decay(7 * DAY, 0.0)},
    {"k": 20, "all_users": True, "decay": False},
    {"k": 20, "user": "kim", "task": "t7", "where": {"metadata.n": {"$gte": 2}}},
]


def chatter(numbers, seed):
    """Rows in which the first words are common and the last rare. Some have no text."""
    random = np.random.default_rng(seed)
    odds = 0.6 ** np.arange(len(WORDS))
    return [
        {
            "id": f"m{n}",
            "text": " ".join(random.choice(WORDS, random.integers(12), p=odds / odds.sum())),
            "vector": scattered(1 + (n % 7 == 0), seed=n),
            "user": ["", "ada", "kim"][n % 3],
            "task": ["", "t7", "t8", "t7", ""][n % 5],
            "source": "inferred" if n % 11 == 0 else "observed",
            "observed_at": START - int(random.integers(400)) * DAY,
            "ttl": DAY if n % 13 == 0 else None,
            "metadata": {"n": n % 4},
        }
        for n in numbers
    ]


def test_scores_are_plain_bm25_through_every_change_to_the_index(store):
    twin = PlainTeam(store.clock)

    def load(rows):
        assert store.team.load(table_of_rows(rows)) == twin.load(rows)

    def check():
        for query, read in product(QUERIES, READS):
            hits = check_keyword_recall(store.team, twin, query, store.clock(), **read)
            assert hits or query == "walrus"

    load(chatter(range(300), seed=0))
    check()
    store.team.optimize()
    check()
    load(chatter(range(250, 350), seed=1))  # Half of these overwrite sealed rows.
    check()
    gone = {"all_users": True, "where": {"metadata.n": 3}}
    assert store.team.forget(**gone) == twin.forget(**gone)
    check()
    store.clock.now += DAY
    check()
    store.team.configure(shards=3)
    assert store.team.optimize().segments == 3
    check()
    load(chatter(range(340, 360), seed=2))
    store.reopen()
    check()


@pytest.mark.parametrize("mode", ["keyword", "hybrid"])
def test_the_words_of_another_user_or_team_change_no_score(store, mode):
    def answer():
        vector = QUERY if mode == "hybrid" else None
        asked = {"vector": vector, "mode": mode, "user": "ada", "recall_target": 1}
        return {hit.id: hit.score for hit in store.team.recall("walrus cache", **asked)}

    write_texts(store.team, ["walrus", "cache cache", "cache index"], user="ada", session="s")
    before = answer()
    assert len(before) == 3
    write_texts(store.team, ["walrus " * 9] * 70, user="kim", session="s")
    write_texts(store.db.team("other"), ["walrus"] * 70, user="ada", session="s")
    for _ in store.at_each_stage():
        assert answer() == pytest.approx(before)


def test_a_word_is_found_once_its_write_is_acknowledged_and_not_once_it_is_replaced(any_team):
    for word, previous in zip(WORDS[1:], WORDS, strict=False):
        any_team.remember(word, vector=QUERY, id="m0")
        assert ids(any_team.recall(word, mode="keyword")) == ["m0"]
        assert any_team.recall(previous, mode="keyword") == []


def test_a_rare_match_is_found_under_a_filter_that_thousands_of_better_ones_fail(team):
    team.load(table(scattered(2000), text="walrus", agent="ci"))
    team.remember("a long note that only mentions a walrus", vector=QUERY, id="rare", agent="cd")
    assert ids(team.recall("walrus", mode="keyword", k=1, where={"agent": "cd"})) == ["rare"]


def test_a_keyword_query_takes_no_vector_and_gives_no_cosine(team):
    write_texts(team, ["walrus"])
    assert [hit.cosine for hit in team.recall("walrus", mode="keyword")] == [None]
    with pytest.raises(InvalidArgumentError, match="no vector"):
        team.recall("walrus", vector=QUERY, mode="keyword")
