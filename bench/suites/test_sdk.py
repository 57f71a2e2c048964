"""The SDK's calls, embedded and over gRPC. Queries bring their vectors, so nothing is embedded."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count, cycle, islice
from typing import Any

import pytest
from pytest_benchmark.fixture import BenchmarkFixture

import recalld
from recalld.server.process import spawn
from recalld_bench.contenders.recalld_engine import (
    TEAM,
    arrow_table,
    default_setting,
    load_and_index,
)
from recalld_bench.workload import K, Kind, Query, Workload


@pytest.fixture(scope="module", params=["embedded", "gRPC"])
def db(
    request: pytest.FixtureRequest, workload: Workload, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[recalld.Client]:
    folder = tmp_path_factory.mktemp("store")
    with ExitStack() as stack:
        if request.param == "embedded":
            client = recalld.open(folder)
        else:
            client = recalld.connect(stack.enter_context(spawn(folder)).address)
        load_and_index(stack.enter_context(client).team(TEAM), arrow_table(workload.rows))
        yield client


@pytest.fixture(autouse=True)
def _one_table_for_each_transport(request: Any, benchmark: BenchmarkFixture) -> None:
    benchmark.group = f"SDK, {request.node.callspec.params['db']}"


@pytest.fixture
def team(db: recalld.Client) -> recalld.Team:
    return db.team(TEAM)


@pytest.fixture
def empty_team(db: recalld.Client) -> Iterator[recalld.Team]:
    """Writes go here, so that every read sees the same rows."""
    yield (team := db.team("written"))
    team.drop()


@pytest.mark.parametrize("kind", Kind)
def test_recall(
    benchmark: BenchmarkFixture, team: recalld.Team, queries: Iterator[Query], kind: Kind
) -> None:
    search = default_setting(team, kind).search
    assert len(benchmark(lambda: search(next(queries))).texts) == K


@pytest.mark.parametrize("diversity", [False, True], ids=["hybrid", "diverse"])
def test_recall_by_text(
    benchmark: BenchmarkFixture, team: recalld.Team, queries: Iterator[Query], diversity: bool
) -> None:
    def recall() -> list[recalld.Hit]:
        query = next(queries)
        return team.recall(query.text, vector=query.vector, k=K, diversity=diversity, cache=False)

    assert len(benchmark(recall)) == K


def test_recall_batch_of_32(
    benchmark: BenchmarkFixture, team: recalld.Team, queries: Iterator[Query]
) -> None:
    vectors = (query.vector for query in queries)
    found = benchmark(lambda: team.recall_batch(islice(vectors, 32), k=K, cache=False))
    assert list(map(len, found)) == [K] * 32


def test_context(benchmark: BenchmarkFixture, team: recalld.Team, queries: Iterator[Query]) -> None:
    def context() -> recalld.ContextPack:
        query = next(queries)
        return team.context(query.text, vector=query.vector)

    assert "word" in benchmark(context).text


def test_get(benchmark: BenchmarkFixture, team: recalld.Team, workload: Workload) -> None:
    ids = cycle([str(row) for row in range(len(workload.rows))])
    assert benchmark(lambda: team.get(next(ids))).text in workload.rows.texts


def test_remember(
    benchmark: BenchmarkFixture, empty_team: recalld.Team, workload: Workload
) -> None:
    numbers, vectors = count(), cycle(workload.rows.vectors)
    benchmark(lambda: empty_team.remember(f"note {next(numbers)}", vector=next(vectors)))
    assert empty_team.count() == next(numbers)


def test_load_1000(
    benchmark: BenchmarkFixture, empty_team: recalld.Team, workload: Workload
) -> None:
    def start_afresh() -> None:
        empty_team.drop()

    table = arrow_table(workload.rows).slice(0, 1000)
    pedantic: Any = benchmark.pedantic  # It has no type annotations.
    assert pedantic(empty_team.load, [table], setup=start_afresh, rounds=10) == len(table)
