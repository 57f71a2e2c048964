import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from recalld.cli.commands import COMMANDS, load

HEAVY = {
    *("faiss", "filelock", "httpx", "numba", "numpy", "onnxruntime", "psycopg", "pyarrow"),
    *("recalld_bench", "regex", "rocksdict", "starlette", "uvicorn"),
}


def process(*arguments, **streams):
    command = [sys.executable, "-m", "recalld", *arguments]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, **streams)


def imported_by(*arguments):
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules)); "
        "from recalld.cli.app import main; main()"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, *arguments], text=True)
    return set(printed.splitlines()[-1].split())


def test_the_version_is_the_installed_one(run):
    assert run("--version").out == f"recalld {version('recalld')}\n"


def test_help_gives_each_command_one_line_under_a_heading(run):
    _, sections = run("--help").out.split("\nMemories:\n")
    assert "\nConflicts:\n  conflicts " in sections
    assert "\n   " not in sections


def test_the_benchmarks_are_mounted(run):
    assert "peers" in run("bench", "--help").out


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_line_in_the_help_is_the_start_of_its_own_help(name):
    assert COMMANDS[name].summary == load(name).get_short_help_str(limit=66)


def test_a_mistyped_command_is_met_with_the_nearest(run):
    assert "Did you mean 'recall'" in run("recal", "--help").err


def test_help_imports_neither_the_sdk_nor_any_command():
    imported = imported_by("--help")
    assert not imported & {*HEAVY, "google.protobuf", "grpc", "pydantic", "rich"}
    ours = {name.removeprefix("recalld.") for name in imported if name.startswith("recalld.")}
    assert ours == {"cli", "cli.app", "cli.commands", "model", "model.errors"}


@pytest.mark.parametrize("form", [["--mode", "keyword"], ["--vector", "[1]", "--json"]])
def test_a_recall_from_a_server_imports_nothing_heavy(team, in_team, form):
    team.remember("deploys are on Friday", vector=[1])
    imported = imported_by("recall", "deploys", *form, *in_team)
    assert "rich" not in imported
    assert "recalld.cli.recalls" in imported
    assert not imported & {*HEAVY, "recalld.cli.serve"}


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_closed_pipe_is_quiet(team, in_team, form):
    team.remember("text", vector=[1])
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as closed:
        done = process("list", *form, *in_team, stdout=closed)
    assert (done.returncode, done.stderr) == (1, "")


def test_a_character_that_the_terminal_lacks_is_spelled_out(team, in_team, monkeypatch):
    team.remember("→", vector=[1])
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    assert r"\u2192" in process("list", *in_team, stdout=subprocess.PIPE).stdout
