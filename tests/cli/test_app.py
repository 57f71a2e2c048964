import os
import subprocess
import sys
from importlib.metadata import version

import pytest


def process(*arguments, python_options=(), **streams):
    command = [sys.executable, *python_options, "-m", "recalld", *arguments]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, **streams)


def test_the_version_is_the_installed_one(run):
    assert run("--version").out == f"recalld {version('recalld')}\n"


def test_help_gives_each_command_one_line_under_a_heading(run):
    _, sections = run("--help").out.split("\nMemories:\n")
    assert "\nConflicts:\n  conflicts " in sections
    assert "\n   " not in sections


def test_the_benchmarks_are_mounted(run):
    assert "peers" in run("bench", "--help").out


def test_help_and_a_recall_from_a_server_import_no_engine_or_benchmark(in_team):
    for arguments in (["--help"], ["recall", "--vector", "[1]", *in_team]):
        done = process(*arguments, python_options=["-X", "importtime"], check=True)
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "typer" in imported
        assert not imported & {"numba", "faiss", "onnxruntime", "psycopg", "recalld_bench.peers"}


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
