"""Calls over HTTP beside gRPC on one server, and each page of the inspector."""

import json
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection
from itertools import count, cycle, islice
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

import pytest
from pytest_benchmark.fixture import BenchmarkFixture

import recalld
from recalld.server.process import spawn
from recalld.web.inspector.routes import PAGES
from recalld_bench.contenders.recalld_engine import TEAM, arrow_table, load_and_index
from recalld_bench.workload import K, Query, Workload

_TRACES, _SESSIONS, _CONFLICTS = 1000, 1000, 100


class Doors(NamedTuple):
    db: recalld.Client
    url: str
    trace: str


@pytest.fixture(scope="module")
def doors(workload: Workload, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Doors]:
    with (
        spawn(tmp_path_factory.mktemp("store"), "--http", "127.0.0.1:0") as server,
        recalld.connect(server.address) as db,
    ):
        load_and_index(team := db.team(TEAM), arrow_table(workload.rows))
        for number, vector in enumerate(workload.rows.vectors[:_CONFLICTS]):
            for agent in ("ci", "scout"):
                team.remember(f"as {agent} says", key=str(number), agent=agent, vector=vector)
        for number in range(_SESSIONS):
            team.open_session(user=f"user{number % 10}")
        vectors = islice(cycle(query.vector for query in workload.measured.queries), _TRACES)
        yield Doors(db, server.url, team.recall_batch(vectors)[-1].trace_id)


@pytest.fixture
def connection(doors: Doors) -> Iterator[HTTPConnection]:
    with closing(HTTPConnection(urlsplit(doors.url).netloc)) as connection:
        yield connection


def fetch(connection: HTTPConnection, path: str, body: str = "") -> bytes:
    origin = {"Origin": f"http://{connection.host}:{connection.port}"}
    connection.request("POST" if body else "GET", path, body.encode(), origin)
    response = connection.getresponse()
    assert response.status == 200
    return response.read()


def call(connection: HTTPConnection, name: str, **fields: Any) -> Any:
    return json.loads(fetch(connection, f"/v1/{name}", json.dumps(fields)))


@pytest.mark.benchmark(group="The inspector")
@pytest.mark.parametrize("path", PAGES)
def test_page(
    benchmark: BenchmarkFixture, doors: Doors, connection: HTTPConnection, path: str
) -> None:
    named = {"/memory": {"id": "1"}, "/trace": {"trace": doors.trace}}.get(path, {})
    address = f"{path}?{urlencode({'team': TEAM} | named)}"
    assert b"<main" in benchmark(fetch, connection, address)


@pytest.mark.benchmark(group="The inspector")
def test_playground_with_why_not(
    benchmark: BenchmarkFixture, connection: HTTPConnection, queries: Iterator[Query]
) -> None:
    def ask() -> bytes:
        query = next(queries)
        form = {"team": TEAM, "text": query.text, "vector": query.vector.tolist(), "id": "1"}
        return fetch(connection, "/recall", urlencode(form))

    assert b"cosine" in benchmark(ask)


@pytest.mark.benchmark(group="Doors")
@pytest.mark.parametrize("door", ["gRPC", "HTTP"])
def test_recall(
    benchmark: BenchmarkFixture,
    doors: Doors,
    connection: HTTPConnection,
    queries: Iterator[Query],
    door: str,
) -> None:
    def recall() -> Any:
        vector = next(queries).vector
        if door == "gRPC":
            return doors.db.team(TEAM).recall(vector=vector, k=K, cache=False)
        fields = {"vector": vector.tolist(), "k": K, "no_cache": True}
        return call(connection, "Recall", team=TEAM, **fields)["hits"]

    assert len(benchmark(recall)) == K


@pytest.mark.benchmark(group="Doors")
@pytest.mark.parametrize("door", ["gRPC", "HTTP"])
def test_remember(
    benchmark: BenchmarkFixture,
    doors: Doors,
    connection: HTTPConnection,
    workload: Workload,
    door: str,
) -> None:
    team, numbers, vectors = doors.db.team(door), count(), cycle(workload.rows.vectors)

    def remember() -> None:
        text, vector = f"note {next(numbers)}", next(vectors)
        if door == "gRPC":
            team.remember(text, vector=vector)
        else:
            call(connection, "Remember", team=door, text=text, vector=vector.tolist())

    benchmark(remember)
    assert team.count() == next(numbers)
