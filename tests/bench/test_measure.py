import time

import pytest

from recalld_bench.contender import Answer, Setting
from recalld_bench.measure import Entrant, latencies, measure, recall
from recalld_bench.workload import Kind


def test_recall_is_the_share_of_exact_rows_found(workload):
    even_rows = range(0, len(workload.rows), 2)
    setting = Setting("even rows", lambda query: Answer(map(str, even_rows)))
    exact = [row for answer in workload.measured.exact[Kind.DECAYED] for row in answer]

    measured = measure({"only": Entrant(setting, Kind.DECAYED, workload)})["only"]

    assert measured.recall == sum(row % 2 == 0 for row in exact) / len(exact)
    assert measured.setting == "even rows"


def test_a_contender_that_returns_the_wrong_text_stops_the_run(workload):
    setting = Setting("confused", lambda query: Answer([3], ["text 4"]))
    with pytest.raises(AssertionError, match="wrong texts"):
        recall(setting, Kind.PLAIN, workload.rows, workload.measured)


def test_a_slow_contender_gets_fewer_queries_and_each_turn_brings_new_ones(workload, monkeypatch):
    asked = {"fast": [], "slow": []}
    monkeypatch.setattr(time, "perf_counter", lambda: len(asked["slow"]))

    def entrant(name):
        setting = Setting(name, lambda query: asked[name].append(query.now))
        return Entrant(setting, Kind.PLAIN, workload)

    latencies({name: entrant(name) for name in asked})

    measured = [query.now for query in workload.measured.queries]
    assert [now for now in asked["fast"] if now in measured] == 4 * measured
    assert [now for now in asked["slow"] if now in measured] == measured[:20]
