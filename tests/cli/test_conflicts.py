import shlex

import pytest


def dispute(team, id="day", user=None):
    team.remember("Monday", vector=[1], id=id, key="day", agent="ci", user=user)
    team.remember("Friday", vector=[1], key="day", agent="scout", user=user)


@pytest.mark.parametrize("command", ["conflicts", "list", "recall --vector [1]", "get day"])
def test_both_sides_are_shown(cli, team, command):
    dispute(team)
    out = cli(*command.split()).out
    assert out.index("Friday") < out.index("Monday")


@pytest.mark.parametrize("id", ["it's $HOME", "--help"])
def test_the_suggested_command_settles_the_conflict(run, cli, team, id):
    dispute(team, id, user="oncall")
    _, suggestion = cli("conflicts", "--all-users").out.split("To settle it: recalld ")
    done = run(*shlex.split(suggestion.replace("VERSION", "1")))
    assert done.out == "Version 1 stands, as version 3: Monday\n"
    assert team.conflicts(all_users=True) == []


def test_rulings_are_listed_and_move_the_weights(cli, team):
    dispute(team)
    assert cli("conflicts", "--json").json[0]["rivals"][0]["text"] == "Monday"
    cli("rule", "day", 1, "--reason", "per the calendar")
    assert cli("rulings").out.startswith("- v1 over v2: per the calendar\n")
    assert cli("rulings", "--json").json[0]["losers"] == [2]
    before = team.stats().weights.recency
    assert cli("refit", "--json").json["recency"] == team.stats().weights.recency < before
