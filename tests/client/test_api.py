"""The public API. Every test runs in-process, over gRPC, and over async gRPC."""

import inspect
from dataclasses import asdict
from datetime import timedelta, timezone

import numpy as np
import pyarrow as pa
import pytest

import recalld
from recalld import ConflictError, Decay, Diversity, Verify
from tests.data import DAY, DIMENSION, QUERY, START, at_cosines, ids, numbered, scattered, table

EVERY_FIELD = {
    "id": "m1",
    "text": "Staging runs Postgres 16 \0 数据库 😀",
    "user": "ada",
    "task": "t7",
    "agent": "ci",
    "session": "s1",
    "key": "staging-db",
    "kind": "preference",
    "source": "inferred",
    "confidence": 0.0,
    "importance": 9,
    "outcome": "success",
    "pinned": True,
    "tier": "episodic",
    "evidence": ["m0"],
    "entities": ["staging", "postgres"],
    "observed_at": START.replace(1969, microsecond=7).astimezone(timezone(timedelta(hours=9))),
    "ttl": timedelta(days=3, microseconds=1),
    "relations": {"caused_by": ["m2", "m3"]},
    "verify": Verify("psql -c 'select version()'", every=36_500 * DAY),
    "metadata": {"n": 2**70 + 1, "ratio": 0.1, "nested": [{"deep": True}], "": "é"},
}
AS_STORED = EVERY_FIELD | {"recorded_at": START, "sequence": 1, "version": 1}


def test_every_field_comes_back_as_written_from_every_read(any_team):
    written = any_team.remember(vector=3 * QUERY, **EVERY_FIELD)
    found = any_team.get("m1", user="ada")
    (listed,) = any_team.list(user="ada", with_vectors=True)
    (hit,) = any_team.recall(vector=QUERY, user="ada", with_vectors=True)
    assert written.to_dict().items() >= AS_STORED.items()
    for memory in (found, listed, hit):
        assert {name: getattr(memory, name) for name in AS_STORED} == AS_STORED
        assert np.array_equal(memory.vector, 3 * QUERY)


def test_a_load_takes_every_field_as_a_column(any_team):
    row = EVERY_FIELD | {"vector": QUERY.tolist(), "metadata": {"n": 2, "tags": ["a"]}}
    assert any_team.load(pa.Table.from_pylist([row | {"verify": asdict(row["verify"])}])) == 1
    expected = AS_STORED | {"metadata": row["metadata"]}
    assert any_team.get("m1", user="ada").to_dict().items() >= expected.items()


def test_fields_that_are_left_out_get_their_defaults(any_team):
    memory = any_team.remember(vector=[1, 2, 3])
    assert (memory.kind, memory.source, memory.tier) == ("fact", "observed", "long_term")
    assert (memory.confidence, memory.importance, memory.pinned) == (1, 5, False)
    assert (memory.observed_at, memory.ttl, memory.metadata) == (START, None, {})
    assert any_team.remember(vector=[1, 2, 3]).id not in ("", memory.id)
    assert any_team.remember(vector=[1, 2, 3], kind="event").tier == "episodic"
    assert any_team.remember(vector=[1, 2, 3], key="plan").tier == "working"


def test_a_missing_team_reads_as_empty_and_is_not_made_by_reading(any_db, any_team):
    assert any_team.recall(vector=QUERY) == any_team.recall("anything") == []
    assert list(any_team.list()) == []
    assert any_team.get("m0") is None
    assert any_team.count() == any_team.forget("m0") == any_team.optimize().memories == 0
    assert any_team.drop() is False
    assert any_team.stats().team not in any_db.teams()


def test_a_text_is_recalled_by_its_meaning(any_team):
    any_team.remember("Staging runs Postgres 16", id="database")
    any_team.load({"text": ["The cat sleeps on the sofa", "Lunch is at noon"]})
    assert any_team.recall("which database does staging use?")[0].id == "database"


def test_recall_applies_scope_filter_decay_and_now_together(any_team):
    ages = [START - days * DAY for days in (60, 30, 0, 0, 0)]
    columns = {"task": ["t7", "", "t7", "t8", ""], "agent": ["ci"] * 4 + [""], "observed_at": ages}
    any_team.load(table(at_cosines([0.9, 0.8, 0.7, 1.0, 1.0]), **columns))
    hits = any_team.recall(
        vector=QUERY,
        task="t7",
        where={"agent": "ci"},
        decay=Decay(half_life=30 * DAY, floor=0.5),
        diversity=Diversity(mmr=1.0),
        now=START + 30 * DAY,
        recall_target=1,
        cache=False,
    )
    assert ids(hits) == ["m2", "m0", "m1"]
    assert [hit.cosine for hit in hits] == pytest.approx([0.7, 0.9, 0.8])
    assert [hit.score for hit in hits] == pytest.approx([0.7 * 0.75, 0.9 * 0.5625, 0.8 * 0.625])


def test_a_batch_answers_each_query_as_recall_does(any_team):
    any_team.load(table(scattered(30)))
    queries = scattered(4, seed=1)
    expected = [any_team.recall(vector=query, k=3) for query in queries]
    assert any_team.recall_batch(queries, k=3) == expected
    assert any_team.recall_batch([]) == []


@pytest.mark.parametrize("size", [0, 1, 1100])
def test_a_load_of_any_size_is_listed_whole_and_in_order(any_team, size):
    assert any_team.load(table(scattered(size))) == any_team.count() == size
    assert ids(any_team.list()) == numbered("m", size)


def test_forget_by_filter_removes_every_match_and_says_how_many(any_team):
    any_team.load(table(scattered(300), agent=["ci"] * 250 + [""] * 50))
    assert any_team.forget(where={"agent": "ci"}) == 250
    assert ids(any_team.list()) == numbered("m", 300)[250:]
    assert [any_team.forget("m299"), any_team.forget("m299")] == [1, 0]


def test_an_id_and_a_key_that_name_two_memories_are_refused(any_team):
    holder = any_team.remember(vector=QUERY, id="first", key="plan")
    with pytest.raises(ConflictError, match=r'"plan".*"first".*"second"'):
        any_team.remember(vector=QUERY, id="second", key="plan")
    assert list(any_team.list()) == [holder]


def test_stats_describe_the_team_and_its_policy(any_team):
    any_team.load(table(scattered(40)))
    any_team.forget("m0")
    any_team.configure(shards=3)
    any_team.configure(memory_budget=1 << 20)
    stats = any_team.optimize()
    assert stats == any_team.stats()
    assert (stats.memories, stats.dimension, stats.model, stats.sequence) == (39, DIMENSION, "", 4)
    assert (stats.shards, stats.segments, stats.memory_budget) == (3, 3, 1 << 20)
    assert 0 < stats.code_bytes < stats.index_bytes


def test_a_dropped_team_is_gone_and_its_name_starts_afresh(any_db, any_team):
    any_team.remember(vector=QUERY, id="m0", key="plan")
    name = any_team.stats().team
    assert name in any_db.teams()
    assert any_team.drop() is True
    assert name not in any_db.teams()
    fresh = any_team.remember(vector=[1, 2], id="m1", key="plan")
    assert (fresh.version, fresh.sequence, list(any_team.list())) == (1, 1, [fresh])


def test_the_package_lists_and_gives_each_public_name_and_no_other():
    assert set(recalld.__all__) <= set(dir(recalld))
    assert all(hasattr(recalld, name) for name in recalld.__all__)
    assert not hasattr(recalld, "GrpcTransport")


@pytest.mark.parametrize("kind", ["Client", "Team"])
def test_the_async_sdk_has_the_verbs_of_the_blocking_one(kind):
    def verbs(sdk):
        members = vars(getattr(sdk, kind)).items()
        return {name: getattr(m, "__wrapped__", None) for name, m in members if name[0] != "_"}

    assert verbs(recalld.aio) == verbs(recalld)


@pytest.mark.parametrize("kind", [recalld.Client, recalld.aio.Client])
def test_help_shows_every_parameter_of_a_stores_method(kind):
    client = kind(None)
    assert list(inspect.signature(client.revoke_key).parameters) == ["id"]
    assert next(iter(inspect.signature(client.team("t").recall).parameters)) == "text"
