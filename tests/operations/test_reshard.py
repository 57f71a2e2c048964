import numpy as np
import pytest

from recalld import ConflictError, InvalidArgumentError
from recalld.index import fan_out, files
from recalld.index.index import Index
from recalld.index.view import View
from tests.data import QUERY, ids, numbered, scattered, table
from tests.harness import paused, spying_on

ROWS = 600


@pytest.fixture
def team(store):
    store.team.load(table(scattered(ROWS)))
    store.team.optimize()
    return store.team


def everything(team):
    return sorted(ids(team.recall(vector=QUERY, k=1000)))


@pytest.mark.parametrize(
    ("owner", "name", "after"),
    [
        (View, "originals", False),
        (files, "save", True),
        (Index, "_swap", False),
        (Index, "_swap", True),
    ],
)
def test_at_each_phase_of_a_reshard_no_id_is_twice_or_missing(store, team, owner, name, after):
    expected = {*numbered("m", ROWS)}
    for shards in (4, 2):
        with paused(lambda n=shards: team.reshard(n), owner, name, after=after) as reshard:
            team.remember(vector=QUERY, id=f"new{shards}")
            team.remember(vector=QUERY, id="m9")
            team.forget(f"m{shards}")
            expected = expected - {f"m{shards}"} | {f"new{shards}"}
            assert everything(team) == sorted(expected)
        assert reshard.result().shards == team.stats().shards == shards
        assert team.stats().reshard_progress is None
        assert everything(team) == sorted(expected)
        assert {path.name.split("-")[3] for path in store.segment_files()} == {str(shards)}


def test_a_dry_run_gives_sizes_and_changes_nothing(team):
    before, sizes = team.stats(), team.reshard(3, dry_run=True)
    assert (sizes.previous_shards, sizes.shards, sizes.rows) == (1, 3, ROWS)
    assert sizes.shard_bytes == before.index_bytes // 3 < sizes.extra_ram_bytes
    assert team.stats() == before


def test_a_cancelled_reshard_goes_back_and_tells_its_caller(team):
    team.reshard(2)
    with paused(lambda: team.reshard(8), View, "originals") as reshard:
        assert 0 <= team.stats().reshard_progress < 1
        assert team.cancel_reshard().shards == 2
    with pytest.raises(ConflictError, match="cancelled"):
        reshard.result()
    assert (team.stats().shards, team.stats().segments, len(everything(team))) == (2, 2, ROWS)
    with pytest.raises(ConflictError, match="not being resharded"):
        team.cancel_reshard()
    with pytest.raises(InvalidArgumentError, match="shards"):
        team.reshard(0)


def test_shards_searched_side_by_side_give_the_same_answers(team, monkeypatch):
    queries = scattered(20, seed=1)
    truths = [team.recall(vector=query, recall_target=1) for query in queries]
    for name, value in {"CORES": 2, "_ROWS": 1, "_ROWS_FOR_EXACT": 1}.items():
        monkeypatch.setattr(fan_out, name, value)
    team.reshard(3)
    with spying_on(fan_out, "share_out") as shared:
        assert [
            team.recall(vector=query, recall_target=1, cache=False) for query in queries
        ] == truths
        found = [ids(team.recall(vector=query, cache=False)) for query in queries]
    assert shared.call_count == 40
    assert (
        np.mean([len({*ours} & {*ids(truth)}) for ours, truth in zip(found, truths, strict=True)])
        >= 9.5
    )


def test_an_audit_finds_short_recall_and_searches_further(store):
    store.team.load(table(scattered(6000)))
    store.team.optimize()
    assert store.team.audit().queries == 0
    # As if real queries were harder than the rows by which the segment was calibrated.
    real = View.search

    def careless(view, *arguments):
        *query, target, least = arguments
        return real(view, *query, max(1 - 9 * (1 - target), 0.5), least)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(View, "search", careless)
        for query in scattered(60, seed=1):
            store.team.recall(vector=query)
        measured = store.team.audit(dry_run=True)
        assert (measured.queries, measured.caution) == (60, 1)
        assert measured.recall < measured.target == pytest.approx(0.95)
        mended = store.team.audit()
        assert (mended.recall, mended.recalibrated_recall >= 0.95) == (measured.recall, True)
        store.reopen()
        assert store.team.audit(dry_run=True).recall >= 0.95
    assert store.team.audit().caution == 1
