"""How many appends one PostgreSQL primary commits, with fsync on and no node in the way."""

import os
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from recalld.cluster.backing import Backing
from recalld.cluster.directory import Directory
from recalld.cluster.lease import Lease
from recalld.cluster.rows import TeamRows
from recalld.v1.storage_pb2 import TeamState
from recalld_bench.cluster.speed import Sizes
from recalld_bench.postgres import throwaway_postgres
from recalld_bench.soak.model import repeating
from recalld_bench.soak.rig import Figures

_ENTRY_BYTES = 2200  # About that of one memory of 384 dimensions.
_SHAPES = (1, 1), (8, 1), (8, 32)  # Teams that append at once, and entries in each append.
_SECONDS = 0.6  # For each repeat.
_LEASE = 600


def log_rate(folder: Path, sizes: Sizes, seed: int) -> Figures:
    figures: Figures = {}
    with (
        throwaway_postgres({"fsync": "on"}) as server,
        closing(Backing(server.url(), str(folder))) as backing,
        closing(Lease(server.url(), _LEASE)) as lease,
    ):
        lease.take("bench", "", lambda: None)

        def claimed(team: str) -> TeamRows:
            Directory(backing.postgres, lease).owner_of(team, create=True)
            rows = TeamRows(backing.postgres, lease, team)
            rows.epoch = rows.claim(lease.token).epoch
            return rows

        def committed() -> int:
            return int(server.execute("SELECT count(*) FROM recalld.log")[0][0])

        for teams, batch in _SHAPES:
            entries = [os.urandom(_ENTRY_BYTES) for _ in range(batch)]
            logs = [claimed(f"{teams}-{batch}-{number}") for number in range(teams)]
            steps = [partial(_append, rows, TeamState(name=rows.team), entries) for rows in logs]
            before, began = committed(), time.perf_counter()
            with repeating(steps, pause=0):
                time.sleep(_SECONDS * sizes.repeats)
            seconds = time.perf_counter() - began
            rate, shape = (committed() - before) / seconds, f"{teams} at once, {batch} in each"
            figures[f"appends a second, {shape}"] = round(rate / batch)
            if batch > 1:
                figures[f"entries a second, {shape}"] = round(rate)
    return figures


def _append(rows: TeamRows, state: TeamState, entries: list[bytes]) -> None:
    state.position += len(entries)
    rows.append(entries, state)
