"""A write that is sent again is applied once, whichever nodes it goes through."""

from unittest import mock

import pytest

from recalld import DeadlineExceededError, MovedError
from recalld.cluster import routing
from recalld.cluster.rows import TeamRows
from tests.data import say


@pytest.mark.parametrize("user", [None, "ada"])
def test_a_write_is_the_same_at_the_owner_and_through_another_node(nodes, user):
    nodes.start("a", "b")
    nodes.team("a").once("first")
    key = None
    if user:
        admin = nodes.client("a").create_key(role="admin", all_teams=True).secret
        bound = nodes.client("a", api_key=admin).create_key(role="write", all_teams=True, user=user)
        key = bound.secret
    teams = [nodes.client(name, api_key=key).team("platform") for name in "ab"]
    with mock.patch("recalld.client.calls.memories.request_id", return_value="same"):
        assert [team.once("pay", user=user) for team in teams] == [True, True]
    assert not teams[0].once("pay", user=user)


def test_a_write_is_not_refused_for_a_version_that_never_reaches_the_log(nodes, monkeypatch):
    monkeypatch.setattr(routing, "_PATIENCE", -nodes.lease_seconds)
    nodes.start("a")
    say(nodes.team("a"), "first", id="count")
    team = nodes.client("a", timeout=0.3).team("platform")
    with mock.patch.object(TeamRows, "append", side_effect=MovedError("cut off")):
        for text in ("in doubt", "its rival"):
            with pytest.raises((MovedError, DeadlineExceededError)):
                say(team, text, id="count", if_version=1)
