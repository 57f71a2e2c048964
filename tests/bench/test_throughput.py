from contextlib import contextmanager, nullcontext
from itertools import islice

import numpy as np
import pytest

from recalld_bench import throughput
from recalld_bench.contender import Answer, Job, Writing
from recalld_bench.crowd import Turn
from recalld_bench.throughput import Rate, recall_rates, write_rates
from recalld_bench.workload import Kind, Traffic


class ScriptedCrowd:
    """Gives the turn that each job's name stands for."""

    def __init__(self):
        self.turns = {}

    @contextmanager
    def gather(self, jobs, feeds):
        self.jobs, self.feeds = jobs, feeds
        yield self

    def run(self, key, seconds):
        return self.turns[self.jobs[key].name]

    def job(self, name, turn):
        self.turns[name] = turn
        return Job(name, nullcontext, print)

    def sent(self, requests):
        return [batch for feed in self.feeds for _, batch in islice(feed.batches(), requests)]


@pytest.fixture
def crowd(monkeypatch):
    crowd = ScriptedCrowd()
    monkeypatch.setattr(throughput, "gather", crowd.gather)
    return crowd


def test_a_contender_is_given_its_fastest_job_and_that_jobs_recall(crowd, workload):
    exact = sorted(workload.measured.exact[Kind.DECAYED][7])
    slow = crowd.job("slow", Turn(100, 2, {7: Answer(exact)}))
    fast = crowd.job("fast", Turn(80, 1, {7: Answer(exact[:9])}))
    rates = recall_rates({"peer": [slow, fast]}, Traffic.CONCURRENT, workload, 1)
    assert rates == {"peer": Rate(80, 0.9, "fast")}


def test_ten_clients_share_out_the_queries(crowd, workload):
    recall_rates({}, Traffic.CONCURRENT, workload, 1)
    assert len(crowd.feeds) == 10
    sent = sorted(query.now for [query] in crowd.sent(6))
    assert sent == sorted(query.now for query in workload.measured.queries)


def test_every_batch_is_full(crowd, workload):
    recall_rates({}, Traffic.BATCHED, workload, 1)
    assert [len({query.now for query in batch}) for batch in crowd.sent(3)] == [32] * 3


def test_no_written_row_repeats_an_id_a_text_or_a_vector(crowd, workload):
    write_rates({}, workload.rows, 1)
    rows = [row for [row] in crowd.sent(200)]
    assert sorted(row.id for row in rows) == list(range(2_000, 2_000 + 16 * 200))
    assert len({row.text for row in rows} - set(workload.rows.texts)) == len(rows)
    assert len({row.vector.tobytes() for row in rows}) == len(rows)
    np.testing.assert_allclose([np.linalg.norm(row.vector) for row in rows], 1, rtol=1e-5)


def test_writes_count_only_if_the_store_holds_them_all(crowd, workload):
    job = crowd.job("insert", Turn(50, 2, {}))  # Once to warm up, and once timed.
    assert write_rates({"a": Writing(job, lambda: 2_100)}, workload.rows, 1)["a"].per_second == 25
    with pytest.raises(AssertionError, match="acknowledged 2100 rows but holds 2099"):
        write_rates({"a": Writing(job, lambda: 2_099)}, workload.rows, 1)
