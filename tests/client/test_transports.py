"""What the SDK does about slow servers, lost answers and many callers."""

import asyncio
import socket
import subprocess
import sys
from contextlib import closing
from functools import partial

import numpy as np
import pytest

import recalld
from recalld import DeadlineExceededError, InvalidArgumentError, UnavailableError
from recalld.client import attempts
from recalld.model import limits
from recalld.service import Service
from tests.data import QUERY, numbered, scattered, table
from tests.harness import PATIENCE, at_once, paused, spying_on
from tests.network import Relay

# For each call: how to make it on a team of three, what it returns, and how many there are then.
CHANGES = {
    "Remember": (lambda team: team.remember(vector=QUERY).version, 1, 4),
    "Forget": (lambda team: team.forget(where={"id": {"$ne": "m0"}}), 2, 1),
    "Load": (lambda team: team.load({"vector": scattered(600).tolist()}), 600, 603),
    "Correct": (lambda team: team.correct("m0", vector=QUERY, if_version=1).version, 2, 3),
    "Retract": (lambda team: team.retract("m0", if_version=1).status, "wrong", 2),
    "Once": (lambda team: team.once("pay"), True, 3),
}


@pytest.fixture
def relay(server):
    with closing(Relay(server)) as relay:
        yield relay


@pytest.fixture
def nowhere():
    """An address that is bound, so that it is nobody else's, but where nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@pytest.mark.parametrize("restart", [False, True], ids=["same server", "across a restart"])
@pytest.mark.parametrize("method", CHANGES)
def test_a_change_whose_answer_is_lost_is_retried_and_applied_once(
    server, relay, connect, method, restart
):
    change, answer, count = CHANGES[method]
    with connect(relay.address) as db:
        team = db.team("platform")
        team.load(table(scattered(3)))
        with (
            spying_on(Service, "call") as served,
            paused(partial(change, team), Service, "call", after=True) as call,
            relay.severed(),
        ):
            call.resume()
            if restart:
                server.restart()
        assert (call.result(), team.count(), served.call_count) == (answer, count, 2)


@pytest.mark.parametrize("streams", [attempts.STREAMS, 0], ids=["on a stream", "unary"])
def test_a_late_call_times_out_and_its_answer_is_never_taken_for_the_next(
    server, connect, streams, monkeypatch
):
    for transport in ("grpc_blocking", "grpc_async"):
        monkeypatch.setattr(f"recalld.client.{transport}.STREAMS", streams)
    with connect(server.address, timeout=0.5) as db:
        team = db.team("platform")
        team.load(table(scattered(2)))
        with paused(partial(team.get, "m0"), Service, "call", after=True) as late:
            assert isinstance(late.exception(PATIENCE), DeadlineExceededError)
        assert team.get("m1").id == "m1"


def test_a_call_with_an_empty_answer_is_made_once(server, connect):
    with connect(server.address) as db, spying_on(Service, "call") as served:
        assert db.team("platform").count() == 0
    assert served.call_count == 1


def test_one_client_gives_each_of_many_threads_its_own_answers(any_team):
    def work(user):
        written = [any_team.remember(vector=vector, user=user) for vector in scattered(4)]
        assert list(any_team.list(user=user)) == written

    at_once(*(partial(work, user) for user in numbered("u", attempts.STREAMS + 8)))


def test_a_cancelled_task_leaves_no_answer_for_the_next(server):
    async def scenario():
        async with recalld.aio.connect(server.address) as db:
            team = db.team("platform")
            await team.load(table(scattered(2)))
            for turns in range(8):
                task = asyncio.create_task(team.get("m0"))
                for _ in range(turns):
                    await asyncio.sleep(0)
                task.cancel()
                assert (await team.get("m1")).id == "m1"

    asyncio.run(scenario())


def test_an_async_client_serves_one_event_loop_after_another(server):
    db = recalld.aio.connect(server.address)
    written = asyncio.run(db.team("platform").remember(vector=QUERY))
    assert asyncio.run(db.team("platform").get(written.id)) == written
    asyncio.run(db.close())


def test_a_server_that_is_not_there_is_named(nowhere, connect):
    with connect(nowhere, timeout=0.5) as db, pytest.raises(UnavailableError, match=nowhere):
        db.teams()


def test_a_request_over_the_message_limit_is_refused_before_it_is_sent(server, connect):
    vectors = np.ones(limits.MESSAGE_BYTES // 4, np.float32).reshape(-1, limits.DIMENSION)
    with connect(server.address) as db:
        with pytest.raises(InvalidArgumentError, match=f"{limits.MESSAGE_BYTES >> 20} MiB"):
            db.team("platform").remember(vector=vectors)
        assert db.teams() == []


def test_a_closed_client_says_so(server, store, connect):
    with connect(server.address) as remote:
        for db in (remote, store.db):
            db.close()
            with pytest.raises(UnavailableError, match="closed"):
                db.teams()


def test_closing_a_client_between_the_attempts_of_a_call_ends_it_as_unavailable(nowhere):
    db = recalld.connect(nowhere)
    with paused(db.teams, attempts.Attempts, "pause_after", after=True) as call:
        db.close()
    assert isinstance(call.exception(), UnavailableError)


def test_a_program_that_only_connects_imports_neither_numba_nor_faiss(server):
    program = f"""
import sys, recalld
with recalld.connect("{server.address}") as db:
    db.team("platform").load({{"vector": [[1.0, 2.0]]}})
    print(len(db.team("platform").recall(vector=[1, 2])), {{"numba", "faiss"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "1 set()\n"
