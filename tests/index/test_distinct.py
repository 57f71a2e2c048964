from random import Random

import pytest

from recalld import InvalidArgumentError
from tests.data import DAY, say, scattered, table


def test_each_string_of_the_live_memories_in_scope_is_listed_once_and_in_order(store):
    draws, team = Random(0), store.team
    for prefix in "abc":
        colours = [draws.choice(["common", "gone", f"rare {n % 40}"]) for n in range(200)]
        rows = {"metadata": [{"colour": colour} for colour in colours]}
        rows["user"] = draws.choices(["", "ada", "kim"], k=200)
        rows["ttl"] = draws.choices([DAY, None], k=200)
        team.load(table(scattered(200), prefix, **rows))
    say(team, "a number", metadata={"colour": 7})
    team.forget(where={"metadata.colour": "gone"}, all_users=True)
    store.clock.now += DAY
    expected = sorted({memory.metadata["colour"] for memory in team.list(user="ada")} - {7})
    assert 10 < len(expected) < 41
    for team in store.at_each_stage():
        for size in (1, 7, 1000):
            listed = list(team.list(user="ada", distinct="metadata.colour", page_size=size))
            assert [memory.metadata["colour"] for memory in listed] == expected
            assert {memory.user for memory in listed} == {"", "ada"}


def test_a_field_is_listed_through_every_client(any_team):
    for number, agent in enumerate(["scout", "ci", None, "scout"]):
        say(any_team, f"note {number}", agent=agent)
    assert [memory.agent for memory in any_team.list(distinct="agent")] == ["ci", "scout"]
    with pytest.raises(InvalidArgumentError, match="no field"):
        list(any_team.list(distinct="colour"))
