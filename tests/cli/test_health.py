from datetime import UTC, datetime

import recalld


def test_a_healthy_team_says_so(cli, team):
    assert cli("health").status == 1  # A mistyped team must not be called healthy.
    team.remember(vector=[1])
    assert cli("health") == (0, "Healthy.\n", "")
    found = cli("health", "--json").json
    assert (found["problems"], list(found["teams"])) == ([], [team.name])


def test_a_concern_names_its_memories_and_is_status_1(run, tmp_path):
    with recalld.open(tmp_path) as client:
        for name, count in (("few", 1), ("many", 20)):
            vain = {"id": [f"m{n}" for n in range(count)], "vector": [[1.0]] * count}
            client.team(name).load(vain | {"importance": [9] * count, "user": ["ada"] * count})
    status, out, _ = run("health", "--data", tmp_path)
    assert status == 1
    assert 'Team "many":\n! importance_inflation: 100.0%' in out
    assert "Look at: m0 (user=ada), m1 (user=ada)" in out
    status, out, _ = run("health", "--data", tmp_path, "--team", "few")
    assert status == 0
    assert "- importance_inflation" in out


def test_a_problem_is_status_1(run, tmp_path):
    with recalld.open(tmp_path, clock=lambda: datetime(2999, 1, 1, tzinfo=UTC)) as client:
        client.team("ahead").remember(vector=[1])
    status, out, _ = run("health", "--data", tmp_path)
    assert status == 1
    assert "behind the last write" in out
