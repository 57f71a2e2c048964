import pytest

from recalld_bench.contender import Answer, Setting
from recalld_bench.measure import Entrant, measure, recall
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
