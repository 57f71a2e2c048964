"""A team has one owner, and is whole on whichever node that is."""

from functools import partial
from unittest import mock

import pytest

from recalld import Budgets, ConflictError, CorruptionError, MovedError, UnavailableError
from recalld.cluster import duties, routing
from recalld.cluster.objects import Objects
from recalld.cluster.rows import TeamRows
from tests.data import DAY, QUERY, START, ids, numbered, say, scattered, table, texts
from tests.endpoint import Endpoint
from tests.harness import at_once, eventually, paused, spying_on
from tests.operations.storied import readable, write_story


def log_length(nodes):
    return nodes.sql("SELECT count(*) FROM recalld.log")[0][0]


@pytest.mark.parametrize("has_snapshot", [False, True])
def test_all_of_a_team_survives_a_move_a_restart_and_a_lost_disk(nodes, has_snapshot):
    nodes.start("a", "b")
    write_story(team := nodes.team("b"), nodes.clock)
    if has_snapshot:
        team.optimize()
    assert bool(log_length(nodes)) != has_snapshot
    before = readable(team)
    team.move("b")
    assert (readable(team), nodes.holders()) == (before, {"b": True})
    nodes.stop("a")
    for restart in (nodes.restart, nodes.lose_disk):
        restart("b")
        assert readable(nodes.team("b")) == before
    assert not nodes.team("b").once("mail", user="ada")
    assert nodes.client("b").doctor().damage == []


def test_a_restarted_node_takes_up_its_copy_without_the_object_store(nodes):
    nodes.start("a")
    nodes.team("a").load(table(scattered(100)))
    nodes.team("a").optimize()
    nodes.restart("a")
    with mock.patch("recalld.cluster.objects.Objects.fetch", side_effect=AssertionError):
        assert nodes.team("a").count() == 100


def test_a_deposed_owner_cannot_write_and_its_change_is_made_once_by_the_next(nodes):
    nodes.start("a", "b")
    say(nodes.team("a"), "first")
    nodes.depose("a")
    say(nodes.team("b"), "second")
    assert nodes.holders() == {"a": True, "b": True}
    say(nodes.team("a"), "third")
    assert nodes.holders() == {"a": False, "b": True}
    assert texts(nodes.team("a").list()) == ["first", "second", "third"]


def test_a_change_that_reached_only_the_nodes_own_disk_is_not_there_afterwards(nodes, monkeypatch):
    monkeypatch.setattr(routing, "_PATIENCE", -nodes.lease_seconds)
    nodes.start("a")
    say(nodes.team("a"), "kept")
    with mock.patch.object(TeamRows, "append", side_effect=MovedError("cut off")):
        with pytest.raises(MovedError):
            say(nodes.client("a", timeout=0.3).team("platform"), "lost")
        assert texts(nodes.team("a").list()) == ["kept"]
        nodes.stop("a")
    nodes.start("b")
    say(nodes.team("b"), "in its place")
    nodes.start("a")
    nodes.team("a").move("a")
    assert texts(nodes.team("a").list()) == ["kept", "in its place"]


def test_an_append_whose_answer_is_lost_is_applied_once(nodes):
    nodes.start("a")
    append, failures = TeamRows.append, [MovedError("cut off")]

    def unanswered(*arguments):
        append(*arguments)
        if failures:
            raise failures.pop()

    with mock.patch.object(TeamRows, "append", unanswered):
        assert nodes.team("a").once("pay")
    assert (failures, log_length(nodes)) == ([], 1)


def test_an_owner_whose_lease_may_have_run_out_serves_no_read(nodes):
    nodes.start("a")
    say(nodes.team("a"), "first")
    nodes["a"].lease._heartbeat.stop()
    nodes["a"].lease._until = 0
    with pytest.raises(MovedError, match="no lease"):
        nodes.roaming(timeout=0.3).team("platform").count()


def test_no_call_fails_and_none_is_doubled_while_a_team_moves_about(nodes, connect):
    nodes.start("a", "b", "c")
    say(operator := nodes.team("a"), "first", id="first")
    teams, moving = [nodes.roaming(connect=connect).team("platform"), nodes.team("c")], [True]

    def write(team, user):
        count = 0
        while moving:
            count += 1
            assert say(team, f"note {count}", id="same", user=user).version == count
            assert team.get("same", user=user).version == count
        return count

    def move():
        try:
            for node in "bcab":
                operator.move(node)
        finally:
            moving.clear()

    counts = at_once(*map(partial(partial, write), teams * 2, "wxyz", strict=True), move)[:-1]
    assert [len(operator.history("same", user=user)) for user in "wxyz"] == counts
    assert eventually(lambda: nodes.sql("SELECT node FROM recalld.copies") == [("b",)])


def test_use_counts_go_with_a_team(nodes):
    nodes.start("a", "b")
    say(team := nodes.team("a"), "used", id="m")
    team.recall(vector=QUERY)
    team.move("b")
    assert team.usage("m").recalls == 1


def test_a_long_log_becomes_a_snapshot_by_itself(nodes, monkeypatch):
    monkeypatch.setattr(duties, "_QUIET", 0)
    nodes.start("a")
    for prefix in "mn":
        nodes.team("a").load(table(scattered(1500), prefix))
        assert eventually(lambda: not log_length(nodes))
    assert eventually(lambda: len([*nodes.objects.glob("*/teams/*/*")]) == 1)
    nodes.lose_disk("a")
    assert nodes.team("a").count() == 3000


def test_no_snapshot_is_due_while_one_is_being_taken(nodes, monkeypatch):
    is_due = duties._is_snapshot_due
    monkeypatch.setattr(duties, "_is_snapshot_due", lambda copy: False)
    monkeypatch.setattr(duties, "_QUIET", 0)
    nodes.start("a")
    nodes.team("a").load(table(scattered(1500)))
    copy = nodes["a"].copies.open["platform"]
    assert eventually(lambda: is_due(copy))
    with paused(partial(nodes["a"].take_snapshot, copy), Objects, "put"):
        assert not is_due(copy)


def test_a_team_is_uploaded_again_only_if_it_has_changed(nodes):
    nodes.start("a")
    (team := nodes.team("a")).load(table(scattered(100)))
    team.optimize()
    with spying_on(Objects, "put") as put:
        team.optimize()
        assert not put.called
        team.reshard(2)
        assert put.called


def test_a_damaged_snapshot_is_reported_and_a_damaged_segment_is_rebuilt(nodes):
    nodes.start("a")
    nodes.team("a").load(table(scattered(100)))
    nodes.team("a").optimize()
    next(nodes.objects.rglob("*.npy")).write_bytes(b"damage")
    nodes.lose_disk("a")
    assert ids(nodes.team("a").recall(vector=scattered(100)[7], k=1)) == ["m7"]
    (table_file := next(nodes.objects.rglob("*.sst"))).write_bytes(b"damage")
    nodes.lose_disk("a")
    with pytest.raises(CorruptionError, match="object store"):
        nodes.team("a").count()
    table_file.unlink()
    with pytest.raises(UnavailableError, match="lacks a file"):
        nodes.team("a").count()


def test_an_idle_team_leaves_a_full_disk_and_comes_back(nodes):
    nodes.start("a", budgets=Budgets(idle=DAY / 1e6, l2_segments=1))
    (team := nodes.team("a")).load(table(scattered(100)))
    assert eventually(lambda: not nodes.sql("SELECT node FROM recalld.copies"))
    assert ids(team.list()) == numbered("m", 100)


def test_a_team_is_resharded_and_reembedded_and_its_replica_follows(nodes, serve_http):
    nodes.start("a", "b")
    say(team := nodes.team("b"), "a note", id="m")
    team.replicate(["b"])
    team.reshard(2)
    team.reembed("start", model="new", url=serve_http(Endpoint))
    assert eventually(lambda: team.reembed().phase == "ready")
    team.reembed("switch")
    nodes.stop("a")
    assert (team.stats().shards, team.stats().model) == (2, "new")
    assert team.recall("a note", mode="semantic")[0].cosine == pytest.approx(1, abs=0.02)


def test_calls_about_several_teams_reach_each_on_its_own_node(nodes):
    nodes.start("a", "b")
    db = nodes.client("b")
    for name in ("one", "two"):
        say(db.team(name), name, id=name, observed_at=START)
    assert [placement.owner for placement in db.cluster().teams] == ["a", "b"]
    assert (db.teams(), db.doctor().teams, db.team("missing").count()) == (["one", "two"], 2, 0)
    assert db.team("one").split("two", where={"id": "one"}).memories == 1
    assert (ids(db.team("one").list()), ids(db.team("two").list())) == ([], ["two", "one"])
    assert nodes.sql("SELECT count(*) FROM recalld.teams") == [(2,)]
    with pytest.raises(ConflictError, match="only a cache"):
        db.backup(nodes.folder / "backup")
