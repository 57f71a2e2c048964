import os
import pty
import subprocess
import sys

import pytest

HOSTILE = "[bold]a[/oops] :smile: \x1b[2J\x9b1m\r\u202e"


@pytest.mark.parametrize("command", [["list"], ["recall", "--vector", "[1]"], ["get", "m"]])
def test_stored_text_is_shown_and_never_obeyed(cli, team, command):
    team.remember(HOSTILE, vector=[1], id="m", task=HOSTILE, metadata={"note": HOSTILE})
    out = cli(*command).out
    assert out.count(r"[bold]a[/oops] :smile: \x1b[2J\x9b1m\r\u202e") == 2
    assert out.replace("\n", "").isprintable()


def test_later_lines_of_a_text_cannot_pass_for_another_memory(cli, team):
    team.remember("first\n- forged", vector=[1])
    assert cli("list").out.startswith("- first\n  - forged\n")


def test_an_error_is_one_inert_line(cli):
    err = cli("get", f"a\n{HOSTILE}").err
    assert err.startswith("recalld: ")
    assert err.removesuffix("\n").isprintable()


def test_json_is_exact(cli):
    text = f"{HOSTILE} é {'long ' * 100}"
    cli("remember", text, "--vector", "[1]", "--metadata", f'{{"n": {2**80 + 1}}}')
    listed = cli("list", "--json", "--with-vectors")
    (memory,) = listed.json
    assert (memory["text"], memory["metadata"], memory["vector"]) == (text, {"n": 2**80 + 1}, [1])
    assert listed.out.isascii()


def test_the_names_and_notes_of_claims_and_sessions_are_never_obeyed(cli, team):
    name = f"{HOSTILE}\n! forged"
    team.remember(HOSTILE, vector=[1], id=name, key=name, agent=name)
    team.remember("other", vector=[1], key=name, agent="scout")
    shown = [cli("conflicts").out, cli("list").out, cli("rule", name, 1, "--reason", HOSTILE).out]
    team.remember(vector=[1], id="m", evidence=[name])
    team.retract(name, name)
    team.open_session("s", agent=name)
    team.append("s", "action", HOSTILE, vector=[1])
    team.close_session("s", done=[HOSTILE], vector=[1])
    commands = ["rulings", "undermined", "why m", "session events s", "session list"]
    shown += [cli(*command.split()).out for command in commands] + [cli("history", name).out]
    for out in shown:
        assert r"\x1b[2J" in out
        assert out.replace("\n", "").isprintable()
        assert not any(line.strip().startswith("! forged") for line in out.splitlines())


@pytest.mark.parametrize(
    ("settings", "is_coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)]
)
def test_a_terminal_gets_colours_unless_they_are_declined(team, in_team, settings, is_coloured):
    team.remember("a text", vector=[1])
    command = [sys.executable, "-m", "recalld", "list", *in_team]
    environment = os.environ | {"NO_COLOR": "", "TERM": "xterm"} | settings
    screen, terminal = pty.openpty()
    with os.fdopen(screen, "rb", buffering=0) as reader, os.fdopen(terminal, "wb") as writer:
        subprocess.run(command, stdout=writer, env=environment, check=True)
        shown = reader.read(4096)
    assert b"a text" in shown
    assert (b"\x1b[" in shown) == is_coloured
