"""Inputs and timings that are rare, legal, and easy to get wrong."""

from datetime import timedelta, timezone
from unittest import mock

import numpy as np
import pytest

import recalld
from recalld.index import merging
from recalld.index.view import View
from recalld.model import limits
from recalld.node.team import Team
from tests.data import DAY, QUERY, START, numbered, scattered, table
from tests.harness import paused


def test_a_memory_of_many_vectors_is_not_read_once_for_each(store):
    team, vectors = store.team, scattered(600, 384)
    team.remember(vector=vectors)
    ledger = store.db._transport._service.node.team(team.name).index.view.ledger
    with mock.patch.object(ledger, "surviving", wraps=ledger.surviving) as read:
        team.optimize()
    assert 0 < sum(len(call.args[1]) for call in read.call_args_list) < len(vectors) / 10


def test_a_merge_that_cannot_take_every_segment_takes_the_one_that_needs_it(store):
    store.team.load(table(scattered(3000), agent=["ci", "bot"] * 1500))
    store.team.optimize()
    store.team.load(table(scattered(100), "small"))
    store.team.optimize()
    with mock.patch.object(merging, "SEGMENT_BYTES", 1000):
        store.team.forget(where={"agent": "ci"})
        assert store.team.optimize().vectors == 1600


def test_a_drop_gives_the_space_back(store):
    def size():
        return sum(path.stat().st_size for path in store.folder.rglob("*") if path.is_file())

    vectors = scattered(4000, 384)
    store.team.load(table(vectors))
    store.reopen()
    before = size()
    store.team.drop()
    store.reopen()
    assert before - size() > vectors.nbytes


def test_a_drop_stops_a_load_and_leaves_none_of_it(store):
    team, rows = store.team, table(scattered(merging.FOLDED_ROWS + 1))
    with paused(lambda: team.load(rows), Team, "finish", after=True) as load:
        assert team.drop()
    with pytest.raises(recalld.ConflictError, match="dropped during the load"):
        load.result()
    assert team.count() == 0


def test_a_clock_that_was_once_ahead_does_not_stretch_later_ttls(store):
    store.clock.now = START + 3650 * DAY
    store.team.remember(vector=QUERY)
    store.clock.now = START
    brief = store.team.remember(vector=QUERY, ttl=DAY)
    store.clock.now = START + DAY
    assert store.team.get(brief.id) is None


def test_the_opposite_of_the_only_memory_still_finds_it(team):
    for id, vector in zip(numbered("m", 80), scattered(80), strict=True):
        team.remember(vector=vector, id=id, user=id)
        assert [hit.id for hit in team.recall(vector=-vector, user=id)] == [id]


def test_a_time_is_refused_against_metadata_where_it_would_compare_as_text(team):
    team.remember(vector=QUERY, metadata={"due": START.isoformat()})
    same_instant = START.astimezone(timezone(timedelta(hours=1)))
    for condition in (same_instant, {"$gte": same_instant}, {"$in": [same_instant]}):
        with pytest.raises(recalld.InvalidArgumentError, match="cannot hold a time"):
            team.count(where={"metadata.due": condition})


def test_a_load_of_python_metadata_keeps_each_row_as_written(team):
    written = [{"n": 1}, {"n": 1.5}, {"other": None}]
    team.load({"vector": list(np.eye(3)), "metadata": written})
    assert repr([memory.metadata for memory in team.list()]) == repr(written)


def test_a_batch_whose_hits_would_fill_the_memory_is_refused(team):
    team.remember("word " * 200, vector=QUERY)
    with mock.patch.object(limits, "BATCH_BYTES", 5000):
        assert len(team.recall_batch([QUERY] * 3)) == 3
        with pytest.raises(recalld.InvalidArgumentError, match="fewer queries"):
            team.recall_batch([QUERY] * 6)


def test_an_interrupt_that_numba_wraps_reaches_the_caller_as_an_interrupt(team):
    team.remember(vector=QUERY)
    wrapped = SystemError("returned a result with an exception set")
    wrapped.__cause__ = KeyboardInterrupt()
    with mock.patch.object(View, "search", side_effect=wrapped), pytest.raises(KeyboardInterrupt):
        team.recall(vector=QUERY)
