"""Figures from logs that are made up, so that the right ones are known."""

import numpy as np
import pytest
from hdrh.histogram import HdrHistogram

from recalld.v1 import recalld_pb2 as pb
from recalld_bench.load.generator import OK, TIMED_OUT, Log
from recalld_bench.load.grading import grade
from recalld_bench.load.tally import tally

UNAVAILABLE = 14


def log_of(traffic, wait=0.0, service=0.001, lag=0.0, share=0.1):
    sent, count = traffic.due + wait, len(traffic.due)
    return Log(list(sent), list(sent + service), [lag] * count, [OK] * count, {}, {}, share)


def test_latency_counts_from_when_a_request_was_due_and_leaves_out_the_warm_up(make_traffic):
    traffic = make_traffic(warm_up=1)
    trial = tally(traffic, log_of(traffic, wait=np.where(traffic.due < 0, 1, 0.02)), None)
    assert (trial.requests, trial.warnings) == (1_000, [])
    assert [trial.reads.ms("p50"), trial.reads.ms("max")] == pytest.approx([21, 21], rel=0.002)
    assert HdrHistogram.decode(trial.reads.histogram).get_total_count() == 1_000


def test_timeouts_count_at_their_limit_and_errors_are_not_timed(make_traffic):
    log = log_of(traffic := make_traffic())
    log.codes[:130] = [UNAVAILABLE] * 100 + [TIMED_OUT] * 30
    log.done[100:130] = [np.nan] * 30
    log.done[130] += 5  # An answer, but too late.
    log.messages[UNAVAILABLE] = "the disk is full"
    trial = tally(traffic, log, None)
    assert (trial.timeouts, trial.errors) == (31, {"UNAVAILABLE: the disk is full": 100})
    assert (trial.reads.count, trial.reads.ms("p99")) == (900, pytest.approx(2_000, rel=0.002))
    assert "requests a second were answered" in trial.warnings[0]


@pytest.mark.parametrize(
    ("log", "is_limit"),
    [
        ({"share": 0.95}, True),
        ({"wait": 0.004, "lag": 0.004}, True),
        ({"wait": 0.004}, False),  # It waited for a stream, so for the server.
        ({"wait": 0.004, "lag": 0.004, "service": 0.04}, False),
    ],
)
def test_the_generator_is_blamed_only_for_its_own_delay(make_traffic, log, is_limit):
    traffic = make_traffic()
    trial = tally(traffic, log_of(traffic, **log), None)
    assert trial.generator_is_limit == is_limit == ("generator" in "".join(trial.warnings))


def test_slow_writes_do_not_hide_the_generators_part_in_the_reads(make_traffic):
    traffic = make_traffic(writes=0.1)
    log = log_of(traffic, wait=0.004, lag=0.004, service=np.where(traffic.is_write, 0.04, 0.001))
    assert tally(traffic, log, None).generator_is_limit


def best_ids(traffic, request, written_rows, k=10):
    """With no decay, one team and no users."""
    stored, new = traffic.population.memories(0), traffic.written
    vectors = np.vstack([stored.vectors, new.vectors[:written_rows]])
    order = np.argsort(-vectors @ traffic.question(request).vector)
    return [(stored.ids + new.ids)[row] for row in order[:k]]


def recall_of(traffic, log, request, ids):
    hits = [pb.Hit(memory=pb.Memory(id=id_)) for id_ in ids]
    log.responses = {request: pb.RecallResponse(hits=hits).SerializeToString()}
    return grade(traffic, log, address=None).mean


def test_recall_is_the_share_of_the_exact_answer(make_traffic):
    log = log_of(traffic := make_traffic(decay_floor=1))
    ids = best_ids(traffic, 0, 0, k=13)
    answers = [ids[:10], ids[3:], ids[:4], ["unknown"]]
    assert [recall_of(traffic, log, 0, each) for each in answers] == [1, 0.7, 0.4, 0]


def test_an_answer_must_see_acknowledged_writes_and_may_see_those_in_flight(make_traffic):
    traffic = make_traffic(decay_floor=1, writes=0.9)
    last = int(np.flatnonzero(~traffic.is_write)[-1])
    stale, fresh = (best_ids(traffic, last, rows) for rows in (0, traffic.is_write[:last].sum()))
    acknowledged, in_flight = log_of(traffic, service=0), log_of(traffic, service=9)
    assert recall_of(traffic, acknowledged, last, stale) == len({*stale} & {*fresh}) / 10 < 1
    assert recall_of(traffic, acknowledged, last, fresh) == 1
    assert [recall_of(traffic, in_flight, last, each) for each in (stale, fresh)] == [1, 1]
