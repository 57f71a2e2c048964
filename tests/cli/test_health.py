from datetime import UTC, datetime

import recalld


def test_a_healthy_store_says_so(run, address):
    assert run("health", "--server", address) == (0, "Healthy.\n", "")
    assert run("health", "--server", address, "--json").json["problems"] == []


def test_a_problem_is_status_1(run, tmp_path):
    with recalld.open(tmp_path, clock=lambda: datetime(2999, 1, 1, tzinfo=UTC)) as client:
        client.team("ahead").remember(vector=[1])
    status, out, _ = run("health", "--data", tmp_path)
    assert status == 1
    assert "behind the last write" in out
