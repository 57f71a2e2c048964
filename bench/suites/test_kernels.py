"""The kernels, on a real team's segments, with requests planned beforehand."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
import pytest
from pytest_benchmark.fixture import BenchmarkFixture

from recalld.client.calls import recalls
from recalld.index.view import View
from recalld.model.clock import system_clock
from recalld.recall.hybrid import hybrid
from recalld.recall.keywords import by_keywords
from recalld.recall.plan import RUNNERS_UP, Plan, plan_for
from recalld_bench.contenders.recalld_engine import TEAM
from recalld_bench.contenders.recalld_index import loaded_view
from recalld_bench.workload import K, Workload
from recalld_kernels.diversity import pick
from recalld_kernels.rotation import rotate_all

pytestmark = pytest.mark.benchmark(group="kernels")

_ONE_LABEL = {"metadata.label": 7}
_SEARCHES: dict[str, dict[str, Any]] = {
    "plain": {"decay": False},
    "filtered": {"decay": False, "where": _ONE_LABEL},
    "decayed": {},
    "exact": {"recall_target": 1},
}


@pytest.fixture(scope="module")
def view(workload: Workload) -> Iterator[View]:
    with loaded_view(workload.rows) as view:
        yield view


def plans(workload: Workload, *given: str, **options: Any) -> Iterator[Plan]:
    """For recalls that are given each query's "text", its "vector", or both."""
    each = ({name: getattr(query, name) for name in given} for query in workload.measured.queries)
    requests = [recalls.recall(TEAM, k=K, **query, **options).request for query in each]
    return cycle([plan_for(request, system_clock()) for request in requests])


@pytest.mark.parametrize("kind", _SEARCHES)
def test_search(benchmark: BenchmarkFixture, view: View, workload: Workload, kind: str) -> None:
    planned = plans(workload, "vector", **_SEARCHES[kind])

    def search() -> int:
        plan = next(planned)
        found, _ = view.search(plan.vector, plan.program, plan.decays, plan.now, K, plan.target)
        return len(found)

    assert benchmark(search) >= K


def test_filter(benchmark: BenchmarkFixture, view: View, workload: Workload) -> None:
    program = next(plans(workload, "vector", where=_ONE_LABEL)).program
    assert benchmark(view.count, program) == np.sum(workload.rows.labels == 7)


def test_bm25(benchmark: BenchmarkFixture, view: View, workload: Workload) -> None:
    planned = plans(workload, "text", mode="keyword")
    assert len(benchmark(lambda: by_keywords(view, next(planned)))) == K + RUNNERS_UP


def test_both_arms_fused(benchmark: BenchmarkFixture, view: View, workload: Workload) -> None:
    planned = plans(workload, "text", "vector")
    assert len(benchmark(lambda: hybrid(view, next(planned)))) == K + RUNNERS_UP


def test_diversity_among_100(benchmark: BenchmarkFixture, workload: Workload) -> None:
    pool = workload.rows.vectors[:100].astype(np.float64)
    scores, sessions, in_minority = pool @ pool[0], np.arange(100), np.zeros(100, np.bool_)
    assert len(set(benchmark(pick, pool, scores, sessions, in_minority, 0.7, K, K, 0))) == K


def test_rotating_1000(benchmark: BenchmarkFixture, view: View, workload: Workload) -> None:
    rotated = benchmark(rotate_all, workload.rows.vectors[:1000], view.rotation)
    np.testing.assert_allclose(np.linalg.norm(rotated, axis=1), 1, rtol=1e-4)
