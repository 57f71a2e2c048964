"""pgvector over TCP: half-precision vectors, HNSW, and binary prepared statements.

IVFFlat builds a little sooner than HNSW, but answers several times slower at the same recall.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import psycopg
from pgvector import HalfVector

from recalld_bench.contender import (
    Answer,
    Contender,
    Search,
    Setting,
    efforts,
    fetch_counts,
    seconds_taken,
)
from recalld_bench.contenders.postgres_server import postgres_with_pgvector
from recalld_bench.workload import DECAY_FLOOR, K, Kind, Query, Rows

# The vectors have unit length, so `<#>`, the negative inner product, is minus the cosine.
_PLAIN = f"SELECT id, text FROM memories ORDER BY embedding <#> %b LIMIT {K}"

# "+ 0" keeps the planner off HNSW, which would filter after its search and miss most answers.
_FILTERED = f"""
    SELECT id, text FROM memories JOIN (
        SELECT id FROM memories WHERE label = %b ORDER BY (embedding <#> %b) + 0 LIMIT {K}
    ) AS best USING (id)
"""

_DECAYED = f"""
    SELECT id, text FROM (
        SELECT id, text, observed_at, embedding <#> %b AS distance
        FROM memories ORDER BY distance LIMIT {{fetch}}
    ) AS nearest
    ORDER BY distance * ({DECAY_FLOOR} + {1 - DECAY_FLOOR} * 2 ^ (least(observed_at - %b, 0) / %b))
    LIMIT {K}
"""


@contextmanager
def open_pgvector(rows: Rows) -> Iterator[Contender]:
    with postgres_with_pgvector() as connection, connection.cursor(binary=True) as cursor:
        seconds = seconds_taken(lambda: _load(cursor, rows))
        # Otherwise a checkpoint would fall due during the timed searches.
        cursor.execute("CHECKPOINT")

        def answer(statement: str, *parameters: object) -> Answer:
            found = cursor.execute(statement, parameters, prepare=True).fetchall()
            return Answer([id_ for id_, _ in found], [text for _, text in found])

        def plain(query: Query) -> Answer:
            return answer(_PLAIN, HalfVector(query.vector))

        def filtered(query: Query) -> Answer:
            return answer(_FILTERED, query.label, HalfVector(query.vector))

        def decayed(statement: str, query: Query) -> Answer:
            now, half_life = query.now.timestamp(), query.half_life.total_seconds()
            return answer(statement, HalfVector(query.vector), now, half_life)

        def on_hnsw(search: Search, ef: int) -> Setting:
            apply = partial(cursor.execute, f"SET hnsw.ef_search = {ef}")
            return Setting(f"ef_search={ef}", search, apply)

        yield Contender(
            seconds,
            {
                Kind.PLAIN: [[on_hnsw(plain, ef) for ef in efforts(K, 500)]],
                Kind.FILTERED: [[Setting("covering B-tree", filtered)]],
                Kind.DECAYED: [
                    [on_hnsw(partial(decayed, _DECAYED.format(fetch=n)), n) for n in fetch_counts()]
                ],
            },
        )


def _load(cursor: psycopg.Cursor[Any], rows: Rows) -> None:
    with cursor.connection.transaction():
        cursor.execute(
            "CREATE TABLE memories (id int4, label int4, observed_at float8, text text, "
            f"embedding halfvec({rows.dimension}))"
        )
        # FREEZE marks the pages as visible to all, which a scan of an index alone needs.
        with cursor.copy("COPY memories FROM STDIN (FORMAT binary, FREEZE)") as copy:
            copy.set_types(["int4", "int4", "float8", "text", "halfvec"])
            columns = rows.labels.tolist(), rows.observed_at.tolist(), rows.texts
            for row in zip(range(len(rows)), *columns, map(HalfVector, rows.vectors), strict=True):
                copy.write_row(row)
        cursor.execute("ALTER TABLE memories ADD PRIMARY KEY (id)")
        cursor.execute("CREATE INDEX ON memories USING hnsw (embedding halfvec_ip_ops)")
        # With a label's vectors side by side in the index, a filtered search is 3 times faster.
        cursor.execute("CREATE INDEX ON memories (label) INCLUDE (id, embedding)")
        cursor.execute("ANALYZE memories")
