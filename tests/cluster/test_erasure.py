"""An erasure reaches the log, the snapshots and every node's copy."""

from functools import partial
from unittest import mock

import pytest

from recalld import MovedError, UnavailableError
from recalld.cluster.objects import Objects
from recalld.node import worker
from tests.data import QUERY, say, scattered, table
from tests.harness import MARKER, eventually, holding, paused


def places(nodes):
    found = {name for name in ("a", "b", "objects") if holding(nodes.folder / name)}
    changes = nodes.sql("SELECT change FROM recalld.log")
    return found | {"log" for (change,) in changes if MARKER.encode() in change}


@pytest.fixture
def marked(nodes):
    nodes.start("a", "b")
    (team := nodes.team("a")).load(table(scattered(100)))
    say(team, MARKER, key="before the snapshot", user="ada")
    team.optimize()
    say(team, MARKER, key="after it", user="ada")
    team.replicate(["b"])
    assert places(nodes) == {"a", "b", "objects", "log"}
    return team


def test_no_byte_is_left_when_the_receipt_says_so(nodes, marked):
    reader = nodes.roaming().team("platform")
    for _ in range(12):
        reader.recall(MARKER, vector=QUERY, user="ada")
    assert nodes["b"].recalls
    receipt = marked.erase(user="ada")
    assert (receipt.pending, places(nodes)) == ([], set())
    assert "the copies on other nodes" in receipt.purged
    assert eventually(lambda: nodes.holders() == {"a": True, "b": False})
    assert (marked.usage("m0") and places(nodes), reader.count(user="ada")) == (set(), 100)


def test_a_node_that_was_down_is_named_and_deletes_its_copy_before_it_serves(nodes, marked):
    nodes.stop("b")
    (pending,) = marked.erase(user="ada").pending
    assert ('"b"' in pending, places(nodes)) == (True, {"b"})
    nodes.stop("a")
    nodes.start("b")
    assert (nodes.team("b").count(user="ada"), places(nodes)) == (100, set())


def test_an_erasure_without_the_object_store_is_finished_by_the_next_owner(
    nodes, marked, monkeypatch
):
    monkeypatch.setattr(worker, "_PAUSE_AFTER_FAILURE", 0.01)
    marked.replicate([])
    with mock.patch.object(Objects, "put", side_effect=UnavailableError("it is away")):
        assert "the cluster's log" in marked.erase(user="ada").pending
        assert marked.count(user="ada") == 100
        nodes.stop("a")
    assert eventually(lambda: not places(nodes))
    assert eventually(lambda: nodes.client("b").health().ok)


def test_a_dropped_team_leaves_nothing_even_if_the_object_store_was_away(nodes, marked):
    with mock.patch.object(Objects, "delete", side_effect=UnavailableError("it is away")):
        assert marked.drop()
        assert "objects" in places(nodes)
        nodes.stop("a")
    assert eventually(lambda: not places(nodes))
    assert nodes.client("b").teams() == []


def test_a_snapshot_that_arrives_after_the_next_owners_erasure_is_deleted(nodes, marked):
    marked.replicate([])
    upload = partial(nodes["a"].take_snapshot, nodes["a"].copies.open["platform"])
    with paused(upload, Objects, "put") as late:
        nodes.depose("a")
        (pending,) = nodes.team("b").erase(user="ada").pending
    assert ('"a"' in pending, type(late.exception())) == (True, MovedError)
    assert places(nodes) == {"a"}


def test_an_upload_that_a_crash_cut_short_is_erased_too(nodes, marked):
    next(nodes.objects.rglob("*.sst")).with_name("9.sst#1").write_text(MARKER)
    marked.erase(user="ada")
    assert not places(nodes)
