"""Explanations and traces."""

from unittest import mock

import numpy as np
import pytest

from recalld import Decay, Verify
from recalld.recall import traces
from recalld.storage.ledger import Ledger
from tests.data import DAY, QUERY, START, asking, at_cosines, ids, say, table
from tests.harness import eventually, spying_on


@pytest.mark.parametrize("mode", ["semantic", "keyword", "hybrid"])
def test_an_explanation_gives_the_parts_whose_product_is_the_score(team, mode):
    grounds = {"source": "inferred", "confidence": 0.5, "verify": Verify("look", DAY)}
    say(team, "Staging runs Postgres", observed_at=START - 30 * DAY, **grounds)
    (hit,) = team.recall(**asking("Postgres", mode), decay=Decay(30 * DAY, 0.0), explain=True)
    parts = hit.explanation
    assert (parts.freshness, parts.trust) == pytest.approx((0.5, 0.95 * 0.9 * 0.7), abs=1e-3)
    assert parts.relevance * parts.freshness * parts.trust == pytest.approx(hit.score)
    assert (parts.cosine is None, parts.keywords is None) == (mode == "keyword", mode == "semantic")
    assert team.recall(**asking("Postgres", mode))[0].explanation is None


def test_a_trace_gives_back_the_query_candidates_hits_and_scores_as_they_were(store):
    store.team.load(table(at_cosines([0.9, 0.8, 0.7]), text=["tea", "green tea", "more green tea"]))
    hits = store.team.recall("tea", vector=QUERY, k=2, task="t7")
    store.team.correct("m0", "coffee", vector=-QUERY)
    for team in store.at_each_stage():
        trace = team.trace(hits.trace_id)
        assert (trace.query, trace.at, trace.options["scope"]) == ("tea", START, {"task": "t7"})
        assert np.array_equal(trace.vector, QUERY)
        assert (trace.hits, ids(trace.runners_up)) == (hits, ["m2"])


def test_packs_and_batches_have_traces_too(team):
    say(team, "Staging runs Postgres", id="db")
    answers = [team.context(vector=QUERY), *team.recall_batch([QUERY, QUERY])]
    assert len({answer.trace_id for answer in answers}) == 3
    assert [ids(team.trace(answer.trace_id).hits) for answer in answers] == [["db"]] * 3


def test_the_log_keeps_only_the_latest_traces_across_restarts(store):
    say(store.team, "a fact")
    oldest, kept = (store.team.recall(vector=QUERY).trace_id for _ in range(2))
    store.reopen()
    store.team.recall_batch([QUERY] * (traces.KEPT - 1))
    assert (store.team.trace(oldest), store.team.trace(kept).id) == (None, kept)


def test_a_recall_does_not_write_its_trace_but_the_background_does(store, monkeypatch):
    monkeypatch.setattr("recalld.node.node._HOUSEKEEPING", 0.01)
    store.reopen()
    say(store.team, "a fact")
    with spying_on(Ledger, "write_traces") as written:
        with mock.patch.object(traces.TraceLog, "save"):
            store.team.recall(vector=QUERY)
            assert not written.called
        assert eventually(lambda: written.called)


@pytest.mark.parametrize("id", ["x", "0" * 9, "00000000-1", "é" * 20])
def test_an_id_that_names_no_trace_finds_none(team, id):
    say(team, "a fact")
    team.recall(vector=QUERY)
    assert team.trace(id) is None
