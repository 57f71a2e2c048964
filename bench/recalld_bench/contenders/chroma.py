"""Chroma's server over HTTP, with its HNSW index."""

import base64
import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

import numpy as np
import orjson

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
from recalld_bench.workload import Floats, K, Kind, Query, Rows, Traffic, rescore

_COLLECTIONS = "/api/v2/tenants/default_tenant/databases/default_database/collections"
_LOAD_BATCH = 5000  # The server takes up to 5,461.


class _Client:
    """One bare connection, which spares each call the checks and layers of Chroma's own client."""

    def __init__(self, port: int, path: str) -> None:
        self._connection = HTTPConnection(LOOPBACK, port)
        self._connection.connect()
        self._path = path

    def call(self, route: str, method: str = "POST", /, **fields: object) -> Any:
        body = orjson.dumps(fields, option=orjson.OPT_SERIALIZE_NUMPY)
        headers = {"Content-Type": "application/json"}
        self._connection.request(method, self._path + route, body, headers)
        response = self._connection.getresponse()
        if response.status >= 300:
            raise HTTPException(f"Chroma refused {method} {route}: {response.read().decode()}")
        return orjson.loads(response.read())

    def close(self) -> None:
        self._connection.close()


def _connect(port: int, path: str) -> AbstractContextManager[_Client]:
    return closing(_Client(port, path))


class _Server:
    """Serves a loaded folder. A new `ef_search` takes effect only when the server restarts."""

    def __init__(self, folder: Path, path: str) -> None:
        self._folder, self.path, self.port = folder, path, free_port()
        self._ef = K
        self._process = ExitStack()
        self.client = self._start()

    def use_ef(self, ef: int) -> None:
        if ef != self._ef:
            self.client.call("", "PUT", new_configuration={"hnsw": {"ef_search": ef}})
            self.close()
            self.client, self._ef = self._start(), ef

    def close(self) -> None:
        self._process.close()

    def _start(self) -> _Client:
        return self._process.enter_context(_serving(self._folder, self.port, self.path))


@contextmanager
def open_chroma(rows: Rows) -> Iterator[Contender]:
    with scratch_folder() as name:
        folder, copy = Path(name, "loaded"), Path(name, "copy")
        folder.mkdir()
        with _serving(folder, free_port(), _COLLECTIONS) as client:
            collection = _create_collection(client)
            seconds = seconds_taken(lambda: _load(client, collection, rows))
        # Plain searches need a wider `ef_search` than the others, so they get a server to
        # themselves. A search always looks at as many neighbours as it returns.
        shutil.copytree(folder, copy)
        path = _COLLECTIONS + collection
        with closing(_Server(folder, path)) as narrow, closing(_Server(copy, path)) as wide:
            yield Contender(
                seconds,
                {
                    Kind.PLAIN: [[_plain(wide, ef) for ef in efforts(2 * K, 500)]],
                    Kind.FILTERED: [[Setting("metadata index", partial(_filtered, narrow.client))]],
                    Kind.DECAYED: [[_rescoring(narrow, rows, n) for n in fetch_counts()]],
                },
            )


@contextmanager
def _serving(folder: Path, port: int, path: str) -> Iterator[_Client]:
    command: list[str | Path] = [find_program("chroma"), "run", "--path", "data"]
    command += ["--host", LOOPBACK, "--port", str(port)]
    # Settings come from CHROMA_ variables, and traces are sent only if one names a collector.
    environment = {key: os.environ[key] for key in os.environ if not key.startswith("CHROMA_")}
    # By default it logs every request.
    environment |= {"ANONYMIZED_TELEMETRY": "False", "RUST_LOG": "error"}
    connect = partial(_Client, port, path)
    with running(command, folder, connect, OSError, env=environment) as client, closing(client):
        yield client


def _create_collection(client: _Client) -> str:
    # The vectors have unit length, so the inner product is the cosine.
    hnsw = {"space": "ip", "ef_search": K}
    return f"/{client.call('', name='memories', configuration={'hnsw': hnsw})['id']}"


def _load(client: _Client, collection: str, rows: Rows) -> None:
    for start in range(0, len(rows), _LOAD_BATCH):
        batch = slice(start, start + _LOAD_BATCH)
        client.call(
            f"{collection}/add",
            ids=list(map(str, range(len(rows))[batch])),
            embeddings=[base64.b64encode(vector).decode() for vector in rows.vectors[batch]],
            documents=rows.texts[batch],
            metadatas=[{"label": label} for label in rows.labels[batch].tolist()],
        )


def _query(client: _Client, query: Query, count: int, include: str, **options: object) -> Any:
    vectors = query.vector[None]
    found = client.call(
        "/query", query_embeddings=vectors, n_results=count, include=[include], **options
    )
    return found["ids"][0], found[include][0]


def _plain(server: _Server, ef: int) -> Setting:
    def search(query: Query) -> Answer:
        return Answer(*_query(server.client, query, K, "documents"))

    return Setting(f"ef_search={ef}", search, partial(server.use_ef, ef))


def _filtered(client: _Client, query: Query) -> Answer:
    return Answer(*_query(client, query, K, "documents", where={"label": query.label}))


def _rescoring(server: _Server, rows: Rows, fetch: int) -> Setting:
    search = partial(_decayed, rows.observed_at, fetch)
    job = Job(f"fetch={fetch}", partial(_connect, server.port, server.path), one_by_one(search))
    return Setting(job.name, partial(search, server.client), jobs={Traffic.CONCURRENT: [job]})


def _decayed(observed_at: Floats, fetch: int, client: _Client, query: Query) -> Answer:
    """A second round trip for ten texts costs less than getting every neighbour's."""
    ids, distances = _query(client, query, fetch, "distances")
    best = rescore(observed_at, query, np.array(ids, np.int64), 1 - np.array(distances))
    found = client.call("/get", ids=list(map(str, best.tolist())), include=["documents"])
    return Answer(found["ids"], found["documents"])
