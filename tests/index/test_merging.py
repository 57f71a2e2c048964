import threading
from unittest import mock

import pytest

from recalld import UnavailableError
from recalld.index import files, merging
from recalld.index.index import Index
from tests.data import QUERY, ids, scattered, table
from tests.harness import paused


def test_a_large_tail_is_sealed_with_no_call_to_optimize(store):
    load = table(scattered(merging.TAIL_ROWS))
    with paused(lambda: store.team.load(load), files, "save", after=True):
        assert len(store.segment_files()) == 1


def test_single_writes_do_not_pile_up_as_segments(team):
    for vector in scattered(200):
        team.remember(vector=vector)
    assert team.stats().segments <= 4


def test_a_merge_drops_retired_rows_and_the_files_that_held_them(store):
    store.team.load(table(scattered(100), agent=["ci", ""] * 50))
    store.team.optimize()
    store.team.forget(where={"agent": "ci"})
    assert store.team.optimize().vectors == 50
    assert len(store.segment_files()) == 1


def test_codes_take_a_fifth_of_float32_by_default_and_follow_a_budget_both_ways(team):
    vectors = scattered(500, 384)
    team.load(table(vectors))
    assert team.optimize().code_bytes <= vectors.nbytes / 5
    for budget in (vectors.nbytes // 16, vectors.nbytes // 4):
        team.configure(memory_budget=budget)
        assert 0.7 * budget < team.optimize().code_bytes <= budget


@pytest.mark.parametrize("rows", [1, 2, 3])
def test_merging_comes_to_rest_under_any_budget(store, rows):
    merge, merges, spinning = Index.merge, [], threading.Event()

    def counted(index, pace):
        if len(merges) > 5:
            spinning.set()
        elif merge(index, pace):
            merges.append(pace)
            return True
        return False

    store.team.load(table(scattered(rows, 1024)))
    with mock.patch.object(Index, "merge", counted):
        for bytes_per_row in range(160, 640, 20):
            merges.clear()
            store.team.configure(memory_budget=rows * bytes_per_row)
            store.team.optimize()
            assert not spinning.is_set(), f"at {bytes_per_row} bytes a row"


def test_a_merge_that_cannot_write_its_file_loses_nothing(store):
    store.team.load(table(scattered(40)))
    before = ids(store.team.recall(vector=QUERY, recall_target=1))
    full = mock.patch.object(files, "save", side_effect=OSError("No space left on device"))
    with full, pytest.raises(UnavailableError, match="No space left"):
        store.team.optimize()
    for team in store.at_each_stage():
        assert ids(team.recall(vector=QUERY, recall_target=1)) == before
