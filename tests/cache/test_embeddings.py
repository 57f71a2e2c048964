"""Query embeddings, in RAM and on disk."""

import os

import numpy as np
import pytest

import recalld
from recalld.cache.l2 import EmbeddingStore
from recalld.node.space import Space
from tests.harness import spying_on

QUESTION = "which database does staging use?"


@pytest.fixture
def embeddings(store):
    """The spy that counts the queries which reach the model."""
    store.team.remember("Staging runs Postgres 16")
    with spying_on(Space, "_embed_query") as spy:
        yield spy


def hit_counts(team):
    return {cache.name: (cache.hits, cache.misses) for cache in team.stats().caches}


def test_a_query_is_embedded_once_even_across_a_restart(store, embeddings):
    first = store.team.recall(QUESTION)
    assert store.team.recall(QUESTION) == first
    assert hit_counts(store.team)["l1_embeddings"] == (1, 1)
    store.reopen()
    assert store.team.recall(QUESTION) == first
    assert hit_counts(store.team)["l2_embeddings"] == (1, 0)
    assert embeddings.call_count == 1


def test_an_embedding_serves_no_other_user_or_team_and_no_uncached_recall(store, embeddings):
    store.db.team("other").remember("Lunch is at noon")
    for team, options in [
        (store.team, {"user": "ada"}),
        (store.team, {"user": "bob"}),
        (store.team, {"all_users": True}),
        (store.team, {}),
        (store.team, {"cache": False}),
        (store.db.team("other"), {}),
    ]:
        team.recall(QUESTION, **options)
        store.db._transport._service.node.keep_house()
    assert embeddings.call_count == 6


@pytest.mark.parametrize("remove", [lambda team: team.erase(user="ada"), recalld.Team.drop])
def test_an_erasure_or_a_drop_leaves_no_cached_embedding_on_disk(store, embeddings, remove):
    store.team.recall(QUESTION, user="ada")
    piece = Space._embed_query(*embeddings.call_args.args).tobytes()[100:132]
    store.reopen()

    def is_on_disk():
        return any(piece in path.read_bytes() for path in store.folder.glob("embeddings*"))

    assert is_on_disk()
    store.team.recall(QUESTION, user="ada")  # So that it is waiting to be saved, too.
    remove(store.team)
    store.reopen()
    assert not is_on_disk()


def test_budgets_of_zero_turn_the_caches_off(store, embeddings):
    store.reopen(budgets=recalld.Budgets(l1=0, l2_embeddings=0))
    assert store.team.recall(QUESTION) == store.team.recall(QUESTION) == store.team.recall(QUESTION)
    assert embeddings.call_count == 3
    assert not list(store.folder.glob("embeddings*"))


def saved(path, budget, count):
    store, vectors = EmbeddingStore(path, budget), {}
    for number in range(count):
        store.put(b"team", key := b"%d" % number, vectors.setdefault(key, os.urandom(1536)))
    store.close()
    return vectors


def test_the_file_keeps_the_latest_within_its_budget(tmp_path):
    vectors = saved(path := tmp_path / "cache", 200_000, 400)
    store = EmbeddingStore(path, 200_000)
    assert 100_000 < path.stat().st_size <= 200_000
    assert (store.get(b"team", b"0"), store.get(b"team", b"399")) == (None, vectors[b"399"])


def test_a_damaged_file_never_gives_a_wrong_vector_and_works_again(tmp_path):
    vectors, random = saved(path := tmp_path / "cache", 1 << 20, 20), np.random.default_rng(0)
    sound, lost = path.read_bytes(), 0
    for place in [0, 20, 100, *random.integers(len(sound), size=40).tolist()]:
        for damaged in (
            sound[:place],
            sound[:place] + bytes([sound[place] ^ 4]) + sound[place + 1 :],
        ):
            path.write_bytes(damaged)
            store = EmbeddingStore(path, 1 << 20)
            read = {key: store.get(b"team", key) for key in vectors}
            assert all(read[key] in (None, vectors[key]) for key in vectors)
            lost += None in read.values()
            for _ in range(2):  # The first may be what finds the damage.
                store.put(b"team", b"new", b"vector")
                store.save()
            assert store.get(b"team", b"new") == b"vector"
            store.close()
    assert lost > 43
