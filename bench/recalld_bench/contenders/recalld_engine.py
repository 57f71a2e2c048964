"""recalld through its public API, at its default recall target. It has nothing to tune."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

import recalld
from recalld.server.process import spawn
from recalld_bench.contender import (
    Answer,
    Contender,
    IndexSize,
    Job,
    Setting,
    Writing,
    one_by_one,
    scratch_folder,
    seconds_taken,
)
from recalld_bench.workload import DECAY_FLOOR, K, Kind, NewRow, Query, Rows, Traffic

TEAM = "bench"
_DEFAULT = "default"


@contextmanager
def open_embedded(rows: Rows) -> Iterator[Contender]:
    with scratch_folder() as folder, recalld.open(folder) as db:
        yield _contender(db.team(TEAM), rows)


@contextmanager
def open_grpc(rows: Rows) -> Iterator[Contender]:
    with (
        scratch_folder() as folder,
        spawn(Path(folder)) as server,
        _connect(server.address) as team,
    ):
        job = partial(Job, _DEFAULT, partial(_connect, server.address))
        jobs = {
            Kind.PLAIN: {Traffic.BATCHED: [job(_recall_plain_batch)]},
            Kind.DECAYED: {Traffic.CONCURRENT: [job(one_by_one(partial(_recall, Kind.DECAYED)))]},
        }
        yield replace(
            _contender(team, rows),
            ladders={
                kind: [[replace(default_setting(team, kind), jobs=jobs.get(kind, {}))]]
                for kind in Kind
            },
            writing=Writing(job(_remember), partial(_settle_and_count, team)),
        )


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
    return Setting(_DEFAULT, partial(_recall, kind, team))


def _recall(kind: Kind, team: recalld.Team, query: Query) -> Answer:
    filtered, decayed = kind is Kind.FILTERED, kind is Kind.DECAYED
    hits = team.recall(
        vector=query.vector,
        k=K,
        where={"metadata.label": query.label} if filtered else None,
        decay=recalld.Decay(half_life=query.half_life, floor=DECAY_FLOOR) if decayed else False,
        now=query.now if decayed else None,
        cache=False,
    )
    return _answer(hits)


def _recall_plain_batch(team: recalld.Team, queries: Sequence[Query]) -> list[Answer]:
    vectors = [query.vector for query in queries]
    return list(map(_answer, team.recall_batch(vectors, k=K, decay=False, cache=False)))


def _answer(hits: list[recalld.Hit]) -> Answer:
    return Answer([hit.id for hit in hits], [hit.text for hit in hits])


def _remember(team: recalld.Team, rows: Sequence[NewRow]) -> None:
    for row in rows:
        team.remember(
            row.text,
            id=str(row.id),
            vector=row.vector,
            observed_at=datetime.fromtimestamp(row.observed_at, UTC),
            metadata={"label": row.label},
        )


def _settle_and_count(team: recalld.Team) -> int:
    team.optimize()
    return team.count()


@contextmanager
def _connect(address: str) -> Iterator[recalld.Team]:
    with recalld.connect(address) as db:
        yield db.team(TEAM)


def _contender(team: recalld.Team, rows: Rows) -> Contender:
    seconds = seconds_taken(lambda: load_and_index(team, arrow_table(rows)))
    stats = team.stats()
    size = IndexSize(
        codes=stats.code_bytes / stats.vectors,
        all_columns=stats.index_bytes / stats.vectors,
        float32=rows.vectors[0].nbytes,
    )
    return Contender(seconds, {kind: [[default_setting(team, kind)]] for kind in Kind}, size)
