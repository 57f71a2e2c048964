from datetime import UTC, datetime, timedelta

import pytest

from recalld import Verify

X = ("--vector", "[1, 0]")
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("write", "action"),
    [
        (["Friday", "--agent", "ci"], "Superseded"),
        (["Monday", "--agent", "ci"], "Repeated"),
        (["Monday", "--agent", "scout"], "Corroborated"),
        (["Friday", "--agent", "scout"], "Disputed"),
        (["Friday", "--agent", "scout", "--source", "synthetic"], "Outweighed"),
        (["Friday", "--agent", "ci", "--observed-at", LONG_AGO.isoformat()], "Late"),
    ],
)
def test_a_write_that_adds_no_memory_says_what_it_did(cli, write, action):
    first = cli("remember", "Monday", *X, "--key", "day", "--agent", "ci")
    second = cli("remember", *write, *X, "--key", "day")
    assert (first.err, second.out) == ("", first.out)
    assert second.err.startswith(f"{action}: ")
    assert ("stays current: Monday" in second.err) == (action in ("Outweighed", "Late"))


def test_a_correction_joins_the_history(cli, team):
    team.remember("Monday", vector=[1, 0], id="m", key="day", task="t", user="oncall")
    correction = ["correct", "m", "Friday", *X, "--user", "oncall", "--if-version", 1]
    assert cli(*correction, "--json").json["action"] == "superseded"
    assert cli(*correction).status == 2
    versions = cli("history", "--key", "day", "--task", "t", "--user", "oncall", "--json").json
    assert [version["status"] for version in versions] == ["superseded", "current"]
    assert cli("history", "m", "--user", "oncall").out.splitlines()[::2] == [
        "v1  Monday",
        "v2  Friday",
    ]


def test_a_shared_memory_is_missing_from_a_users_own_scope(cli, team):
    team.remember(vector=[1, 0], id="m")
    assert cli("retract", "m", "--user", "oncall").status == 1
    assert team.count() == 1


def test_why_prints_each_source_under_what_cites_it(cli, team):
    for id, evidence in {"log": [], "guess": ["log"], "plan": ["guess", "gone"]}.items():
        team.remember(f"The {id}", vector=[1, 0], id=id, evidence=evidence)
    assert cli("retract", "log", "--reason", "misread").out == 'Retracted "log" as wrong.\n'
    assert cli("undermined", "--json").ids == ["guess", "plan"]
    out = cli("why", "plan").out
    tree = ["- The plan", "  - The guess", "    - The log", "  - (missing)"]
    assert [line for line in out.splitlines() if "- " in line] == tree
    assert "! retracted as wrong: misread" in out
    assert cli("why", "plan", "--json").json["grounds"][-1]["memory"]["status"] == "wrong"


def test_a_claim_is_due_until_it_is_renewed_or_refuted(cli, team):
    check = Verify("ask the vendor", timedelta(days=1))
    for id in "abc":
        team.remember(vector=[1, 0], id=id, verify=check, observed_at=LONG_AGO)
    assert "overdue for a check since 2020-01-02T00:00:00Z: ask the vendor" in cli("due").out
    assert "how: ask the vendor, every: 1d" in cli("get", "a").out
    assert cli("verify", "a").out.startswith('Renewed "a". It is next due at ')
    assert cli("verify", "b", "--refuted").out == 'Retracted "b" as outdated.\n'
    assert cli("retract", "c", "--outdated", "--json").json["status"] == "outdated"
    assert cli("due", "--json").json == []
