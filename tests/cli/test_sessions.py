import pytest

X = ("--vector", "[1, 0]")
USER = ("--user", "oncall")


def test_a_session_hands_its_summary_to_the_next(cli):
    id = cli("session", "open", "--agent", "ci", *USER).out.strip()
    cli("session", "append", id, "decision", "Use blue-green", *X, *USER)
    cli("session", "append", id, "failure", "Timed out", *X, *USER)
    events = cli("session", "events", id, *USER, "--json").json
    assert [event["event"] for event in events] == ["decision", "failure"]
    later = cli("session", "events", id, *USER, "--since", events[1]["observed_at"]).out
    assert later.startswith("failure      Timed out\n")

    cli("session", "close", id, *X, *USER, "--done", "Upgrade", "--open", "Docs", "--open", "DNS")
    assert cli("session", "list", *USER).out.endswith("done: Upgrade\n  open: Docs\n  open: DNS\n")
    assert cli("session", "list", *USER, "--agent", "scout", "--json").json == []
    boot = cli("boot", "--agent", "ci", *USER)
    assert boot.out.endswith("Done: Upgrade. Open: Docs; DNS.\n</memory>\n")
    assert "The handoff is fresh." in boot.err
    assert "stale" in cli("boot", "--agent", "ci", *USER, "--now=2999-01-01T00:00Z").err
    assert cli("boot", "--agent", "ci", *USER, "--json").json["handoff"]["session"] == id


def test_boot_says_what_is_wrong_with_its_pack(cli, team):
    team.remember("Use tabs", vector=[1, 0], id="a", kind="constraint")
    team.remember("Never use tabs", vector=[1, 0], id="b", kind="constraint")
    assert "contradicts itself in: b, a." in cli("boot").err
    assert "The pack is incomplete." in cli("boot", "--budget", 60).err


@pytest.mark.parametrize("command", ["events s", "close s", "append s action --vector [1]"])
def test_a_missing_session_is_status_1(cli, team, command):
    team.open_session("s", user="oncall")
    status, _, err = cli("session", *command.split())
    assert status == 1
    assert 'no session "s"' in err


def test_a_closed_session_is_an_error_and_not_missing(cli, team):
    team.open_session("s")
    assert cli("session", "close", "s").out == 'Closed session "s". It left no summary.\n'
    assert cli("session", "append", "s", "action", *X).status == 2
