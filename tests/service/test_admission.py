import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from recalld import ConflictError, DeadlineExceededError, InvalidArgumentError, OverloadedError
from recalld.client import attempts
from recalld.model.clock import Deadline
from recalld.service import Service, admission, lanes
from recalld.service.admission import Admission
from tests.data import QUERY, scattered, table
from tests.harness import PATIENCE, at_once, eventually, paused, spying_on


def enter(door, team, deadline=None, at=None):
    turn = threading.get_ident(), at or time.monotonic()
    return door.enter([team], "", "batch", turn, deadline or Deadline.after(PATIENCE)), turn


@pytest.fixture
def door():
    """Two teams have called, so each takes turns."""
    door = Admission(lambda team: 0)
    for team in ("quiet", "noisy"):
        door.leave(*enter(door, team))
    return door


def test_a_team_waits_behind_its_own_calls_and_no_other_team_does(door, monkeypatch):
    monkeypatch.setattr(lanes.Lane, "relieve", lambda *_: None)
    held = enter(door, "noisy")
    with ThreadPoolExecutor(1) as thread:
        second = thread.submit(lambda: door.leave(*enter(door, "noisy")))
        door.leave(*enter(door, "quiet"))
        with pytest.raises(DeadlineExceededError):
            enter(door, "noisy", Deadline.after(0.02))
        assert not second.done()
        door.leave(*held)
        second.result(PATIENCE)
    assert (door.in_flight, door.count_waiting()) == (0, 0)


def test_a_call_that_is_blocked_does_not_hold_up_its_team(door):
    together = threading.Barrier(8)

    def call():
        held = enter(door, "noisy")
        together.wait(PATIENCE)
        door.leave(*held)

    at_once(*[call] * 8)
    assert door.in_flight == 0


@pytest.mark.parametrize("has_neighbour", [True, False])
def test_a_long_call_rests_only_if_another_team_has_called_since_it_began(
    door, monkeypatch, has_neighbour
):
    monkeypatch.setattr(admission, "_PRESSING", 0)
    monkeypatch.setattr(admission, "_LATELY", PATIENCE)
    lane, turn = enter(door, "noisy")
    if has_neighbour:
        door.leave(*enter(door, "quiet"))
    for _ in range(2):
        door.give_way(lane, turn)
    assert bool(lane.rests_until) == has_neighbour


@pytest.mark.parametrize(
    ("noisy_steps", "noisy_calls", "grace", "rests"),
    [(2, 5, PATIENCE, False), (2, 5, 0, True), (0, 5, PATIENCE, True), (2, 1, PATIENCE, True)],
)
def test_a_queue_beside_a_resting_teams_longer_one_has_time_to_clear(
    door, monkeypatch, noisy_steps, noisy_calls, grace, rests
):
    monkeypatch.setattr(lanes.Lane, "relieve", lambda *_: None)
    for name, seconds in {"_PRESSING": 0, "_LATELY": PATIENCE, "_CATCHING_UP": grace}.items():
        monkeypatch.setattr(admission, name, seconds)
    door.give_way(*(first := enter(door, "quiet")))  # Only a turn that was waited for is timed.
    with ThreadPoolExecutor(1) as thread:
        noisy = enter(door, "noisy")
        thread.submit(lambda: door.leave(*enter(door, "quiet")))
        assert eventually(door.count_waiting)
        for _ in range(noisy_steps):
            door.give_way(*noisy)
        door.leave(*noisy)
        door.leave(*enter(door, "noisy"))
        noisy[0].calls = noisy_calls
        door.leave(*first)
    assert bool(first[0].rests_until) == rests


def test_a_crowded_node_sheds_the_busy_team_and_admits_the_quiet(monkeypatch):
    monkeypatch.setattr(admission, "CROWD", 5)
    door = Admission(lambda team: 0)
    for _ in range(5):
        enter(door, "noisy")
    with pytest.raises(OverloadedError):
        enter(door, "noisy")
    enter(door, "quiet")
    assert door.in_flight == 6


def test_a_rate_allows_a_seconds_calls_and_refills():
    door = Admission(lambda team: 4)

    def admitted(at):
        count = 0
        with pytest.raises(OverloadedError, match="4 calls a second"):
            while count < 100:
                door.leave(*enter(door, "ours", at=at))
                count += 1
        return count

    assert [admitted(at) for at in (100, 100.5, 200)] == [4, 2, 4]


@pytest.mark.parametrize("streams", [attempts.STREAMS, 0], ids=["on a stream", "unary"])
def test_a_full_queue_sheds_and_the_sdk_tries_again_a_few_times(
    server, connect, streams, monkeypatch
):
    for transport in ("grpc_blocking", "grpc_async"):
        monkeypatch.setattr(f"recalld.client.{transport}.STREAMS", streams)
    monkeypatch.setattr(attempts, "_SHED_PAUSES", (0, 0))
    monkeypatch.setattr(admission, "FEW", 1)
    monkeypatch.setattr(admission, "LANE_ROOM", 1)
    with connect(server.address) as db, paused(db.team("noisy").count, Service, "_run"):
        with spying_on(Service, "call") as served, pytest.raises(OverloadedError, match="busy"):
            db.team("noisy").count()
        assert (served.call_count, db.team("quiet").count()) == (3, 0)


def test_a_rate_quota_counts_a_batchs_queries_and_changes_at_once(server, connect):
    with connect(server.address) as db:
        team, queries = db.team("ours"), scattered(3)
        team.remember(vector=QUERY)
        assert team.configure(max_rate=2).max_rate == 2
        with pytest.raises(InvalidArgumentError, match="smaller batch"):
            team.recall_batch(queries)
        team.configure(max_rate=0)
        assert len(team.recall_batch(queries)) == 3


def test_a_full_team_takes_new_versions_but_no_new_memories(team):
    team.configure(max_memories=2)
    for id in ("a", "b", "a"):
        team.remember(vector=QUERY, id=id)
    for write in (partial(team.remember, vector=QUERY), partial(team.load, table(scattered(3)))):
        with pytest.raises(ConflictError, match="quota of 2"):
            write()
    team.forget("a")
    team.remember(vector=QUERY, id="c")
    assert team.count() == 2


def test_writers_at_once_do_not_pass_the_quota(team):
    team.configure(max_memories=5)
    with ThreadPoolExecutor(16) as threads:
        writes = [threads.submit(team.remember, vector=vector) for vector in scattered(32)]
    assert (sum(not write.exception() for write in writes), team.count()) == (5, 5)
