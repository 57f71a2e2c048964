import pytest

from tests.data import QUERY, say


def tensions(team, **scope):
    return {hit.id: hit.in_tension_with for hit in team.recall(vector=QUERY, **scope)}


@pytest.mark.parametrize(
    "other", ["Ada runs Postgres 15", "Bob runs Postgres 16", "Ada never runs Postgres 16"]
)
def test_hits_that_differ_in_a_number_a_name_or_a_negation_are_marked_and_both_stay(team, other):
    for id, text in {"a": "Ada runs Postgres 16", "b": other, "c": "Lunch is at noon"}.items():
        say(team, text, id=id)
    assert tensions(team) == {"a": ["b"], "b": ["a"], "c": []}
    assert "in tension with b> Ada runs Postgres 16" in team.context(vector=QUERY).text


@pytest.mark.parametrize("fields", [{"kind": "event"}, {"key": "db"}, {"user": "kim"}], ids=str)
def test_events_keyed_claims_and_other_users_memories_are_never_in_tension(team, fields):
    say(team, "Staging runs Postgres 16", id="a", user="ada")
    say(team, "Staging runs Postgres 15", id="b", **fields)
    assert tensions(team, all_users=True) == {"a": [], "b": []}
