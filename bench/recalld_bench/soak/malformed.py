"""Malformed and oversized requests are refused, under a cap on memory and time."""

import resource
import time
from collections import Counter
from pathlib import Path
from random import Random

import grpc
from grpc import StatusCode

from recalld.model import wire
from recalld.v1.recalld_pb2 import Answer, Call
from recalld_bench.soak import bad_requests
from recalld_bench.soak.endpoint import mock_endpoint
from recalld_bench.soak.model import Model, load_texts
from recalld_bench.soak.rig import Figures, Rig, Server, require

_MOST_GROWTH = 768 << 20  # A dozen copies of the largest message.
_HARD_CAP = 4 << 30  # Of address space that can be written. It shields the machine.
_MOST_SECONDS = 60
_REFUSALS = {
    StatusCode.INVALID_ARGUMENT,
    StatusCode.FAILED_PRECONDITION,
    StatusCode.RESOURCE_EXHAUSTED,
}
_STATUSES = {status.value[0]: status for status in StatusCode}


def run(rig: Rig) -> Figures:
    model, random = Model(rig.seed, rig.sizes.rows), Random(rig.seed)
    counts: Counter[bool] = Counter()
    with mock_endpoint() as endpoint, rig.server(*endpoint.options) as server:
        model.fill(server.team)
        cap, before = server.process.memory_info().data + _HARD_CAP, _peak_bytes(server)
        server.process.rlimit(resource.RLIMIT_DATA, (cap, cap))
        slowest, target = 0.0, server.db.team(bad_requests.TEAM)
        for _ in range(rig.sizes.cases):
            load_texts(target, {"s0": "row"}, "")
            for method in bad_requests.METHODS:
                raw, start = bad_requests.malformed(method, random), time.monotonic()
                counts[_is_refused(server, method, raw, random.random() < 0.5)] += 1
                slowest = max(slowest, time.monotonic() - start)
            target.drop()
        for method, raw in bad_requests.oversized():
            require(_is_refused(server, method, raw, False), f"an oversized {method} was taken")
        growth = _peak_bytes(server) - before
        require(growth < _MOST_GROWTH, f"memory grew by {growth >> 20:,} MiB")
        model.advance(server.team)
    model.check_reopened(rig.data)
    return {
        "refused": counts[True],
        "valid after all": counts[False],
        "slowest, ms": round(slowest * 1000),
        "memory growth, MiB": growth >> 20,
    }


def _is_refused(server: Server, method: str, raw: bytes, by_stream: bool) -> bool:
    stubs, status, message = server.transport.stubs, StatusCode.OK, ""
    try:
        if not wire.METHODS[method].is_unary:
            stubs[method](iter([raw]), timeout=_MOST_SECONDS)
        elif by_stream:
            call = Call(method=method, request=raw).SerializeToString()
            (answer,) = map(Answer.FromString, stubs["Exchange"](iter([call]), _MOST_SECONDS))
            status, message = _STATUSES[answer.code], answer.message
        else:
            stubs[method](raw, timeout=_MOST_SECONDS)
    except grpc.RpcError as error:
        status, message = error.code(), error.details() or ""
    require(
        status == StatusCode.OK or status in _REFUSALS,
        f"{method} of {len(raw):,} bytes, {raw[:200]!r}, gave {status.name}: {message}",
    )
    return status != StatusCode.OK


def _peak_bytes(server: Server) -> int:
    """The most that has ever been resident."""
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) << 10
