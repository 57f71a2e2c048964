"""recalld through its public API, at its default recall target. The sweep has nothing to tune."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

import recalld
from recalld.client.calls import recalls
from recalld.client.embedded import EmbeddedTransport
from recalld.embedding import open_embedder
from recalld.model.clock import SECOND, system_clock
from recalld.recall.nearest import nearest
from recalld.recall.plan import plan_for
from recalld.server.process import spawn
from recalld.service import Service
from recalld_bench.contender import (
    Answer,
    Contender,
    IndexSize,
    Search,
    Setting,
    scratch_folder,
    seconds_taken,
)
from recalld_bench.workload import DECAY_FLOOR, K, Kind, Query, Rows

TEAM = "bench"


@contextmanager
def open_embedded(rows: Rows) -> Iterator[Contender]:
    with scratch_folder() as folder, recalld.open(folder) as db:
        yield _contender(db.team(TEAM), rows)


@contextmanager
def open_grpc(rows: Rows) -> Iterator[Contender]:
    with (
        scratch_folder() as folder,
        spawn(Path(folder)) as server,
        recalld.connect(server.address) as db,
    ):
        yield _contender(db.team(TEAM), rows)


@contextmanager
def open_index(rows: Rows) -> Iterator[Contender]:
    """The search beneath the service, ids only: the part that FAISS does too."""
    with scratch_folder() as folder:
        service = Service(Path(folder), open_embedder(), system_clock)
        with recalld.Client(EmbeddedTransport(service)) as db:
            load_and_index(db.team(TEAM), arrow_table(rows))
            view = service.node.team(TEAM).index.view
            request = recalls.recall(TEAM, vector=rows.vectors[0], k=K, decay=False).request
            plan = plan_for(request, system_clock())

            def search(query: Query, **changes: Any) -> Answer:
                return Answer(
                    nearest(view, plan._replace(vector=query.vector, **changes))["serial"][:K] - 1
                )

            def decayed(query: Query) -> Answer:
                decays = np.empty_like(plan.decays)
                decays[:] = 1 / (query.half_life.total_seconds() * SECOND), DECAY_FLOOR
                return search(query, decays=decays, now=int(query.now.timestamp() * SECOND))

            searches: dict[Kind, Search] = {
                Kind.PLAIN: search,
                Kind.DECAYED: decayed,
            }
            yield Contender(None, {kind: [[Setting("default", s)]] for kind, s in searches.items()})


def arrow_table(rows: Rows) -> pa.Table:
    return pa.table(
        {
            "id": pa.array(np.arange(len(rows))).cast(pa.string()),
            "text": pa.array(rows.texts),
            "vector": pa.FixedSizeListArray.from_arrays(rows.vectors.ravel(), rows.dimension),
            "observed_at": pa.array(rows.observed_at.astype(np.int64), pa.timestamp("s", "UTC")),
            "metadata": pa.StructArray.from_arrays([pa.array(rows.labels)], ["label"]),
        }
    )


def load_and_index(team: recalld.Team, table: pa.Table) -> None:
    team.load(table)
    team.optimize()


def default_setting(team: recalld.Team, kind: Kind) -> Setting:
    filtered, decayed = kind is Kind.FILTERED, kind is Kind.DECAYED

    def search(query: Query) -> Answer:
        hits = team.recall(
            vector=query.vector,
            k=K,
            where={"metadata.label": query.label} if filtered else None,
            decay=recalld.Decay(half_life=query.half_life, floor=DECAY_FLOOR) if decayed else False,
            now=query.now if decayed else None,
            cache=False,
        )
        return Answer([hit.id for hit in hits], [hit.text for hit in hits])

    return Setting("default", search)


def _contender(team: recalld.Team, rows: Rows) -> Contender:
    seconds = seconds_taken(lambda: load_and_index(team, arrow_table(rows)))
    stats = team.stats()
    size = IndexSize(
        codes=stats.code_bytes / stats.vectors,
        all_columns=stats.index_bytes / stats.vectors,
        float32=rows.vectors[0].nbytes,
    )
    return Contender(seconds, {kind: [[default_setting(team, kind)]] for kind in Kind}, size)
