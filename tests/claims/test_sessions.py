"""Sessions, and switching memory off."""

import json

import pytest

from recalld import ConflictError, Summary
from recalld.claims.sessions import summary_in
from recalld.v1.recalld_pb2 import Memory
from tests.data import HOUR, QUERY, START, ids, say, saying, scattered, table, texts

EVENTS = ["decision", "constraint", "failure", "checkpoint", "observation", "action", "reward"]


def test_events_are_read_in_order_or_by_time_and_take_their_sessions_agent_and_task(store):
    id = store.team.open_session(user="ada", agent="ci", task="t7").id
    for event in EVENTS:
        store.team.append(id, event, **saying("the same words"), user="ada")
        store.clock.now += HOUR
    for team in store.at_each_stage():
        events = team.events(id, user="ada")
        assert [each.event for each in events] == EVENTS
        assert {(each.agent, each.task, each.kind) for each in events} == {("ci", "t7", "event")}
        assert (
            team.events(id, user="ada", since=START + HOUR, until=START + 3 * HOUR) == events[1:3]
        )


def test_a_closed_session_keeps_its_outcome_and_a_summary_that_can_be_recalled(store):
    store.team.open_session("s1", agent="ci")
    store.clock.now += HOUR
    summary = {"done": ["migrated; twice", "测试"], "decided": ["use Postgres"], "open": []}
    closed = store.team.close_session("s1", outcome="success", **summary, vector=QUERY)
    assert (closed.outcome, closed.summary) == ("success", Summary(**summary))
    assert (closed.opened_at, closed.closed_at) == (START, START + HOUR)
    for team in store.at_each_stage():
        assert team.sessions() == [closed]
        assert ids(team.recall("Postgres", mode="keyword")) == [closed.summary_id]


def test_a_corrected_summary_stays_in_its_session(team):
    team.open_session("s1")
    id = team.close_session("s1", done=["it"], vector=QUERY).summary_id
    assert team.correct(id, **saying("Done: half of it.")).session == "s1"


def test_a_summary_rewritten_with_any_metadata_can_still_be_read():
    summary = summary_in(Memory(metadata=json.dumps({"done": [7, "\ud800"], "open": "all"})))
    assert (summary.done, summary.open) == (["7", "?"], [])


def test_opening_an_open_session_returns_it_but_not_to_another_agent(team):
    assert team.open_session("s1", agent="ci") == team.open_session("s1")
    with pytest.raises(ConflictError, match="another agent"):
        team.open_session("s1", agent="scout")


@pytest.mark.parametrize(("id", "cause"), [("closed", "is closed"), ("unknown", "no session")])
def test_only_an_open_session_takes_events_or_a_close(team, id, cause):
    team.close_session(team.open_session("closed").id)
    with pytest.raises(ConflictError, match=cause):
        team.append(id, "action", **saying("too late"))
    with pytest.raises(ConflictError, match=cause):
        team.close_session(id, done=["it"], vector=QUERY)
    assert team.count() == 0


def test_sessions_are_listed_from_the_last_opened(team):
    for id, agent in zip("abcd", ["ci", "scout"] * 2, strict=True):
        team.open_session(id, agent=agent)
    assert ids(team.sessions(limit=3)) == ["d", "c", "b"]
    assert (
        ids(team.sessions(agent="ci"))
        == ids(team.sessions(agent="ci", all_users=True))
        == ["c", "a"]
    )


@pytest.mark.parametrize("field", ["agent", "task"])
def test_memory_that_is_off_for_one_agent_or_task_gives_it_nothing_and_takes_nothing(store, field):
    whom = {field: "quiet"}
    say(store.team, "Be brief", id="rule", pinned=True)
    store.team.open_session("s1", **whom)
    store.team.switch(on=False, **whom)
    store.reopen()
    team = store.team
    hits, packs = (
        team.recall(vector=QUERY, **whom),
        [team.context("brief", **whom), team.boot(**whom)],
    )
    assert (hits, hits.off, [(pack.text, pack.off) for pack in packs]) == (
        [],
        True,
        [("", True)] * 2,
    )
    for write in (
        lambda: say(team, "noted", **whom),
        lambda: team.load(table(scattered(1), **whom)),
        lambda: team.append("s1", "action", **saying("noted")),
        lambda: team.open_session(**whom),
    ):
        with pytest.raises(ConflictError, match=f'off for {field} "quiet"'):
            write()
    assert texts(team.recall(vector=QUERY, **{field: "other"})) == ["Be brief"]
    team.switch(on=True, **whom)
    assert texts(team.recall(vector=QUERY, **whom)) == ["Be brief"]
