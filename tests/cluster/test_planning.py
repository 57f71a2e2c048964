"""Plans, carried out on paper."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recalld import ConflictError
from recalld.cluster.planning import draining, evening_out
from recalld.v1.recalld_pb2 import ClusterNode, Placement

NODES = [ClusterNode(name=name, is_live=name != "e", is_draining=name == "d") for name in "abcde"]
NAMES = st.sampled_from("abcde")
TEAMS = st.lists(st.tuples(NAMES, st.sets(NAMES), st.integers(0, 1 << 26)), max_size=30).map(
    lambda teams: [
        Placement(team=str(n), owner=owner, replicas=sorted(replicas), snapshot_bytes=size)
        for n, (owner, replicas, size) in enumerate(teams)
    ]
)


def after(teams, plan):
    moved = {step.after.team: step.after for step in plan}
    assert len(moved) == len(plan)
    return [moved.get(team.team, team) for team in teams]


def heaviest(teams):
    loads = Counter()
    for team in teams:
        loads[team.owner] += team.snapshot_bytes + (1 << 20)
    return max(loads[name] for name in "abc")


@given(TEAMS)
def test_a_drained_node_keeps_nothing_and_only_fit_nodes_get_more(teams):
    for old, new in zip(teams, after(teams, [*draining("a", NODES, teams)]), strict=True):
        assert "a" not in (new.owner, *new.replicas)
        assert {new.owner, *new.replicas} - {old.owner, *old.replicas} <= {"b", "c"}


@given(TEAMS)
def test_evening_out_never_makes_the_heaviest_heavier(teams):
    assert heaviest(after(teams, [*evening_out(NODES, teams)])) <= heaviest(teams)


def test_equal_teams_are_shared_equally():
    teams = [Placement(team=str(number), owner="a") for number in range(9)]
    owners = Counter(team.owner for team in after(teams, [*evening_out(NODES, teams)]))
    assert owners == {"a": 3, "b": 3, "c": 3}


def test_a_replica_that_takes_over_from_a_drained_node_is_replaced():
    (step,) = draining("a", NODES, [Placement(team="t", owner="a", replicas=["b"])])
    assert (step.after.owner, step.after.replicas) == ("b", ["b", "c"])


def test_the_last_node_cannot_be_drained():
    with pytest.raises(ConflictError, match="must stay"):
        [*draining("a", NODES[:1], [Placement(team="t", owner="a")])]
