"""Ten times the load that the server can take. It may shed or be late, and must not be wrong."""

import time
from collections import Counter
from functools import partial
from itertools import compress
from typing import Any

from grpc import StatusCode

from recalld.v1.recalld_pb2 import Call
from recalld_bench.load.spec import Spec
from recalld_bench.load.traffic import Pace, Traffic
from recalld_bench.soak.demand import Demand
from recalld_bench.soak.model import Model
from recalld_bench.soak.rig import PATIENCE, Figures, Rig, Server, require

_FACTOR = 10
_TIMEOUT = 2.0
_MOST_REQUESTS = 100_000
_MOST_GROWTH = 1 << 30
_SHED = (StatusCode.RESOURCE_EXHAUSTED, StatusCode.CANCELLED)  # By the service, and by gRPC.
_BEARABLE = {StatusCode.OK, StatusCode.DEADLINE_EXCEEDED, *_SHED}


def run(rig: Rig) -> Figures:
    model, seconds = Model(rig.seed, rig.sizes.rows), rig.sizes.burst_seconds
    # Recalls so costly that one process can send ten times as many as are answered.
    spec = Spec(memories=rig.sizes.rows, send="both", k=1000, recall_target=1, writes=0.2)
    with rig.server() as server:
        model.fill(server.team)
        demand = Demand(server, spec, rig.seed)
        capacity = _capacity(demand, 10 + int(10 * seconds))
        rate, before = _FACTOR * capacity, server.heap_bytes()
        traffic = demand.traffic(Pace(rate, min(seconds, _MOST_REQUESTS / rate), 0, _TIMEOUT, 0))
        with model.writing(server.team, pause=0.05):
            codes, offered, peak = _flood(server, traffic)
        counts = Counter(codes)
        require(not (odd := counts.keys() - _BEARABLE), f"calls failed with {odd}")
        require(peak - before < _MOST_GROWTH, f"memory grew by {peak - before >> 20:,} MiB")
        of_writes = zip(traffic.written.ids, compress(codes, traffic.is_write), strict=True)
        acknowledged = {id for id, code in of_writes if code == StatusCode.OK}
        require(acknowledged <= demand.written(), "an acknowledged write is lost")
        model.advance(server.team)
        afterwards = _capacity(demand, 10 + int(10 * seconds))
    model.check_reopened(rig.data)
    return {
        "capacity a second": round(capacity),
        "offered a second": round(offered),
        "answered": counts[StatusCode.OK],
        "late": counts[StatusCode.DEADLINE_EXCEEDED],
        "shed": sum(counts[code] for code in _SHED),
        "capacity afterwards": round(afterwards),
        "memory growth, MiB": peak - before >> 20,
    }


def _capacity(demand: Demand, requests: int) -> float:
    log = demand.play(demand.traffic(Pace(requests * 1000, 0.001, 0, PATIENCE, 4)))
    require(not any(log.codes), f"calls failed with no overload: {log.messages}")
    return requests / max(log.done)


def _flood(server: Server, traffic: Traffic) -> tuple[list[StatusCode], float, int]:
    """Each call's status, the rate that was reached, and the server's most memory.

    Unary calls, since the load generator's streams would keep the queue on the client's side.
    """
    calls, codes = list(map(Call.FromString, traffic.calls())), {}
    start, peak = time.monotonic(), 0

    def note(number: int, future: Any) -> None:
        codes[number] = future.code()

    futures = {}
    for number, (due, call) in enumerate(zip(traffic.due, calls, strict=True)):
        time.sleep(max(start + due - time.monotonic(), 0))
        futures[number] = server.transport.stubs[call.method].future(call.request, _TIMEOUT)
        futures[number].add_done_callback(partial(note, number))
        if number % 100 == 0:
            peak = max(peak, server.heap_bytes())
            futures = {n: future for n, future in futures.items() if n not in codes}
    offered = len(calls) / (time.monotonic() - start)
    for number, future in futures.items():
        note(number, future)
    return [codes[number] for number in range(len(calls))], offered, max(peak, server.heap_bytes())
