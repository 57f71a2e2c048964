"""kill -9, while writes, loads, forgets and merges are all under way."""

import os
import signal
import threading
from contextlib import closing
from functools import partial
from itertools import count, cycle

import grpc
import pytest

import recalld
from recalld.client.calls import memories, teams
from recalld.server.process import spawn
from tests.data import QUERY, scattered, table
from tests.harness import PATIENCE, at_once
from tests.network import Stub


class Writer:
    """Changes one user's memories, and knows the two states that a crash may leave them in."""

    def __init__(self, user):
        self.user = user
        self.acknowledged = self.attempted = {}  # From id to text.
        self._steps = count()

    def step(self, stub):
        number = next(self._steps)
        text, state = f"step {number}", self.acknowledged
        if number % 7 == 6:
            doomed = list(state)[::2]
            self.attempted = {id: state[id] for id in state if id not in doomed}
            where = {"id": {"$in": doomed}}
            stub.Forget(memories.forget("platform", where=where, user=self.user).request)
        elif number % 7 == 3:
            rows = table(scattered(20, seed=number), f"l{number % 3}-", user=self.user, text=text)
            self.attempted = state | dict.fromkeys(rows["id"].to_pylist(), text)
            stub.Load(iter(memories.load("platform", rows).request))
        else:
            fields = {"vector": QUERY, "id": f"m{number % 11}", "user": self.user}
            self.attempted = state | {fields["id"]: text}
            stub.Remember(memories.remember("platform", text, **fields).request)
        self.acknowledged = self.attempted

    def check(self, team):
        found = {memory.id: memory.text for memory in team.list(user=self.user)}
        assert found in (self.acknowledged, self.attempted)
        hits = team.recall(vector=QUERY, k=1000, user=self.user)
        assert sorted((hit.id, hit.text) for hit in hits) == sorted(found.items())
        self.acknowledged = found


def reshard(counts, stub):
    stub.SetPolicy(teams.configure("platform", shards=next(counts)).request)
    stub.Optimize(teams.optimize("platform").request)


def kill_while_busy(server, work):
    """Repeat each step in a thread, and kill the server once each has had its number of turns."""
    ready = threading.Semaphore(0)

    def repeat(step, turns):
        with pytest.raises(grpc.RpcError) as ended:
            for turn in range(10_000):
                if turn == turns:
                    ready.release()
                step(stub)
        assert ended.value.code() == grpc.StatusCode.UNAVAILABLE

    def kill():
        busy = all(ready.acquire(timeout=PATIENCE) for _ in work)
        os.kill(server.pid, signal.SIGKILL)
        assert busy

    with closing(Stub(server.address)) as stub:
        at_once(*(partial(repeat, *each) for each in work), kill)


def test_a_killed_server_keeps_all_that_it_acknowledged_and_nothing_that_it_forgot(tmp_path):
    writers = [Writer(user) for user in ("ada", "kim", "kim-lee")]
    work = [(writer.step, 40) for writer in writers] + [(partial(reshard, cycle([2, 3, 1])), 2)]
    for _ in range(3):
        with spawn(tmp_path) as server:
            kill_while_busy(server, work)
        with recalld.open(tmp_path) as db:
            for writer in writers:
                writer.check(db.team("platform"))
