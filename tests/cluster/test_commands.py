import sys
from datetime import timedelta
from functools import partial

import pytest

import recalld
from recalld.cli.membership import Membership
from recalld.embedding import open_embedder
from recalld.model.budgets import Budgets
from tests.cli.conftest import run  # noqa: F401


@pytest.fixture
def command(run):  # noqa: F811
    return partial(run, "cluster")


@pytest.fixture
def cluster(command, nodes):
    """The command at the nodes a and b. The first owns the teams "one" and "two"."""
    nodes.start("a")
    for name in ("one", "two"):
        nodes.client("a").team(name).remember("text", vector=[1, 0])
    nodes.start("b")
    return partial(command, at=["--server", ",".join(nodes.addresses.values())])


@pytest.fixture
def adopt(command, nodes, tmp_path):
    return partial(command, "adopt", "--data", tmp_path / "store", "--objects", nodes.objects)


def places(cluster):
    teams = cluster("status", "--json").json["teams"]
    return {team["team"]: [team["owner"], *team["replicas"]] for team in teams}


def test_a_team_is_moved_and_replicated_but_not_by_a_dry_run(cluster):
    assert cluster("move", "one", "b", "--dry-run").out.endswith(
        "owner a -> b\nIt would change 1 team.\n"
    )
    assert "replicas none -> b" in cluster("replicate", "two", "b", "--dry-run").out
    assert places(cluster) == {"one": ["a"], "two": ["a"]}

    assert cluster("move", "one", "b", "--json").json["after"]["owner"] == "b"
    assert cluster("replicate", "two", "b").out.endswith("Changed 1 team.\n")
    assert cluster("move", "one", "b").out == "There is nothing to change.\n"
    rows = [line.split() for line in cluster("status").out.splitlines()]
    assert [(row[0], *row[2:4], row[-1]) for row in rows[1:3]] == [
        ("a", "live", "1", "0"),
        ("b", "live", "1", "1"),
    ]
    assert [row[:3] for row in rows[5:]] == [["one", "b", "none"], ["two", "a", "b"]]

    cluster("replicate", "two", "--none")
    assert places(cluster) == {"one": ["b"], "two": ["a"]}


def test_a_drained_node_gets_no_team_until_that_is_undone(cluster):
    assert cluster("drain", "a", "--dry-run").out.endswith('The node "a" would be drained.\n')
    assert places(cluster) == {"one": ["a"], "two": ["a"]}
    assert len(cluster("drain", "a", "--json").json) == 2
    assert "live, draining" in cluster("status").out
    assert cluster("rebalance", "--json").json == []

    assert cluster("drain", "a", "--undo").out == 'The node "a" is open to teams again.\n'
    assert "It would change 1 team." in cluster("rebalance", "--dry-run").out
    assert places(cluster) == {"one": ["b"], "two": ["b"]}
    assert "owner b -> a" in cluster("rebalance").out
    assert sorted(places(cluster).values()) == [["a"], ["b"]]


def test_only_a_stopped_node_is_removed_and_only_after_a_question(cluster, nodes):
    live = cluster("drain", "b", "--remove")
    assert (live.status, "is live" in live.err, "wiped" in live.err) == (2, True, False)
    nodes.stop("b")
    assert cluster("drain", "b", "--remove", stdin=b"n\n").status == 1
    assert "down" in cluster("status").out
    assert cluster("drain", "b", "--remove", "--yes").out == 'The node "b" is removed.\n'
    assert [node["name"] for node in cluster("status", "--json").json["nodes"]] == ["a"]


def test_a_mistake_is_named_and_changes_nothing(cluster):
    for words, status, cause in [
        ("move typo b", 1, 'no team "typo"'),
        ("move one typo", 2, 'no node "typo"'),
        ("replicate one", 2, "--none"),
        ("replicate one b --none", 2, "--none"),
        ("drain typo", 2, 'no node "typo"'),
        ("drain a --undo --remove", 2, "not both"),
    ]:
        outcome = cluster(*words.split())
        assert (outcome.status, cause in outcome.err) == (status, True), words
    assert places(cluster) == {"one": ["a"], "two": ["a"]}


def test_a_terminal_is_shown_progress_apart_from_the_result(cluster, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    outcome = cluster("drain", "a", "--json")
    assert (len(outcome.json), "100%" in outcome.err) == (2, True)


def test_an_adopted_store_is_served_with_its_keys(adopt, nodes, tmp_path, monkeypatch):
    with recalld.open(tmp_path / "store") as store:
        store.team("old").remember("kept", id="m", vector=[1, 0])
        secret = store.create_key(role="admin", all_teams=True).secret
    monkeypatch.setenv("RECALLD_CLUSTER", nodes.url)
    assert adopt("--dry-run").out == "old\nIt would copy 1 team and 1 key.\n"
    assert adopt("--json").json == {"teams": ["old"], "keys": 1}
    assert adopt("--json").json["teams"] == []
    nodes.start("a")
    assert nodes.client("a", api_key=secret).team("old").get("m").text == "kept"


def test_adopting_names_a_missing_store_or_extra(adopt, nodes, monkeypatch):
    assert "holds no store" in adopt("--cluster", nodes.url).err
    monkeypatch.delattr("recalld.cluster.adoption")
    for name in ("recalld.cluster.adoption", "recalld.cluster.backing"):
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert "pip install '.[cluster]'" in adopt("--cluster", nodes.url).err


@pytest.mark.parametrize(
    ("settings", "tls", "cause"),
    [
        ({"tls_peer_ca": "ca.pem"}, None, "needs --tls-cert"),
        ({"tls_peer_ca": "missing.pem"}, recalld.Tls(cert="a.pem", key="a.key"), "missing.pem"),
        ({"lease": timedelta(0)}, None, "the lease"),
    ],
)
def test_a_setting_that_cannot_work_stops_a_node_at_its_start(nodes, settings, tls, cause):
    membership = Membership(nodes.url, str(nodes.objects), **settings)
    with (
        pytest.raises(recalld.InvalidArgumentError, match=cause),
        membership.service(nodes.folder / "a", open_embedder(), Budgets(), tls),
    ):
        pass
