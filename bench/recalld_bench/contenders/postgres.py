"""pgvector over TCP: half-precision vectors, HNSW, and binary prepared statements.

IVFFlat builds a little sooner than HNSW, but answers several times slower at the same recall.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import psycopg
from pgvector import HalfVector

from recalld_bench.contender import (
    Answer,
    Contender,
    Job,
    Setting,
    Writing,
    efforts,
    fetch_counts,
    one_by_one,
    seconds_taken,
)
from recalld_bench.contenders.postgres_server import open_cursor, postgres_with_pgvector
from recalld_bench.workload import DECAY_FLOOR, K, Kind, NewRow, Query, Rows, Traffic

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

_INSERT = "INSERT INTO memories VALUES (%b, %b, %b, %b, %b)"

Cursor = psycopg.Cursor[Any]


@contextmanager
def open_pgvector(rows: Rows) -> Iterator[Contender]:
    with postgres_with_pgvector() as address, open_cursor(address) as cursor:
        seconds = seconds_taken(lambda: _load(cursor, rows))
        # So that no page is still to be written during the timed searches.
        cursor.execute("CHECKPOINT")

        def plain(ef: int) -> Setting:
            apply = partial(cursor.execute, _set_ef(ef))
            return Setting(f"ef_search={ef}", partial(_plain, cursor), apply)

        def decayed(fetch: int) -> Setting:
            search = partial(_decayed, _DECAYED.format(fetch=fetch))
            connect = partial(open_cursor, address, _set_ef(fetch))
            job = Job(f"ef_search={fetch}", connect, one_by_one(search))
            apply = partial(cursor.execute, _set_ef(fetch))
            return Setting(job.name, partial(search, cursor), apply, {Traffic.CONCURRENT: [job]})

        yield Contender(
            seconds,
            {
                Kind.PLAIN: [list(map(plain, efforts(K, 500)))],
                Kind.FILTERED: [[Setting("covering B-tree", partial(_filtered, cursor))]],
                Kind.DECAYED: [list(map(decayed, fetch_counts()))],
            },
            writing=Writing(
                Job("HNSW, synchronous commit", partial(open_cursor, address), _insert),
                partial(_count, cursor),
                # It serves only filtered searches, and would store each vector a third time.
                prepare=partial(cursor.execute, "DROP INDEX by_label"),
            ),
        )


def _set_ef(ef: int) -> str:
    return f"SET hnsw.ef_search = {ef}"


def _answer(cursor: Cursor, statement: str, *parameters: object) -> Answer:
    found = cursor.execute(statement, parameters, prepare=True).fetchall()
    return Answer([id_ for id_, _ in found], [text for _, text in found])


def _plain(cursor: Cursor, query: Query) -> Answer:
    return _answer(cursor, _PLAIN, HalfVector(query.vector))


def _filtered(cursor: Cursor, query: Query) -> Answer:
    return _answer(cursor, _FILTERED, query.label, HalfVector(query.vector))


def _decayed(statement: str, cursor: Cursor, query: Query) -> Answer:
    now, half_life = query.now.timestamp(), query.half_life.total_seconds()
    return _answer(cursor, statement, HalfVector(query.vector), now, half_life)


def _insert(cursor: Cursor, rows: Sequence[NewRow]) -> None:
    for row in rows:
        values = row.id, row.label, row.observed_at, row.text, HalfVector(row.vector)
        cursor.execute(_INSERT, values, prepare=True)


def _count(cursor: Cursor) -> int:
    [(count,)] = cursor.execute("SELECT count(*) FROM memories")
    return int(count)


def _load(cursor: Cursor, rows: Rows) -> None:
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
        cursor.execute("CREATE INDEX by_label ON memories (label) INCLUDE (id, embedding)")
        cursor.execute("ANALYZE memories")
