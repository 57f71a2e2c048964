import pytest

from recalld_bench.contender import Answer, Setting
from recalld_bench.contenders.faiss_indexes import open_hnsw
from recalld_bench.measure import recall
from recalld_bench.tuning import choose_setting
from recalld_bench.workload import RECALL_TARGET, Kind


def finding(workload, on_tuning, on_measured):
    """A setting that finds so many of each query's ten exact rows."""
    answers = {
        query.now: sorted(exact)[:found]
        for queries, found in ((workload.tuning, on_tuning), (workload.measured, on_measured))
        for query, exact in zip(queries.queries, queries.exact[Kind.PLAIN], strict=True)
    }
    return Setting(f"{on_tuning}, {on_measured}", lambda query: Answer(answers[query.now]))


@pytest.mark.parametrize("kind", [Kind.PLAIN, Kind.DECAYED])
def test_faiss_gets_a_setting_that_only_just_reaches_the_target(workload, kind):
    def worst_recall(setting):
        query_sets = workload.tuning, workload.measured
        return min(recall(setting, kind, workload.rows, each) for each in query_sets)

    with open_hnsw(workload.rows) as faiss:
        chosen = choose_setting(faiss.ladders[kind], kind, workload)
        [ladder] = [ladder for ladder in faiss.ladders[kind] if chosen in ladder]
        cheaper = ladder[: ladder.index(chosen)]
        assert worst_recall(chosen) >= RECALL_TARGET
        assert all(worst_recall(setting) < RECALL_TARGET for setting in cheaper)


@pytest.mark.parametrize("too_rough", range(10))
def test_the_first_rung_that_is_enough_is_chosen(workload, too_rough):
    ladder = [finding(workload, found, 10) for found in [9] * too_rough + [10] * 3]
    assert choose_setting([ladder], Kind.PLAIN, workload) is ladder[too_rough]


def test_falling_short_on_the_measured_queries_moves_up_a_rung(workload):
    ladder = [finding(workload, 10, found) for found in (9, 10, 10)]
    assert choose_setting([ladder], Kind.PLAIN, workload) is ladder[1]


def test_the_most_accurate_setting_stands_in_when_none_is_enough(workload):
    ladders = [[finding(workload, found, found)] for found in (7, 9, 8)]
    assert choose_setting(ladders, Kind.PLAIN, workload) is ladders[1][0]
