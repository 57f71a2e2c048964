"""The LangGraph store beside LangGraph's own in memory. Ten items share each namespace."""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle

import pytest
from langgraph.store.base import BaseStore, IndexConfig, PutOp
from langgraph.store.memory import InMemoryStore
from pytest_benchmark.fixture import BenchmarkFixture

import recalld
from recalld.integrations.langgraph import RecalldStore
from recalld_bench.workload import Workload


def _namespace(row: int) -> tuple[str, ...]:
    return "users", f"user{row // 10}", "notes"


def _value(row: int) -> dict[str, object]:
    return {"text": str(row), "label": row % 100}


@pytest.fixture(scope="module", params=["recalld", "in-memory"])
def items(
    request: pytest.FixtureRequest, workload: Workload, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[BaseStore]:
    vectors = workload.rows.vectors

    def embed(texts: Sequence[str]) -> list[list[float]]:
        return [vectors[int(text)].tolist() for text in texts]

    index: IndexConfig = {"dims": vectors.shape[1], "embed": embed, "fields": ["text"]}
    with recalld.open(tmp_path_factory.mktemp("langgraph")) as db:
        team = db.team("graph")
        is_ours = request.param == "recalld"
        store = RecalldStore(team, index=index) if is_ours else InMemoryStore(index=index)
        store.batch(PutOp(_namespace(row), str(row), _value(row)) for row in range(len(vectors)))
        team.optimize()
        yield store


CALLS: dict[str, Callable[[BaseStore, int], object]] = {
    "get": lambda store, row: store.get(_namespace(row), str(row)),
    "search": lambda store, row: store.search(_namespace(row)),
    "filter": lambda store, row: store.search(("users",), filter={"label": row % 100}),
    "query-one": lambda store, row: store.search(_namespace(row), query=str(row)),
    "query-all": lambda store, row: store.search(("users",), query=str(row)),
    "namespaces": lambda store, row: store.list_namespaces(),
    "put": lambda store, row: store.batch([PutOp(_namespace(row), str(row), _value(row))]),
}


@pytest.mark.parametrize("call", CALLS)
def test_langgraph(
    benchmark: BenchmarkFixture, items: BaseStore, workload: Workload, call: str
) -> None:
    rows = cycle(range(0, len(workload.rows.vectors), 7))
    benchmark.group = f"langgraph {call}"
    assert benchmark(lambda: CALLS[call](items, next(rows)))
