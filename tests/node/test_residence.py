"""Teams that leave RAM, and come back."""

from datetime import timedelta
from unittest import mock

import pytest

from recalld import Budgets, InvalidArgumentError
from recalld.node import residence
from tests.data import QUERY, ids, scattered, table
from tests.harness import at_once, node_of

AT_ONCE = Budgets(idle=timedelta(0))


def in_ram(store):
    node_of(store).keep_house()
    return {name for name, team in node_of(store)._teams.items() if team.loaded_view}


def cache(team, name):
    return next(cache for cache in team.stats().caches if cache.name == name)


def test_an_idle_team_leaves_ram_and_comes_back_from_its_files(store):
    store.team.load(table(scattered(500)))
    store.team.forget("m7")
    before = store.team.recall(vector=QUERY, k=500)
    assert in_ram(store) == {"platform"}
    store.reopen(budgets=AT_ONCE)
    assert store.team.recall(vector=QUERY, k=500) == before
    while in_ram(store):
        pass
    assert store.team.recall(vector=QUERY, k=500) == before
    segments = cache(store.team, "l2_segments")
    assert (segments.hits >= 2, segments.misses) == (True, 0)


def test_the_longest_unused_teams_leave_when_ram_is_short(store):
    for name in "abcde":
        size = (
            store.db.team(name).load(table(scattered(500)))
            and store.db.team(name).stats().index_bytes
        )
    store.reopen(budgets=Budgets(l1_index=int(2.5 * size)))
    with mock.patch.object(residence, "_IN_USE", 0):
        for name in "edcba":
            store.db.team(name).count()
        while len(in_ram(store)) > 2:
            pass
        assert in_ram(store) == {"a", "b"}


def test_segments_past_their_budget_are_deleted_and_built_again(store):
    store.team.load(table(scattered(500)))
    before = ids(store.team.recall(vector=QUERY, recall_target=1))
    store.reopen()
    assert store.segment_files()
    store.reopen(budgets=Budgets(l2_segments=0))
    assert (in_ram(store), store.segment_files()) == (set(), [])
    assert ids(store.team.recall(vector=QUERY, recall_target=1)) == before
    assert cache(store.team, "l2_segments").misses == 1


def test_a_saved_tail_keeps_no_erased_text(store):
    store.team.load(table(scattered(100), text="zzmarkerzz", user="ada"))
    store.reopen()
    store.team.load(table(scattered(100), "later"))  # The two are folded into one.
    store.reopen()
    assert any(b"zzmarkerzz" in path.read_bytes() for path in store.segment_files())
    store.team.erase(user="ada")
    assert not any(b"zzmarkerzz" in path.read_bytes() for path in store.segment_files())


def test_no_write_is_lost_or_hidden_while_its_team_keeps_leaving(store):
    store.reopen(budgets=AT_ONCE)
    store.team.load(table(scattered(100)))
    team, done = node_of(store).team("platform"), []

    def write(user):
        try:
            for number, vector in enumerate(scattered(40), 1):
                store.team.remember(vector=vector, user=user)
                assert store.team.count(user=user) == 100 + number
                team.unload()
        finally:
            done.append(user)

    def evict():
        while len(done) < 2:
            team.unload()
            team.delete_segments()

    at_once(lambda: write("ada"), lambda: write("bob"), evict)
    assert cache(store.team, "l1_index").misses > 10
    assert [team.count(all_users=True) for team in store.at_each_stage()] == [180] * 3


def test_after_prewarm_the_first_recall_reads_nothing_from_disk(store):
    store.team.load(table(scattered(300), user=["ada", "bob", ""] * 100))
    store.reopen()
    assert store.team.prewarm(agent="ci", user="ada") == 200
    assert len(store.team.recall(vector=QUERY, agent="ci", user="ada")) == 10
    assert cache(store.team, "l1_records").hit_rate == 1
    assert store.db.team("missing").prewarm() == 0


def test_prewarm_of_a_large_scope_takes_what_was_written_last(store):
    vectors = scattered(3000)
    store.team.load(table(vectors, user=["", "bob"] * 1500))
    store.team.correct("m0", "written again", vector=vectors[0])
    store.team.forget("m2998")
    for team in store.at_each_stage():
        assert team.prewarm() == 1000
    for number, is_warm in [(0, True), (2996, True), (1000, True), (998, False), (2, False)]:
        id, misses = f"m{number}", cache(team, "l1_records").misses
        assert ids(team.recall(vector=QUERY, where={"id": id})) == [id]
        assert (cache(team, "l1_records").misses == misses) is is_warm


@pytest.mark.parametrize("budget", [{"l1": -1}, {"l1_index": "1GB"}, {"idle": 60}])
def test_a_bad_budget_is_named(budget):
    with pytest.raises(InvalidArgumentError, match=next(iter(budget))):
        Budgets(**budget)


def test_the_blocks_of_replaced_tables_leave_the_databases_cache(store):
    store.team.load(table(scattered(2000), text=[f"{n} " * 100 for n in range(2000)]))
    sizes = []
    for number in range(3):
        store.team.erase(where={"id": f"m{number}"})  # Rewrites the team's tables.
        sizes.append(cache(store.team, "database").bytes)
        assert len(list(store.team.list())) == 1999 - number
    one_reading = cache(store.team, "database").bytes - sizes[-1]
    assert sizes[-1] - sizes[0] < one_reading / 2
