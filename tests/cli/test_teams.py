import pytest


@pytest.fixture(autouse=True)
def one_memory(team):
    team.remember(vector=[1, 0, 0])


def test_a_written_team_is_listed_and_shown(run, cli, address, team):
    assert team.name in run("team", "list", "--server", address).out.splitlines()
    stats = cli("team", "show", "--json").json
    assert (stats["memories"], stats["dimension"]) == (1, 3)
    again = run("team", "show", team.name, "--server", address, "--json").json
    assert again | {"caches": stats["caches"]} == stats


@pytest.mark.parametrize(("answer", "left"), [(b"y\n", 0), (b"n\n", 1), (b"\n", 1), (b"", 1)])
def test_drop_deletes_only_after_a_yes(cli, team, answer, left):
    outcome = cli("team", "drop", stdin=answer)
    assert "[y/N]" in outcome.err
    assert (team.count(), outcome.status) == (left, left)


def test_the_yes_option_drops_without_asking(cli, team):
    assert cli("team", "drop", "--yes", "--json") == (0, "true\n", "")
    assert team.count() == 0


def test_drop_never_guesses_the_team(run, cli, address, team):
    assert "name one team" in run("team", "drop", "--yes", "--server", address).err
    assert "name one team" in cli("team", "drop", "another", "--yes").err
    assert team.count() == 1


def test_a_missing_team_is_status_1(run, address):
    assert run("team", "show", "nothing", "--server", address).status == 1


def test_configure_changes_only_what_it_is_given(cli, team):
    assert "36.5d" in cli("team", "configure", "--stale-after", "36.5d").out.split()
    options = ["--shards", 2, "--memory-budget", 4096, "--language", "german"]
    stats = cli("team", "configure", *options, "--json").json
    settings = [stats[name] for name in ("shards", "memory_budget", "language", "stale_after")]
    assert settings == [2, 4096, "german", 36.5 * 86_400]


def test_an_agent_that_is_switched_off_is_told_so(cli):
    assert cli("team", "switch", "off", "--agent", "ci").out == 'Memory is off for agent "ci".\n'
    for command, status in {"recall": 0, "context": 0, "boot": 0, "remember": 2}.items():
        done = cli(command, "--vector", "[1, 0, 0]", "--agent", "ci")
        assert (done.status, done.out) == (status, "")
        assert "switched off" in done.err
    assert cli("team", "switch", "on", "--agent", "ci", "--json").json["agents_off"] == []


@pytest.mark.parametrize("command", ["team switch off --agent ci", "erase --user oncall --yes"])
def test_a_mistyped_team_does_not_pass_for_success(run, address, command):
    assert run(*command.split(), "--team", "nothing", "--server", address).status == 1
