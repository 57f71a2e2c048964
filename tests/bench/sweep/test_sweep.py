import inspect
import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import recalld
from recalld.cli.app import app
from recalld_bench.sweep import doors, run
from recalld_bench.sweep.cases import JOBS, READS, WRITES
from recalld_bench.sweep.results import Costs

CASES = [*READS, *WRITES, *JOBS]
# `recalld bench cluster` and `recalld bench reshard` time these.
ELSEWHERE = {"move", "replicate", "db.cluster", "db.drain", "db.rebalance", "cancel_reshard"}
WITH_NO_COMMAND = {
    "load",
    "load_new",
    "optimize",
    "prolong",
    "recall_batch",
    "db.health",
    "list: first page",
    "list: distinct",
}


def sweep(*options):
    result = CliRunner().invoke(app, ["bench", "sweep", *options], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(autouse=True)
def one_round(monkeypatch):
    monkeypatch.setattr(run, "_SLOW_MS", float("inf"))
    for name in ("_READ_ROUNDS", "_WRITE_ROUNDS", "_JOB_ROUNDS"):
        monkeypatch.setattr(run, name, 0)


def test_every_method_of_the_sdk_has_a_case():
    def methods(kind):
        return {name for name, _ in inspect.getmembers(kind, callable) if name[0] != "_"}

    own = {f"db.{name}" for name in methods(recalld.Client) - {"team", "close"}}
    assert (methods(recalld.Team) | own) - {case.verb for case in CASES} == ELSEWHERE


def run_in_this_process(arguments, environment=None):
    result = CliRunner().invoke(app, arguments, env=environment, catch_exceptions=False)
    assert result.exit_code <= 1, (arguments[:2], result.output)


def test_every_case_runs_through_each_door_that_has_it(monkeypatch):
    monkeypatch.setattr(doors, "run_command", run_in_this_process)
    chosen = [f"--door={door}" for door in ("embedded", "grpc", "http", "cli")]
    costs = json.loads(sweep("--rows=200", "--shape=usual", *chosen, "--json"))["costs"]
    timed = {each["call"]: each["ms"].keys() for each in costs}
    assert timed.keys() == {case.name for case in CASES if case.shapes[0].name == "usual"}
    assert all(by >= {"embedded", "grpc"} for by in timed.values())
    assert {call for call, by in timed.items() if "http" not in by} == doors._NOT_ONE_REQUEST
    assert {call for call, by in timed.items() if "cli" not in by} == WITH_NO_COMMAND


def test_a_call_goes_through_all_five_doors():
    # In a process of its own, because the MCP client needs a real standard error.
    options = ["bench", "sweep", "--rows=200", "--shape=usual", "--only=correct: text"]
    report = subprocess.check_output([sys.executable, "-m", "recalld", *options], text=True)
    assert [door for door in doors.DOORS[1:] if f"  {door} " in report] == list(doors.DOORS[1:])


def test_the_other_teams_grow_from_size_to_size():
    shapes = ["--shape=documents", "--shape=superseded"]
    options = ["--rows=400", "--rows=200", "--door=embedded", "--only=get", "--only=as_of"]
    costs = json.loads(sweep(*shapes, *options, "--json"))["costs"]
    assert ("recall: as_of", "superseded") in {(each["call"], each["shape"]) for each in costs}
    assert all(list(each["ms"]["embedded"]) == ["200", "400"] for each in costs)
    assert [each["excess"] for each in costs] == sorted((c["excess"] for c in costs), reverse=True)


def test_the_excess_is_that_of_the_worst_step_through_the_most_direct_door():
    ms = {"grpc": {100: 3.0, 10_000: 99.0, 1_000_000: 600.0}, "embedded": {100: 2.0, 10_000: 20.0}}
    costs = Costs("recall", "usual", "SEARCH", ms | {"http": {100: 3.5}})
    assert costs.excess == pytest.approx(3.0)
    assert [costs.added_by(door) for door in ("grpc", "http", "cli")] == [1.0, 0.5, None]
