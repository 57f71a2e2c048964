"""The soak's checks fail when they should."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

from recalld.model import wire
from recalld_bench.cli import app
from recalld_bench.errors import MissingRequirementError
from recalld_bench.soak.every_write import WRITES
from recalld_bench.soak.fsync import acknowledgements
from recalld_bench.soak.model import Model, vectors
from recalld_bench.soak.rig import TEAM, BrokenPromiseError, require
from recalld_bench.soak.scenarios import SCENARIOS
from recalld_bench.soak.trend import late_growth

LOG = "9</d/rocksdb/000004.log>"
STEPS = {
    "write": f'1 write({LOG}, "x", 1) = 1',
    "write begins": f'1 write({LOG}, "x", 1 <unfinished ...>',
    "write ends": "1 <... write resumed>) = 1",
    "sync": f"2 fdatasync({LOG}) = 0",
    "sync begins": f"2 fdatasync({LOG} <unfinished ...>",
    "sync ends": "2 <... fdatasync resumed>)    = 0",
    "sync fails": f"2 fdatasync({LOG}) = -1 EIO (Input/output error)",
    "sync another": "2 fdatasync(8</d/rocksdb/000003.log>) = 0",
    "ack": '1 write(3</dev/null>, "acknowledged alone Once", 23) = 23',
}


@pytest.mark.parametrize(
    ("steps", "is_durable"),
    [
        ("write, sync, ack", True),
        ("write begins, write ends, sync begins, sync ends, ack", True),
        ("write, ack, sync", False),
        ("sync begins, write, sync ends, ack", False),
        ("write begins, sync, write ends, ack", False),
        ("write, sync begins, ack, sync ends", False),
        ("write, sync fails, ack", False),
        ("write, sync another, ack", False),
    ],
)
def test_only_a_whole_sync_between_a_write_and_its_acknowledgement_counts(steps, is_durable):
    (seen,) = acknowledgements(STEPS[step] for step in steps.split(", "))
    assert seen.is_durable == is_durable


def test_the_fsync_proof_leaves_out_only_calls_that_acknowledge_no_data():
    others = {"Recall", "RecallBatch", "Context", "GatherContext", "Prewarm", "Count", "History"}
    others |= {"Why", "WhyNot", "Export", "Backup", "ReadErasures", "Exchange"}
    others |= {"Optimize", "Doctor", "AuditRecall"}  # These only tend the index.
    others |= {"Feedback"}  # Use counts may be lost.
    others |= {"Place", "PlanPlaces", "Follow"}  # PostgreSQL keeps what these change.
    calls = {name for name in wire.METHODS if not name.startswith(("Get", "List"))}
    assert calls - others == WRITES


@pytest.mark.parametrize("fault", ["lost", "back again"])
def test_the_model_notices_a_memory_that_is(store, fault):
    model, team = Model(0, 10), store.db.team(TEAM)
    model.fill(team)
    model.check(team)
    if fault == "lost":
        team.forget(min(model.writers[0].acknowledged), user="ada")
    else:
        team.remember("forgotten", vector=vectors(1, 0)[0], user="ada")
    with pytest.raises(BrokenPromiseError, match="ada"):
        model.check(team)


def test_a_trend_is_a_leak_and_not_a_filling_cache_a_sawtooth_or_a_spike():
    time = np.arange(121.0)
    settled = np.minimum(time, 40) * 10 + time % 7 * 20 + (time == 120) * 1000
    assert late_growth(settled) == pytest.approx(0, abs=5)
    assert late_growth(settled + time) == pytest.approx(60, abs=5)


def cannot_run(rig):
    raise MissingRequirementError("strace is not on PATH")


@pytest.mark.parametrize(
    ("only", "verdicts", "status"),
    [
        (["crash"], ["passed"], 0),
        (["crash", "fsync"], ["passed", "not run"], 2),
        (["disk", "fsync", "crash"], ["failed", "not run", "passed"], 1),
    ],
)
def test_the_command_exits_with_0_only_if_all_ran_and_passed(monkeypatch, only, verdicts, status):
    monkeypatch.setitem(SCENARIOS, "crash", lambda rig: {"kills": rig.sizes.rounds})
    monkeypatch.setitem(SCENARIOS, "fsync", cannot_run)
    monkeypatch.setitem(SCENARIOS, "disk", lambda rig: require(False, "a write is lost"))
    result = CliRunner().invoke(app, ["soak", "--json", *(f"--only={name}" for name in only)])
    report = json.loads(result.stdout)
    assert ([each["verdict"] for each in report["scenarios"]], result.exit_code) == (
        verdicts,
        status,
    )
    assert (report["sizes"]["rounds"], report["sizes"]["mixed_seconds"]) == (200, 1200)
