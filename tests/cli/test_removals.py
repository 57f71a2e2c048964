import pytest


@pytest.fixture(autouse=True)
def memories(team):
    team.remember(vector=[1], id="private", user="oncall")
    team.remember(vector=[1], id="shared", agent="ci")


@pytest.mark.parametrize(("answer", "left"), [(b"y\n", 1), (b"n\n", 2), (b"", 2)])
def test_erase_deletes_only_after_a_yes(cli, team, answer, left):
    done = cli("erase", "--user", "oncall", stdin=answer)
    assert 'user "oncall"' in done.err
    assert team.count(all_users=True) == left
    assert ("\nout_of_reach  backups" in done.out) == (done.status == 0) == (left == 1)


def test_the_yes_option_erases_without_asking(cli, team):
    done = cli("erase", "--where", '{"agent": "ci"}', "--yes", "--json")
    assert (done.json["memories"], done.json["pending"], done.err) == (1, [], "")
    assert [memory.id for memory in team.list(all_users=True)] == ["private"]
