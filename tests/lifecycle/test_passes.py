from types import SimpleNamespace
from unittest import mock

import pytest

from recalld import DeadlineExceededError, UnavailableError
from recalld.lifecycle import passes
from recalld.model.clock import Deadline
from recalld.v1.recalld_pb2 import Lifecycle
from tests.data import DAY, HOUR, QUERY, ids, scattered, table
from tests.endpoint import Endpoint
from tests.harness import eventually, paused
from tests.lifecycle.stories import archived, note, tiers, use


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda team: use(team, "m"),
        lambda team: note(team, "m", text="rewritten"),
        lambda team: note(team, "citing", user="ada", evidence=["m"]),
        lambda team: team.open_session("s"),
    ],
    ids=["recalled", "rewritten", "cited", "its session opened"],
)
def test_what_is_wanted_during_a_pass_is_not_hidden_by_it(team, clock, meanwhile):
    note(team, "m", session="s")
    note(team, "unwanted")
    clock.now += 8 * DAY
    with paused(lambda: team.compact(archive_after=DAY), passes, "_carry_out") as compaction:
        meanwhile(team)
    assert ids(compaction.result().steps) == list(archived(team)) == ["unwanted"]


def test_what_is_forgotten_during_a_pass_neither_returns_nor_takes_its_duplicate(team, clock):
    for id in "ab":
        note(team, id, text="the same", kind="event")
    clock.now += 8 * DAY
    with paused(lambda: team.compact(dedupe=True), passes, "_carry_out") as compaction:
        team.forget("b")
    assert (compaction.result().counts, tiers(team)) == ({}, {"a": "episodic"})


def test_a_pass_does_not_touch_the_successor_of_a_dropped_team(team, clock):
    note(team, "m")
    clock.now += 8 * DAY
    with paused(lambda: team.compact(archive_after=DAY), passes, "_carry_out") as compaction:
        team.drop()
        note(team, "m")
    with pytest.raises(UnavailableError, match="dropped"):
        compaction.result()
    assert tiers(team) == {"m": "long_term"}


def switch_model(team, url):
    team.reembed("start", model="new", url=url)
    assert eventually(lambda: team.reembed().phase == "ready")
    team.reembed("switch")


def test_a_switch_of_model_stops_a_pass_and_the_next_finishes_it(team, clock, serve_http):
    note(team, "m", kind="event")
    clock.now += 8 * DAY
    with paused(team.compact, passes, "_carry_out") as compaction:
        switch_model(team, serve_http(Endpoint))
    with pytest.raises(UnavailableError, match="reembedded"):
        compaction.result()
    assert team.compact().counts == {"idle": 1}
    assert team.recall("note m", mode="semantic")[0].cosine == pytest.approx(1, abs=0.02)


def test_the_background_keeps_the_way_back_to_a_callers_own_vectors(store, serve_http):
    note(store.team, "m", kind="event")
    switch_model(store.team, serve_http(Endpoint))
    store.clock.now += 8 * DAY
    store.node.watched_clock = SimpleNamespace(jumps_of_the_last_day=list)
    background_job(store.node)()
    assert store.team.reembed("rollback").phase == "none"


def background_job(node):
    with mock.patch.object(node, "repeat") as repeat:
        passes.schedule(node)
    return repeat.call_args.args[-1]


def test_a_pass_waits_for_the_one_before_no_longer_than_its_deadline(team, aging_store):
    note(team, "m")
    node = aging_store.node
    with paused(team.compact, passes, "_decide") as first:
        with pytest.raises(DeadlineExceededError):
            passes.run(node, node.team(team.name), Lifecycle(), False, Deadline.after(0))
        assert not first.done()


def test_the_background_pass_runs_every_six_hours_but_not_after_a_jump(store):
    store.team.policy(episodic_idle=HOUR)
    look = background_job(store.node)

    def tier_after(hours, id):
        note(store.team, id, kind="event")
        store.clock.now += hours * HOUR
        look()
        return tiers(store.team)[id]

    assert tier_after(48, "jumped") == "episodic"
    store.node.watched_clock = SimpleNamespace(jumps_of_the_last_day=list)
    expected = ["long_term", "episodic", "long_term"]
    assert [tier_after(hours, f"m{hours}") for hours in (2, 5, 3)] == expected


def test_a_missing_team_has_nothing_to_keep_up_and_is_not_made(any_db, any_team):
    team = any_team
    assert (team.compact().counts, team.unarchive(), team.archive("m")) == ({}, 0, 0)
    assert (team.health(), team.usage("m"), team.policy().agents) == ([], None, {})
    assert not team.feedback("trace", used=["m"])
    assert team.name not in any_db.teams()


def test_each_call_of_the_lifecycle_works_through_every_client(any_db, any_team):
    team = any_team
    team.load(table(QUERY + 0.1 * scattered(4), text=["note a", "note b", "note c", "note c"]))
    assert team.policy("yearly", topics=True) == team.policy()
    assert team.compact(dedupe=True).counts == {"duplicate": 1, "topic": 1}
    assert (team.archive("m0"), team.unarchive(reason="asked")) == (1, 1)
    assert ids(team.recall(vector=QUERY, tiers=["archive"], session="s")) == ["m2"]
    assert team.feedback(use(team, "m1").trace_id, used=["m1"])
    assert (team.usage("m1").useful, len(team.health())) == (1, 7)
    (topic,) = team.topics()
    assert team.publish(topic.id, to=f"{team.name}-org").text == topic.text
