"""Redis vector sets over TCP, with its default 8-bit vectors and an append-only file."""

import json
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import hiredis  # noqa: F401  (without it, redis-py would silently parse replies in Python)
import numpy as np
import redis

from recalld_bench.contender import (
    Answer,
    Contender,
    Job,
    Setting,
    efforts,
    fetch_counts,
    one_by_one,
    scratch_folder,
    seconds_taken,
)
from recalld_bench.contenders.servers import LOOPBACK, find_program, free_port, running
from recalld_bench.errors import MissingRequirementError
from recalld_bench.workload import Floats, K, Kind, Query, Rows, Traffic, rescore

_SET = "memories"
_LOAD_BATCH = 500
# With one client, handing a search to a thread only adds latency.
_NO_THREAD = "NOTHREAD"

Command = tuple[object, ...]


class _Client:
    """One bare connection, which spares each call redis-py's pool, retries and reply callbacks."""

    def __init__(self, port: int) -> None:
        connection_type: Any = redis.Connection  # It has no type annotations.
        self._connection = connection_type(LOOPBACK, port, protocol=3, socket_timeout=None)
        self._connection.connect()
        self.port = port

    def call(self, *command: object) -> Any:
        self._connection.send_command(*command)
        return self._connection.read_response()

    def pipeline(self, commands: list[Command]) -> Iterator[Any]:
        """Send them all now. The caller must read every reply."""
        self._connection.send_packed_command(self._connection.pack_commands(commands))
        return (self._connection.read_response() for _ in commands)

    def close(self) -> None:
        self._connection.disconnect()


def _connect(port: int) -> AbstractContextManager[_Client]:
    return closing(_Client(port))


@contextmanager
def open_redis(rows: Rows) -> Iterator[Contender]:
    port = free_port()
    command: list[str | Path] = [find_program("redis-server"), "--bind", LOOPBACK]
    command += ["--port", str(port), "--save", "", "--appendonly", "yes"]
    # A rewrite would fork in the middle of the load or of the timed searches.
    command += ["--auto-aof-rewrite-percentage", "0"]
    with (
        scratch_folder() as folder,
        running(command, Path(folder), partial(_Client, port), redis.RedisError) as client,
    ):
        if client.call("COMMAND", "INFO", "VSIM") == [None]:
            raise MissingRequirementError("this redis-server has no vector sets")
        seconds = seconds_taken(lambda: _load(port, rows))
        yield Contender(
            seconds,
            {
                Kind.PLAIN: [[_plain(client, ef) for ef in efforts(K, 500)]],
                Kind.FILTERED: [
                    # First lift the limit on the rows that a search visits, then widen it.
                    [_filtered(client, K, limit) for limit in efforts(200, len(rows))]
                    + [_filtered(client, ef, len(rows)) for ef in efforts(K + 1, 100)]
                ],
                Kind.DECAYED: [[_decayed(client, rows, fetch) for fetch in fetch_counts()]],
            },
        )


def _load(port: int, rows: Rows) -> None:
    # CAS moves the search for a new row's neighbours to a thread, one for each connection.
    writers = 2 * (os.cpu_count() or 1)

    def write_share(writer: int) -> None:
        client = _Client(port)
        share = range(writer, len(rows), writers)
        for start in range(0, len(share), _LOAD_BATCH):
            batch = share[start : start + _LOAD_BATCH]
            texts = ("MSET", *(part for row in batch for part in (row, rows.texts[row])))
            list(client.pipeline([texts, *(_add_command(rows, row) for row in batch)]))
        # Returns once this connection's writes are fsynced.
        client.call("WAITAOF", 1, 0, 0)

    with ThreadPoolExecutor(writers) as pool:
        list(pool.map(write_share, range(writers)))


def _add_command(rows: Rows, row: int) -> Command:
    # The label comes first because a filter parses the attributes only as far as it must.
    attributes = json.dumps({"label": int(rows.labels[row]), "text": rows.texts[row]})
    vector = rows.vectors[row].tobytes()
    return ("VADD", _SET, "FP32", vector, row, "CAS", "SETATTR", attributes)


def _similar(query: Query, *options: object) -> Command:
    return ("VSIM", _SET, "FP32", query.vector.tobytes(), *options)


def _nearest(query: Query, *options: object) -> Command:
    # Texts in the attributes save a round trip, which costs more than parsing them does.
    return _similar(query, _NO_THREAD, "WITHATTRIBS", "COUNT", K, *options)


def _answer(hits: dict[bytes, bytes]) -> Answer:
    attributes = json.loads(b"[%b]" % b",".join(hits.values()))
    return Answer(hits, [each["text"] for each in attributes])


def _plain(client: _Client, ef: int) -> Setting:
    def search(query: Query) -> Answer:
        return _answer(client.call(*_nearest(query, "EF", ef)))

    job = Job(f"EF={ef} pipelined", partial(_connect, client.port), partial(_pipelined, ef))
    return Setting(f"EF={ef}", search, jobs={Traffic.BATCHED: [job]})


def _pipelined(ef: int, client: _Client, queries: Sequence[Query]) -> list[Answer]:
    # Each reply is parsed while the server works on the next.
    return list(map(_answer, client.pipeline([_nearest(query, "EF", ef) for query in queries])))


def _filtered(client: _Client, ef: int, limit: int) -> Setting:
    def search(query: Query) -> Answer:
        options = "EF", ef, "FILTER", f".label=={query.label}", "FILTER-EF", limit
        return _answer(client.call(*_nearest(query, *options)))

    return Setting(f"EF={ef} FILTER-EF={limit}", search)


def _decayed(client: _Client, rows: Rows, fetch: int) -> Setting:
    options = "WITHSCORES", "COUNT", fetch, "EF", fetch
    threaded = partial(_rescored, rows.observed_at, options)
    direct = partial(_rescored, rows.observed_at, (_NO_THREAD, *options))
    connect = partial(_connect, client.port)
    # With many clients, threads let it use every core. Whether that pays depends on the machine.
    jobs = [
        Job(f"fetch={fetch} {_NO_THREAD}", connect, one_by_one(direct)),
        Job(f"fetch={fetch} threaded", connect, one_by_one(threaded)),
    ]
    return Setting(f"fetch={fetch}", partial(direct, client), jobs={Traffic.CONCURRENT: jobs})


def _rescored(observed_at: Floats, options: Command, client: _Client, query: Query) -> Answer:
    hits = client.call(*_similar(query, *options))
    ids = np.fromiter(map(int, hits), np.int64, len(hits))
    # Redis maps cosines from [-1, 1] to [0, 1].
    cosines = 2 * np.fromiter(hits.values(), np.float64, len(hits)) - 1
    best = rescore(observed_at, query, ids, cosines).tolist()
    return Answer(best, [text.decode() for text in client.call("MGET", *best)])
