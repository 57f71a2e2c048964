"""Read replicas, and the client that chooses among them."""

import math
from collections import Counter

import pytest

from recalld.client.attempts import Route
from recalld.client.itinerary import Atlas
from recalld.cluster import copy, duties
from tests.data import QUERY, ids, say, scattered, table, texts
from tests.harness import eventually


@pytest.fixture
def replicated(nodes, monkeypatch, connect):
    """Owned by a, and read at b, which follows the log only when a read needs it to."""
    monkeypatch.setattr(duties, "_EVERY", 3600)
    monkeypatch.setattr(copy, "STALENESS", math.inf)
    monkeypatch.setattr(Atlas, "_distance", lambda _, at, now: float(at != nodes.addresses["b"]))
    nodes.start("a", "b")
    say(nodes.team("a"), "first", id="first")
    nodes.team("a").replicate(["b"])
    team = nodes.roaming("a", connect=connect).team("platform")
    team.count()  # By which it learns of b.
    return team


def test_a_client_reads_its_own_writes_at_a_replica(nodes, replicated):
    for count in range(2, 6):
        say(replicated, f"note {count}")
        assert len(replicated.recall(vector=QUERY)) == count
    assert (nodes["a"].recalls, nodes["b"].recalls) == (0, 4)
    replicated.load(table(scattered(5)))  # Its answer has no position.
    assert [len(replicated.recall(vector=QUERY)) for _ in range(2)] == [10, 10]
    assert (nodes["a"].recalls, nodes["b"].recalls) == (1, 5)


def test_a_replica_is_behind_others_writes_only_within_its_bound(nodes, replicated):
    say(nodes.team("a"), "second")
    assert (replicated.count(), nodes.team("b").count()) == (1, 2)
    nodes["b"].copies.open["platform"].fresh_until = 0
    assert replicated.count() == 2


def test_a_recall_at_a_replica_leaves_its_trace_and_its_use_with_the_owner(nodes, replicated):
    trace_id = replicated.recall(vector=QUERY).trace_id
    assert nodes["b"].recalls == 1
    assert replicated.feedback(trace_id, used=["first"])
    assert ids(replicated.trace(trace_id).hits) == ["first"]
    assert (replicated.usage("first").recalls, replicated.usage("first").useful) == (1, 1)


def test_a_replica_follows_a_drop_and_the_team_that_is_made_anew(nodes, replicated):
    replicated.drop()
    assert replicated.count() == 0
    replicated.remember("anew", vector=[1, 0, 0, 0, 0, 0, 0, 0])
    replicated.replicate(["b"])
    assert [texts(replicated.list()) for _ in range(2)] == [["anew"]] * 2


def test_a_replica_takes_over_when_the_owner_stops(nodes, connect):
    nodes.start("a", "b", "c")
    say(team := nodes.roaming(connect=connect).team("platform"), "first")
    team.replicate(["c"])
    nodes.stop("a")
    assert eventually(lambda: nodes.holders() == {"c": True})
    say(team, "second")
    assert texts(team.list()) == ["first", "second"]


def test_the_nearest_nodes_share_the_reads_once_each_has_been_tried():
    distances = {"127.0.0.1:1": 0.0010, "127.0.0.1:2": 0.0011, "127.0.0.1:3": 0.080}
    atlas = Atlas([*distances][2:], lambda address: Route(address, None, None, False, False))
    chosen = Counter()
    for _ in range(200):
        chosen[address := atlas.choose([*distances])] += 1
        atlas.measure(address, distances[address] + (chosen[address] == 1))  # It has to connect.
    assert chosen["127.0.0.1:3"] == 4
    assert min(chosen["127.0.0.1:1"], chosen["127.0.0.1:2"]) > 40
