import numpy as np
import pytest

from recalld_bench.workload import Kind, make_workload


def best_by_plain_loop(rows, query, kind):
    scores = {}
    for row in range(len(rows)):
        if kind is Kind.FILTERED and rows.labels[row] != query.label:
            continue
        scores[row] = float(rows.vectors[row] @ query.vector)
        if kind is Kind.DECAYED:
            age = query.now.timestamp() - rows.observed_at[row]
            scores[row] *= 0.5 + 0.5 * 2 ** (-age / query.half_life.total_seconds())
    return set(sorted(scores, key=scores.get, reverse=True)[:10])


@pytest.mark.parametrize("kind", Kind)
@pytest.mark.parametrize("row_count", [300, 2_000])
def test_exact_answers_match_a_plain_loop(corpus, present, row_count, kind):
    workload = make_workload(corpus, row_count, present)
    expected = [best_by_plain_loop(workload.rows, each, kind) for each in workload.measured.queries]
    assert workload.measured.exact[kind] == expected


def test_no_two_queries_share_a_time_or_a_half_life(workload):
    queries = workload.tuning.queries + workload.measured.queries
    assert len({query.now for query in queries}) == len(queries)
    assert len({query.half_life for query in queries}) == len(queries)


def test_a_smaller_workload_is_the_start_of_a_larger_one(corpus, present, workload):
    small = make_workload(corpus, 200, present)
    np.testing.assert_array_equal(small.rows.observed_at, workload.rows.observed_at[:200])
    np.testing.assert_array_equal(small.rows.labels, workload.rows.labels[:200])
    assert small.measured.queries[-1].now == workload.measured.queries[-1].now
