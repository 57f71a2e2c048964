"""The wire contract, through plain stubs."""

import time
from contextlib import closing, contextmanager
from functools import partial
from queue import SimpleQueue

import grpc
import pytest
from grpc import StatusCode

from recalld.access.keys import OWNER
from recalld.model import limits, wire
from recalld.model.clock import Deadline
from recalld.node.space import Space
from recalld.node.spool import Spool
from recalld.service import Service
from recalld.v1 import recalld_pb2 as pb
from tests.data import QUERY, ids
from tests.harness import PATIENCE, paused, spying_on
from tests.network import Stub

TEAM, VECTOR = "platform", QUERY.tobytes()
COUNT = pb.CountRequest(team=TEAM)


def write(request_id="", **fields):
    memory = pb.Memory(**{"vector": VECTOR} | fields)
    return pb.RememberRequest(team=TEAM, memory=memory, request_id=request_id)


def rows(count, **fields):
    return pb.LoadRequest(team=TEAM, memories=[pb.Memory(vector=VECTOR)] * count, **fields)


def envelope(method, request, **fields):
    return pb.Call(method=method, request=request.SerializeToString(), **fields)


def final_count(server):
    """Once every call under way has ended."""
    server.restart()
    return server.service.call(OWNER, "Count", COUNT, Deadline()).count


@contextmanager
def failing_with(code, cause):
    with pytest.raises(grpc.RpcError) as raised:
        yield
    assert raised.value.code() == code
    assert cause in raised.value.details()


def test_plain_unary_calls_need_no_sdk(stub):
    stored = stub.Remember(write(id="m0", metadata='{"n": 2}')).memory
    scope = pb.Scope(where='{"metadata.n": {"$gte": 2}}')
    (hit,) = stub.Recall(pb.RecallRequest(team=TEAM, vector=VECTOR, scope=scope)).hits
    assert (hit.memory, hit.score) == (stored, pytest.approx(1, abs=0.02))
    assert stub.Get(pb.GetRequest(team=TEAM, id="m0")).memory.vector == VECTOR
    assert stub.List(pb.ListRequest(team=TEAM)) == pb.ListResponse(memories=[stored])
    assert stub.ListTeams(pb.ListTeamsRequest()).teams == [TEAM]
    assert stub.Forget(pb.ForgetRequest(team=TEAM, scope=scope)).count == 1
    assert stub.Count(COUNT).count == 0


def test_a_write_cannot_set_the_fields_that_are_the_servers(stub):
    forged = write(version=9, sequence=9, ordinal=9, recorded_at={"seconds": 9, "nanos": 9})
    stored = stub.Remember(forged).memory
    assert (stored.version, stored.sequence, stored.ordinal) == (1, 1, 1)
    assert stored.recorded_at == stored.observed_at


def test_bad_requests_that_the_sdk_cannot_make_are_invalid_arguments(stub):
    for request, cause in [
        (write(vector=b"12345"), "5 bytes"),
        (write(parts=3), "3 x"),
        (write(metadata='{"n": NaN}'), "NaN"),
        (write(metadata="[" * 100_000), "nested"),
        (write(observed_at={"seconds": 1 << 60}), "observed_at"),
        (write(kind="é" * 100_000), "kind"),
    ]:
        with failing_with(StatusCode.INVALID_ARGUMENT, cause):
            stub.Remember(request)
    with failing_with(StatusCode.INVALID_ARGUMENT, "not valid"):
        stub.channel.unary_unary(wire.METHODS["Remember"].path)(b"\xff")
    assert stub.ListTeams(pb.ListTeamsRequest()).teams == []


def test_a_conflict_is_a_failed_precondition_however_long_its_message(stub):
    long = "😀" * (limits.NAME_LENGTH - 1)
    stub.Remember(write(id=long + "a", key=long))
    with failing_with(StatusCode.FAILED_PRECONDITION, "the key"):
        stub.Remember(write(id=long + "b", key=long))


def test_an_unexpected_failure_is_logged_and_its_text_is_not_sent(stub, monkeypatch, caplog):
    monkeypatch.setattr(Service, "call", lambda *_: {}["a secret"])
    with pytest.raises(grpc.RpcError) as raised:
        stub.Count(COUNT)
    assert raised.value.code() == StatusCode.INTERNAL
    assert "a secret" not in raised.value.details()
    assert "a secret" in caplog.text


def test_a_page_of_large_memories_stays_under_the_message_limit_of_a_plain_client(stub):
    for id in "abcde":
        stub.Remember(write(id=id, text="x" * limits.TEXT_LENGTH))
    pages = [stub.List(pb.ListRequest(team=TEAM))]
    while pages[-1].next:
        pages.append(stub.List(pb.ListRequest(team=TEAM, after=pages[-1].next)))
    assert [id for page in pages for id in ids(page.memories)] == list("abcde")
    assert max(page.ByteSize() for page in pages) < 4 << 20


def test_an_exchange_answers_in_order_and_outlives_its_failed_calls(stub):
    script = [
        (envelope("Remember", write()), StatusCode.OK),
        (envelope("Remember", write(kind="rumour")), StatusCode.INVALID_ARGUMENT),
        (envelope("Load", rows(1)), StatusCode.INVALID_ARGUMENT),
        (envelope("Remember", write(), timeout=1e-9), StatusCode.DEADLINE_EXCEEDED),
        (envelope("Count", COUNT), StatusCode.OK),
    ]
    answers = list(stub.Exchange(call for call, _ in script))
    assert [answer.code for answer in answers] == [status.value[0] for _, status in script]
    assert pb.CountResponse.FromString(answers[-1].response).count == 1


def test_a_write_whose_deadline_passes_before_its_commit_is_not_applied(server, stub):
    stub.Count(COUNT)  # Connecting is then no part of the deadline.
    late = partial(stub.Remember, write(), timeout=0.5)
    with spying_on(Service, "call") as served, paused(late, Space, "embed_missing") as call:
        assert call.exception(PATIENCE).code() == StatusCode.DEADLINE_EXCEEDED
        *_, deadline = served.call_args.args
        time.sleep(min(deadline.remaining(), 1))  # The server's is a little later than ours.
    assert final_count(server) == 0


def test_a_load_that_ends_before_its_last_message_writes_nothing(stub):
    with failing_with(StatusCode.INVALID_ARGUMENT, 'marked "last"'):
        stub.Load(iter([rows(600, last=False)]))
    assert stub.Count(COUNT).count == 0


@pytest.mark.parametrize("ending", ["cancelled", "disconnected"])
def test_a_load_that_is_abandoned_midway_writes_nothing(server, ending):
    # gRPC may show a server the end of the stream before the cancellation, so try many times.
    for _ in range(80):
        outbox = SimpleQueue()
        outbox.put(rows(1))
        with closing(Stub(server.address)) as stub:
            with paused(partial(stub.Load.future, iter(outbox.get, None)), Spool, "add") as started:
                load = started.result()
            stub.Count(COUNT)  # A round trip, in which the server goes back to wait for more.
            if ending == "cancelled":
                load.cancel()
        outbox.put(None)
    assert final_count(server) == 0


def test_a_repeated_request_gets_its_first_answer_and_undoes_no_later_change(stub):
    first, forget = write("r1", id="m0"), pb.ForgetRequest(team=TEAM, id="m1", request_id="r2")
    stub.Remember(write(id="m1"))
    answers = stub.Remember(first), stub.Forget(forget)
    later = [stub.Remember(write(id=id)).memory for id in ("m0", "m1")]
    assert (stub.Remember(first), stub.Forget(forget)) == answers
    assert list(stub.List(pb.ListRequest(team=TEAM)).memories) == later


def test_a_repeated_write_does_not_bring_back_a_memory_that_was_since_forgotten(stub):
    stub.Remember(write("r1", id="m0"))
    stub.Forget(pb.ForgetRequest(team=TEAM, id="m0"))
    with failing_with(StatusCode.FAILED_PRECONDITION, "since been forgotten"):
        stub.Remember(write("r1", id="m0"))
    assert stub.Count(COUNT).count == 0
