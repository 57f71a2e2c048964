"""A clock that jumps by 11 hours, each way."""

import pytest

from recalld import Verify
from tests.data import HOUR, QUERY, START, ids, say, texts

JUMP = 11 * HOUR


@pytest.mark.parametrize("jump", [JUMP, -JUMP], ids=["forward", "back"])
def test_a_jump_is_reported_and_neither_it_nor_its_undoing_disorders_anything(store, jump):
    team = store.team
    team.open_session("s1")
    assert store.db.health().ok
    for text, now in (("Oslo", START), ("Lima", START + jump), ("Kyoto", START)):
        store.clock.now = now
        say(team, text, key="city")
        team.append("s1", "action", text, vector=QUERY)
    health = store.db.health()
    assert [round(each.by / HOUR) for each in health.clock_jumps] == [jump / HOUR, -jump / HOUR]
    assert "11.0 hours" in health.problems[0]
    for team in store.at_each_stage():
        for memories in (team.history(key="city"), team.events("s1")):
            assert texts(memories) == ["Oslo", "Lima", "Kyoto"]
            assert (times := [memory.recorded_at for memory in memories]) == sorted(times)
        lima = team.history(key="city")[1].recorded_at
        assert texts(team.recall(vector=QUERY, where={"key": "city"})) == ["Kyoto"]
        assert texts(team.recall(vector=QUERY, where={"key": "city"}, as_of=lima)) == ["Lima"]


def test_what_a_jump_forward_expires_comes_back_with_the_clock(store):
    say(store.team, "brief", id="brief", ttl=HOUR)
    store.clock.now += JUMP
    assert [team.count() for team in store.at_each_stage()] == [0, 0, 0]
    store.clock.now = START
    assert ids(store.team.recall(vector=QUERY)) == ["brief"]


def test_a_jump_back_while_the_store_is_closed_is_reported_and_stretches_no_shelf_life(store):
    before = say(store.team, "before")
    with store.closed():
        store.clock.now -= JUMP
    assert "11.0 hours behind" in store.db.health().problems[0]
    after = say(store.team, "after", ttl=HOUR, verify=Verify("look", HOUR))
    assert after.observed_at == after.recorded_at > before.recorded_at
    assert after.expires_at == after.due_at == store.clock.now + HOUR
