"""A long mixed load over a steady amount of data, with memory and file handles flat."""

import math
from typing import NamedTuple

import recalld
from recalld_bench.load.spec import Spec
from recalld_bench.load.traffic import Pace
from recalld_bench.soak.demand import Demand
from recalld_bench.soak.model import Model
from recalld_bench.soak.rig import PATIENCE, TEAM, Figures, Rig, Server, require
from recalld_bench.soak.trend import late_growth

_RATE, _STREAMS, _TEAMS = 200, 8, 4
_WINDOW = 10.0  # Seconds.
_IN_RAM = ("l1_records", "l1_index", "database")  # The first stands for all that share its budget.
_MOST_HANDLES = 8
_MOST_BYTES = 32 << 20
# The allocator's pools and the threads' stacks take minutes to settle. A shorter run is allowed
# this much more, and so finds only a gross leak.
_SETTLED_SECONDS, _SETTLING_BYTES, _SETTLING_HANDLES = 600, 256 << 20, 32


class Sample(NamedTuple):
    heap: int
    beyond_caches: int
    handles: int


def run(rig: Rig) -> Figures:
    model, seconds = Model(rig.seed, rig.sizes.rows), rig.sizes.mixed_seconds
    windows = max(math.ceil(seconds / _WINDOW), 2)
    pace = Pace(_RATE, seconds / windows, 0, PATIENCE, _STREAMS)
    shape = {"users": 20, "writes": 0.2, "repeats": 0.3, "filtered": 0.1}
    spec = Spec(teams=_TEAMS, memories=max(rig.sizes.rows // _TEAMS, 1), send="both")
    with rig.server() as server:
        model.fill(server.team)
        demand, samples = Demand(server, spec.model_copy(update=shape), rig.seed), []
        for window in range(windows):
            _play(server, model, demand, pace)
            server.team.reshard(1 + window % 3)
            model.eraser.erase_next()  # Its purge also empties the memtables.
            model.advance(server.team, 1)
            model.check(server.team)
            samples.append(_sample(server))
    model.check_reopened(rig.data)

    _, growth, handles = (late_growth(column) for column in zip(*samples, strict=True))
    is_short = seconds < _SETTLED_SECONDS
    require(
        growth <= _MOST_BYTES + is_short * _SETTLING_BYTES,
        f"memory beyond the caches rose by {growth / 2**20:,.0f} MiB in the second half",
    )
    require(
        handles <= _MOST_HANDLES + is_short * _SETTLING_HANDLES,
        f"file handles rose by {handles:,.0f} in the second half",
    )
    return {
        "requests": round(_RATE * seconds) + model.steps,
        "last memory, MiB": samples[-1].heap >> 20,
        "late growth beyond caches, MiB": round(growth / 2**20, 1),
        "last handles": samples[-1].handles,
        "late growth of handles": round(handles, 1),
    }


def _play(server: Server, model: Model, demand: Demand, pace: Pace) -> None:
    def visit() -> None:
        with recalld.connect(server.address) as db:  # Connections come and go.
            db.team(TEAM).recall("steady row", mode="keyword", user="steady")

    traffic = demand.traffic(pace)
    with model.writing(server.team, visit, pause=0.1) as refusals:
        log = demand.play(traffic)
    require(not any(log.codes) and not refusals, f"calls failed: {log.messages or refusals[:1]}")
    # Those of earlier windows were forgotten.
    require(demand.written() == set(traffic.written.ids), "writes are lost, or are back again")
    demand.forget_written()


def _sample(server: Server) -> Sample:
    caches = [cache for cache in server.team.stats().caches if cache.name in _IN_RAM]
    cached, heap = sum(min(cache.bytes, cache.budget) for cache in caches), server.heap_bytes()
    return Sample(heap, heap - cached, server.process.num_fds())
