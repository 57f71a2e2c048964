"""Recall while the embedding endpoint is dead or hung."""

import threading
from unittest import mock

import pytest

from recalld import InvalidArgumentError, UnavailableError
from recalld.embedding import outage
from recalld.model.clock import NO_DEADLINE, Deadline
from recalld_bench.soak.endpoint import mock_endpoint
from tests.data import ids
from tests.harness import PATIENCE


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.setattr("recalld.embedding.route.sleep", lambda _: None)
    monkeypatch.setattr(outage, "_PROBE_EVERY", 3600)
    with mock_endpoint() as endpoint:
        yield endpoint


@pytest.fixture
def team(store, endpoint):
    store.reopen(model="mock", embed_url=endpoint.url)
    store.team.remember("Staging runs Postgres", id="shared")
    store.team.remember("Kim likes Postgres", id="private", user="kim")
    return store.team


@pytest.mark.parametrize("mode", ["hybrid", "semantic"])
def test_recall_falls_back_to_keywords_in_its_own_scope_and_says_why(team, endpoint, mode):
    assert not team.recall("staging", mode=mode).fallback
    endpoint.state = "failing"
    for hits in (team.recall("postgres", mode=mode), *team.recall_batch(["postgres"], mode=mode)):
        assert ids(hits) == ["shared"]
        assert "503" in hits.fallback
    assert not team.recall("staging", mode=mode).fallback  # Its embedding is cached.


def test_a_pack_falls_back_too_and_warns_its_reader(team, endpoint):
    endpoint.state = "failing"
    for pack in (team.context("postgres"), team.context("postgres", count_tokens=len)):
        assert (ids(pack.hits), "503" in pack.fallback) == (["shared"], True)
        assert "sought by keywords alone" in pack.text
    assert not team.boot("postgres").complete


def test_a_hung_endpoint_is_waited_for_once(team, endpoint, monkeypatch):
    monkeypatch.setattr(outage, "_PATIENCE", 0.05)
    endpoint.state = "hung"
    assert all(team.recall("postgres").fallback for _ in range(10))
    assert endpoint.requests.count("postgres") <= 1


def test_a_hurried_caller_keeps_time_for_keywords_and_declares_no_outage():
    released = threading.Event()
    watch = outage.OutageWatch(lambda texts, _: released.wait(PATIENCE) and texts)
    with pytest.raises(UnavailableError, match="did not answer"):
        watch.embed(["tea"], Deadline.after(0.02))
    released.set()
    assert watch.embed(["tea"], NO_DEADLINE) == ["tea"]


def test_a_refusal_is_no_outage():
    watch = outage.OutageWatch(mock.Mock(side_effect=InvalidArgumentError("a wrong key")))
    for _ in range(2):
        with pytest.raises(InvalidArgumentError):
            watch.embed(["tea"], NO_DEADLINE)
