"""A short run of the faults of `recalld bench cluster`, and that its checker can fail."""

from dataclasses import replace
from functools import partial

import pytest

from recalld_bench.cluster.faults import FAULTS
from recalld_bench.cluster.history import ABSENT, FORGOTTEN, Call, violations
from recalld_bench.cluster.scenarios import cluster_targets
from recalld_bench.cluster.traffic import ALONE
from recalld_bench.cluster.trial import plan_faults, run_faults
from recalld_bench.soak.outcomes import Outcome, outcome_of
from tests.harness import lacking


def test_a_cluster_keeps_its_promises_through_each_fault_and_a_real_loss_is_caught(monkeypatch):
    """One test, since a cluster is slow to start. The last fault deletes an acknowledged write."""
    plan, begun = [*plan_faults(list(FAULTS), len(FAULTS), seed=0), "theft"], []
    monkeypatch.setitem(FAULTS, "theft", lambda s: s.cluster.db.team(ALONE).forget("counter 1"))
    run = partial(run_faults, plan=plan, seed=0, lease=0.5, announce=begun.append)
    outcome = outcome_of("faults", run)
    if outcome.verdict == "not run":
        lacking(f"the faults need PostgreSQL and SeaweedFS: {outcome.cause}")
    assert "theft" in begun[-1], f"{begun[-1]}\n{outcome.cause}\n{outcome.server_log}"
    heading, violation = outcome.cause.splitlines()
    assert ALONE in heading
    assert violation.startswith("lost or stale") and "'counter 1'" in violation


def call(verb, at, version=ABSENT, text="", caller="ada", **fields):
    return replace(Call(verb, caller, "id", version, text, 0, "done", at, at + 0.1), **fields)


write, read, guard = (partial(call, verb) for verb in ("write", "read", "guard"))
TWO_VERSIONS = [write(0, 1, "one", sequence=1), write(5, 2, "two", sequence=2)]

BROKEN = [
    ("lost or stale", [read(9, ABSENT, caller="kim")]),
    ("lost or stale", [read(5.2, 1, "one", caller="kim", by_owner=True)]),
    ("lost or stale", [read(5.2, 1, "one")]),  # Its own write, at a replica.
    ("lost or stale", [read(6.2, 1, "one", caller="kim")]),
    ("back again", [write(6, FORGOTTEN), read(6.2, 2, "two")]),
    ("was also", [write(6, 2, "a rival", sequence=3)]),
    ("acknowledged 2 times", [write(6, 3, "three", sequence=2)]),
    ("ran backwards", [write(6, 3, "three", sequence=9), write(7, 4, "four", sequence=8)]),
    ("applied twice", [read(6, 3, "two")]),
    ("though refused", [write(6, 3, "three", answer="refused"), read(7, 3, "three")]),
    ("nobody had made", [write(3, 2, "early", answer="refused")]),
    ("nobody had written", [read(6, 3, "made up")]),
    ("nobody had written", [read(3, 2, "two")]),
    ("won 2 times", [guard(6), guard(7)]),
    ("another had won", [guard(6, answer="refused")]),
]
SOUND = [
    [read(5.2, 1, "one", caller="kim")],  # At a replica, within its bound.
    [read(5.05, 1, "one", by_owner=True), read(5.05, 2, "two", by_owner=True)],
    [write(6, 3, "three", answer="unknown"), read(7, 2, "two"), read(8, 3, "three")],
    [write(6, FORGOTTEN, answer="unknown"), read(7, 2, "two"), read(8, ABSENT)],
    [write(5.05, 2, "a rival", answer="refused")],
    [guard(6, answer="unknown"), guard(7, answer="refused")],
]


@pytest.mark.parametrize(("words", "calls"), BROKEN)
def test_the_checker_finds_each_broken_promise(words, calls):
    (violation,) = violations(TWO_VERSIONS + calls)
    assert words in violation


@pytest.mark.parametrize("calls", SOUND)
def test_the_checker_allows_what_is_promised(calls):
    assert violations(TWO_VERSIONS + calls) == []


@pytest.mark.parametrize(
    ("verdict", "judged"), [("passed", "met"), ("failed", "missed"), ("not run", "not measured")]
)
def test_the_faults_meet_their_target_only_by_running_and_passing(verdict, judged):
    assert cluster_targets([Outcome("faults", verdict, 1)])[0].verdict == judged
