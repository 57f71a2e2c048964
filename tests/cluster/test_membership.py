"""Joining a cluster, and what all of its nodes agree on."""

from contextlib import nullcontext
from datetime import timedelta

import pytest

import recalld
from recalld import (
    AccessDeniedError,
    Budgets,
    ConflictError,
    InvalidArgumentError,
    OverloadedError,
    UnauthenticatedError,
)
from recalld.client import attempts
from recalld.cluster import routing
from recalld.cluster.adoption import adopt
from recalld.cluster.joining import cluster_service, join
from recalld.embedding import open_embedder
from recalld.model import clock
from tests.data import QUERY, say, texts
from tests.harness import paused
from tests.operations.storied import readable, write_story


def test_a_key_holds_on_every_node_as_soon_as_it_is_made_or_revoked(nodes):
    nodes.lease_seconds = 1
    nodes.start("a", "b")
    admin = nodes.client("a").create_key(role="admin", all_teams=True)
    with pytest.raises(UnauthenticatedError):
        nodes.team("b").count()
    db = nodes.client("a", api_key=admin.secret)
    key = db.create_key(role="write", teams=["platform"], user="ada")
    team = nodes.client("b", api_key=key.secret).team("platform")
    say(team, "passed on to a", user="ada")
    with pytest.raises(AccessDeniedError):
        team.count(all_users=True)
    nodes.client("b", api_key=admin.secret).team("platform").configure(shards=2)
    db.revoke_key(key.key.id)
    with pytest.raises(UnauthenticatedError):
        team.count(user="ada")
    assert [(act.call, act.key) for act in db.audit_log()][1:] == [
        (call, admin.key.id) for call in ("CreateKey", "SetPolicy", "RevokeKey")
    ]


def test_a_teams_rate_counts_the_calls_through_all_nodes(nodes, monkeypatch):
    monkeypatch.setattr(attempts, "_SHED_PAUSES", ())
    nodes.start("a", "b")
    nodes.team("b").configure(max_rate=1)
    with pytest.raises(OverloadedError, match="quota"):
        for name in "bbb":
            nodes.team(name).count()


def test_the_time_is_postgresqls_whatever_the_nodes_own(nodes, monkeypatch):
    monkeypatch.setattr(clock, "system_clock", lambda: 0)
    nodes.start("a")
    ((before,),), ours = nodes.sql("SELECT clock_timestamp()"), nodes["a"].lease.clock()
    ((after,),), slack = nodes.sql("SELECT clock_timestamp()"), timedelta(seconds=5)
    assert before - slack < clock.to_datetime(ours) < after + slack


def test_a_store_is_never_taken_for_a_cache_nor_a_cache_for_a_store(nodes):
    with recalld.open(nodes.folder / "a") as db:
        say(db.team("platform"), "precious")
    with pytest.raises(ConflictError, match="cluster adopt"):
        nodes.start("a")
    nodes.start("b")
    nodes.stop("b")
    with pytest.raises(ConflictError, match="cache of a node"):
        recalld.open(nodes.folder / "b")


def test_a_node_with_another_object_store_is_refused(nodes):
    nodes.start("a")
    nodes.objects = nodes.folder / "elsewhere"
    with pytest.raises(ConflictError, match="same --objects"):
        nodes.start("b")


def test_a_store_is_adopted_whole_and_once(nodes, store):
    write_story(store.team, store.clock)
    secret = store.db.create_key(role="admin", all_teams=True).secret
    used = store.team.recall(vector=QUERY, k=1)[0].id
    recalls, before = store.team.usage(used).recalls, store.team.stats().memories
    with store.closed():
        places = store.folder, nodes.url, str(nodes.objects)
        assert [adopt(*places).teams for _ in range(2)] == [["platform"], []]
    nodes.clock = store.clock
    nodes.start("a")
    team = nodes.client("a", api_key=secret).team("platform")
    assert (team.usage(used).recalls, team.stats().memories) == (recalls, before)
    assert readable(team) == readable(store.team)
    say(team, "in the cluster", user="cy")
    say(store.team, "in the store", user="cy")
    assert texts(team.list(where={"user": "cy"}, user="cy")) == ["in the cluster"]
    with store.closed(), pytest.raises(ConflictError, match="written in the store since"):
        adopt(*places)


def test_a_dry_run_sets_nothing_up_and_a_dropped_team_is_not_adopted_again(nodes, store):
    say(store.team, "first")
    with store.closed():
        places = store.folder, nodes.url, str(nodes.objects)
        assert adopt(*places[:2], str(nodes.folder / "typo"), dry_run=True).teams == ["platform"]
        adopt(*places)
        nodes.start("a")
        assert nodes.team("a").drop()
        assert adopt(*places).teams == []


def test_a_call_that_waited_for_a_lease_fails_if_its_key_was_revoked_meanwhile(nodes):
    nodes.lease_seconds = 1
    nodes.start("a", "b")
    admin = nodes.client("a").create_key(role="admin", all_teams=True)
    db = nodes.client("a", api_key=admin.secret)
    key = db.create_key(role="write", all_teams=True)
    nodes["b"].lease._heartbeat.stop()
    db.revoke_key(key.key.id)
    assert [nodes.services[name].is_ready() for name in "ab"] == [True, False]
    team = nodes.client("b", api_key=key.secret).team("platform")
    with paused(lambda: say(team, "late"), routing, "sleep") as write:
        nodes["b"].lease._beat()
    assert (type(write.exception()), db.teams()) == (UnauthenticatedError, [])


def test_a_call_that_is_sent_once_goes_to_a_node_that_is_up(nodes, connect):
    nodes.start("a", "b", "c")
    clients = [nodes.roaming(connect=connect) for _ in range(5)]
    nodes.stop("b")
    nodes.stop("c")
    assert [client.team("missing").drop() for client in clients] == [False] * 5


@pytest.mark.parametrize("is_trusted", [False, True])
def test_a_node_without_tls_joins_beyond_loopback_only_on_a_trusted_network(
    nodes, monkeypatch, is_trusted
):
    monkeypatch.setenv("RECALLD_INSECURE", str(is_trusted))
    places = nodes.url, str(nodes.objects), nodes.folder / "a"
    refusal = pytest.raises(InvalidArgumentError, match="secret would travel")
    with cluster_service(*places, open_embedder(), Budgets()) as service:
        with nullcontext() if is_trusted else refusal:
            join(service, "192.0.2.1:7411")  # It is only written down: there is no other node.
        assert service.is_ready() == is_trusted
