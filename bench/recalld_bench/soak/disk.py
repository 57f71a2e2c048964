"""A full disk: writes fail clearly, reads go on, and all resumes once there is room."""

import os
from contextlib import suppress
from random import Random

from recalld import Team, UnavailableError
from recalld_bench.soak.endpoint import mock_endpoint
from recalld_bench.soak.model import Model, files_holding, vectors
from recalld_bench.soak.rig import Figures, Rig, Server, eventually, require
from recalld_bench.soak.small_disk import SmallDisk, server_on_a_small_disk

_CAUSE = "No space left on device"
_CASES_IN_A_FILLING = 50
_ROOM_FOR_A_CHANGE = 16 << 10  # And not for a segment.


def run(rig: Rig) -> Figures:
    model, random, refused = Model(rig.seed, rig.sizes.rows), Random(rig.seed), 0
    fillings = 1 + rig.sizes.cases // _CASES_IN_A_FILLING
    with (
        mock_endpoint() as endpoint,
        server_on_a_small_disk(rig, *endpoint.options) as (server, disk),
    ):
        model.fill(server.team)
        server.db.team("texts").remember("tea")
        for filling in range(fillings):
            if filling % 2 == 0:
                _leave_an_erasure_pending(server, disk, model)
            refused += _write_until_refused(server, disk, model, random)
            _read_on(server, model, f"tea {filling}")
            disk.free()
            _await_recovery(server, disk, model)
    model.check_reopened(rig.data)
    return {"fillings": fillings, "refused writes": refused, "acknowledged writes": model.steps}


def _leave_an_erasure_pending(server: Server, disk: SmallDisk, model: Model) -> None:
    team, eraser = server.team, model.eraser
    while not eraser.acknowledged:
        eraser.step(team)
    team.reshard(1 + team.stats().shards % 3)  # So that its rows share a segment.
    team.optimize()
    require(files_holding(disk.path, [eraser.secret]), "the search of files finds nothing at all")
    disk.fill(leaving=_ROOM_FOR_A_CHANGE)
    eraser.erase_next()
    eraser.step(team)
    require(not server.db.health().ok, "an erasure with no room to finish is not reported")


def _write_until_refused(server: Server, disk: SmallDisk, model: Model, random: Random) -> int:
    def use_up_room() -> bool:
        disk.fill()
        with suppress(UnavailableError):  # The log has room of its own, set aside earlier.
            filler = server.db.team("filler")
            filler.remember(
                vector=vectors(1, 0)[0], metadata={"x": random.randbytes(1 << 16).hex()}
            )
        return len(refusals) >= 2 * len(model.writers)

    with model.writing(server.team, server.team.optimize) as refusals:
        eventually(use_up_room, "writes were not refused", pause=0)
    unclear = [refusal for refusal in refusals if _CAUSE not in refusal]
    require(not unclear, f"a refusal does not name the cause: {unclear[:1]}")
    return len(refusals)


def _read_on(server: Server, model: Model, query: str) -> None:
    model.check(server.team)
    texts = server.db.team("texts")
    hits = texts.recall(query)
    require(len(hits) == 1 and not hits.fallback, "a new query was not answered in full")
    texts.trace(hits.trace_id)  # It may be lost, but asking must not fail.
    require(texts.context(query, min_relevance=0).hits, "a pack came empty")
    require(not server.db.health().ok, "health does not report the full disk")


def _await_recovery(server: Server, disk: SmallDisk, model: Model) -> None:
    team, texts = server.team, server.db.team("texts")
    eventually(lambda: _takes_writes(texts), "writes did not resume", pause=0.1)
    model.check_erased(server.db, disk.path)
    model.advance(team)
    team.optimize()
    model.check(team)
    require(texts.trace(texts.recall("tea").trace_id), "traces are no longer kept")
    server.db.team("filler").drop()


def _takes_writes(team: Team) -> bool:
    with suppress(UnavailableError):
        return team.once(os.urandom(8).hex())
    return False
