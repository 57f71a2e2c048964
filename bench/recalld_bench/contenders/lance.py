"""LanceDB in this process. It sends no telemetry: its metrics go only to a meter that it is given.

HNSW over 8-bit codes finds ten neighbours soonest; for hundreds, RaBitQ lists can beat it.
With both, refining from the original vectors costs more than a wider search does.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from operator import methodcaller
from typing import Any

import lancedb
import numpy as np
import pyarrow as pa
from lancedb.index import Bitmap, IvfHnswSq, IvfRq

from recalld_bench.contender import (
    Answer,
    Contender,
    Setting,
    efforts,
    fetch_counts,
    scratch_folder,
    seconds_taken,
)
from recalld_bench.workload import K, Kind, Query, Rows, rescore

_METRIC = "dot"  # The vectors have unit length, so this distance is 1 less the cosine.
_RABITQ_FETCH = 400  # Fetching more costs it little beside probing more lists.
_HIT = ("id", "text")


@contextmanager
def open_hnsw(rows: Rows) -> Iterator[Contender]:
    # One partition means one graph to search.
    index = IvfHnswSq(_METRIC, num_partitions=1, m=16, ef_construction=100)
    with _loaded(rows, index) as (table, seconds):
        yield Contender(
            seconds,
            {
                Kind.PLAIN: [[_plain(table, ef) for ef in efforts(K, 500)]],
                Kind.FILTERED: [[_filtered(table, ef) for ef in efforts(K, 500)]],
                Kind.DECAYED: [[_decayed(table, rows, n, "ef", n) for n in fetch_counts()]],
            },
        )


@contextmanager
def open_rabitq(rows: Rows) -> Iterator[Contender]:
    lists = round(math.sqrt(len(rows)) / 2)
    # With 7 bits the codes alone rank well enough.
    with _loaded(rows, IvfRq(_METRIC, num_partitions=lists, num_bits=7)) as (table, seconds):
        ladder = [_decayed(table, rows, _RABITQ_FETCH, "nprobes", n) for n in efforts(1, lists)]
        yield Contender(seconds, {Kind.DECAYED: [ladder]})


@contextmanager
def _loaded(rows: Rows, index: object) -> Iterator[tuple[Any, float]]:
    with scratch_folder() as folder:
        db = lancedb.connect(folder)
        seconds = seconds_taken(lambda: _load(db, rows, index))
        yield db.open_table("memories"), seconds


def _load(db: Any, rows: Rows, index: object) -> None:
    vectors = pa.FixedSizeListArray.from_arrays(rows.vectors.ravel(), rows.dimension)
    columns = {"id": np.arange(len(rows)), "text": rows.texts, "label": rows.labels}
    table = db.create_table("memories", pa.table(columns | {"vector": vectors}))
    table.create_index("vector", config=index)
    table.create_index("label", config=Bitmap())


def _nearest(table: Any, query: Query, count: int, *columns: str) -> Any:
    search = table.search(query.vector, vector_column_name="vector").distance_type(_METRIC)
    return search.limit(count).select([*columns, "_distance"])


def _plain(table: Any, ef: int) -> Setting:
    return Setting(f"ef={ef}", lambda query: _answer(_nearest(table, query, K, *_HIT).ef(ef)))


def _filtered(table: Any, ef: int) -> Setting:
    def search(query: Query) -> Answer:
        nearest = _nearest(table, query, K, *_HIT).ef(ef)
        return _answer(nearest.where(f"label = {query.label}", prefilter=True))

    return Setting(f"bitmap index ef={ef}", search)


def _decayed(table: Any, rows: Rows, fetch: int, knob: str, effort: int) -> Setting:
    widen = methodcaller(knob, effort)

    def search(query: Query) -> Answer:
        # The index holds row ids, which in a table of one fragment are the rows' positions.
        found = widen(_nearest(table, query, fetch)).with_row_id(True).to_arrow()
        ids, cosines = found["_rowid"].to_numpy().view(np.int64), 1 - found["_distance"].to_numpy()
        best = rescore(rows.observed_at, query, ids, cosines)
        return _answer(table.take_row_ids(best.tolist()).select(list(_HIT)))

    return Setting(f"fetch={fetch} {knob}={effort}", search)


def _answer(search: Any) -> Answer:
    found = search.to_arrow()
    return Answer(found["id"].to_pylist(), found["text"].to_pylist())
