"""A write that is sent again is applied once, whichever nodes it goes through."""

from unittest import mock

import pytest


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
