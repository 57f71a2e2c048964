"""Whole runs, against a real server on loopback."""

import json
import signal
import subprocess
import sys
import tempfile
import threading
from dataclasses import replace

import psutil
import pytest
from typer.testing import CliRunner

import recalld
from recalld.service.calls import CALLS
from recalld_bench.cli import app
from recalld_bench.load import studies
from recalld_bench.load.findings import read_report
from recalld_bench.load.interrupts import endings_held
from recalld_bench.load.spec import Spec
from recalld_bench.load.testbed import TEAM_PREFIX, open_testbed
from recalld_bench.load.traffic import Pace
from tests.harness import PATIENCE

SMALL = {"teams": 2, "memories": 200, "dimension": 16, "users": 2, "writes": 0.3, "filtered": 0.3}
BRIEF = ["--duration=0.2s", "--warm-up=0", "--timeout=60s", "--streams=4"]
BRIEF += [f"--set={key}={value}" for key, value in SMALL.items()]
PACE = Pace(rate=200, duration=0.2, warm_up=0, timeout=60, streams=4)
USERS_TEAM = f"{TEAM_PREFIX}0"


@pytest.fixture
def db(server):
    """Checks afterwards that the server holds the user's team, unchanged, and no other."""
    with recalld.connect(server.address) as db:
        db.team(USERS_TEAM).remember("mine", vector=[1, 2], outcome="written")
        yield db
        assert (db.teams(), db.team(USERS_TEAM).stats().sequence) == ([USERS_TEAM], 1)


@pytest.fixture
def bench(server, db):
    return lambda *words: CliRunner().invoke(app, [*words, *BRIEF, "--server", server.address])


@pytest.fixture
def testbed(server, db):
    return lambda **keys: open_testbed(Spec(**SMALL | keys), server.address, lambda _: None)


def test_load_writes_its_reports_and_exits_with_one_for_a_missed_slo(bench, tmp_path, monkeypatch):
    monkeypatch.setattr(studies, "_RATE_SHARES", (0.5,))
    monkeypatch.setattr(studies, "_RECALL_TARGETS", (1.0,))
    done = bench("load", "--slo=p50=1us", "--slo=recall=0.8", f"--out={tmp_path / 'out'}")
    assert (done.exit_code, "missed" in done.stdout) == (1, True)
    report = read_report(tmp_path / "out")
    assert [check.met for check in report.checks] == [False, True, True]
    (run,) = report.runs
    assert run.trial.reads.count + run.trial.writes.count == 40
    assert [trial.rate for trial in run.by_rate] == [100, 200]
    assert run.by_recall_target[0].recall.mean == 1  # The server and the grader agree exactly.
    assert (tmp_path / "out/report.html").read_text().count("<img") == 3


def test_capacity_measures_a_server_of_its_own_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before = psutil.Process().children()
    words = ["capacity", "--slo=p50=50s", "--max-rate=200", "--fleet-rate=250", "--json", *BRIEF]
    done = CliRunner().invoke(app, words)
    assert done.exit_code == 0, done.output
    report = json.loads(done.stdout)
    assert report["capacity"] == {"rate": 200, "missed_at": None, "is_lower_bound": True}
    figures = {each["name"]: each for each in report["fleet"]["figures"]}
    assert (figures["Nodes"]["amount"], figures["Disk"]["basis"]) == (2, "measured")
    assert figures["RAM"]["amount"] > 2 * 50e6
    assert (list(tmp_path.iterdir()), psutil.Process().children()) == ([], before)


def test_each_step_of_the_ablation_changes_one_thing(bench):
    done = bench("ablation", "--json", "--set=dimension=384", "--set=recall_target=1")
    runs = json.loads(done.stdout)["runs"]
    assert [run["footprint"]["stores"] for run in runs] == [1, 2, 2, 2]
    assert [run["workload"]["cache"] for run in runs] == [False, False, False, True]
    codes = [run["footprint"]["code_bytes"] for run in runs]
    assert codes[0] == codes[1] > codes[2] == codes[3]
    assert [run["trial"]["recall"]["mean"] for run in runs] == [1] * 4


def test_hybrid_recall_is_graded_and_each_trial_starts_from_the_same_memories(testbed, db):
    with testbed(send="both", teams=1, labels=3) as bed:
        bed.trial(PACE)
        trial = bed.trial(PACE)
        (name,) = set(db.teams()) - {USERS_TEAM}
        assert db.team(name).count(all_users=True) == 200 + trial.writes.count
    assert (trial.recall.queries, trial.recall.mean > 0.8) == (trial.reads.count, True)


def test_a_server_that_refuses_or_stalls_has_every_request_counted(testbed, server, monkeypatch):
    released = threading.Event()

    def refuse(*_):
        raise recalld.ConflictError("not today")

    with testbed(writes=0) as bed:
        monkeypatch.setitem(CALLS, "Recall", refuse)
        refused = bed.trial(PACE)
        monkeypatch.setitem(CALLS, "Recall", lambda *_: refuse(released.wait(PATIENCE)))
        stalled = bed.trial(replace(PACE, timeout=0.05))
        released.set()
    assert (refused.errors, refused.reads) == ({"FAILED_PRECONDITION: not today": 40}, None)
    assert (stalled.timeouts, stalled.reads.ms("p50")) == (40, pytest.approx(50, rel=0.002))


def test_teams_are_removed_when_the_load_fails(bench, server, monkeypatch):
    def refuse(*_):
        raise recalld.ConflictError("not today")

    monkeypatch.setitem(CALLS, "Optimize", refuse)
    assert str(bench("load").exception) == "not today"


@pytest.mark.parametrize(
    ("ending", "call"), [(signal.SIGINT, "Remember"), (signal.SIGTERM, "Load")]
)
def test_teams_are_removed_when_a_signal_comes_during_a_write(
    db, server, monkeypatch, request, ending, call
):
    reached, signalled, original = (
        threading.Event(),
        threading.Event(),
        CALLS[call],
    )

    def held_up(*arguments):
        reached.set()
        signalled.wait(PATIENCE)
        return original(*arguments)

    monkeypatch.setitem(CALLS, call, held_up)
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))
    words = ["bench", "load", *BRIEF, "--duration=1m", "--server", server.address]
    with subprocess.Popen([sys.executable, "-m", "recalld", *words], stderr=subprocess.PIPE) as run:
        reached.wait(PATIENCE)
        generators = psutil.Process(run.pid).children()
        run.send_signal(ending)
        signalled.set()
        assert b"Traceback" not in run.communicate(timeout=PATIENCE)[1]
    assert run.returncode == 130
    assert not any(each.is_running() for each in generators)


def test_a_held_signal_lets_its_block_finish_and_a_second_does_not():
    steps = []
    with pytest.raises(KeyboardInterrupt), endings_held(most=1):
        for step in range(3):
            steps.append(step)
            signal.raise_signal(signal.SIGTERM)
    assert steps == [0, 1]
