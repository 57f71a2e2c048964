"""What readers see while writes, forgets and merges go on."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from unittest import mock

import pytest

from recalld import UnavailableError
from recalld.index import files
from recalld.index.index import Index
from recalld.index.view import View
from recalld.node.log import LocalLog
from recalld.storage.database import Database
from tests.data import QUERY, at_cosines, ids, numbered, scattered, table
from tests.harness import at_once, eventually, paused, spying_on


def recalled(team):
    return sorted(ids(team.recall(vector=QUERY, k=1000)))


def test_a_write_is_neither_acknowledged_nor_seen_until_it_is_synced(store):
    team = store.team
    team.remember(vector=QUERY, id="m0", text="old")
    with paused(partial(team.remember, "new", vector=QUERY, id="m0"), Database, "sync") as write:
        assert not write.done()
        assert team.get("m0").text == team.recall(vector=QUERY)[0].text == "old"
    assert team.get("m0") == write.result()


def test_writes_that_wait_to_be_shown_share_one_view(store):
    write = partial(store.team.remember, vector=QUERY)
    write(id="m0")
    log = store.node.team(store.team.name).log
    with (
        spying_on(Index, "apply") as apply,
        ThreadPoolExecutor(3) as threads,
        paused(partial(write, id="m1"), Index, "apply"),
    ):
        for id in ("m2", "m3", "m4"):  # Each has an fsync of its own.
            before = log.durable
            threads.submit(write, id=id)
            assert eventually(lambda before=before: log.durable > before)
    assert [len(call.args[1]) for call in apply.call_args_list] == [1, 3]
    assert recalled(store.team) == numbered("m", 5)


def test_a_writer_shows_no_later_change_that_is_not_yet_synced(store):
    write = partial(store.team.remember, vector=QUERY)
    with (
        paused(partial(write, id="synced"), Database, "sync", after=True) as first,
        paused(partial(write, id="staged"), LocalLog, "sync"),
    ):
        first.resume()
        first.result()
        assert recalled(store.team) == ["synced"]
    assert recalled(store.team) == ["staged", "synced"]


@pytest.mark.parametrize("step", ["write", "sync"])
def test_a_disk_failure_fails_the_write_and_the_team_then_agrees_with_its_disk(store, step):
    store.team.remember(vector=QUERY, id="before")
    failing = mock.patch.object(Database, step, side_effect=UnavailableError("the disk is full"))
    with failing, pytest.raises(UnavailableError):
        store.team.remember(vector=QUERY, id="doubtful")
    store.team.remember(vector=QUERY, id="after")
    shown = recalled(store.team)
    store.reopen()
    assert recalled(store.team) == shown
    assert {"before", "after"} <= set(shown)


def test_a_recall_that_a_forget_overtakes_still_gives_k_live_hits(store):
    team = store.team
    team.load(table(at_cosines([0.9, 0.7, 0.5])))
    with paused(partial(team.recall, vector=QUERY, k=2), View, "search", after=True) as recall:
        team.forget("m0")
    assert ids(recall.result()) == ["m1", "m2"]


@pytest.mark.parametrize(
    "point", [(View, "originals"), (files, "save")], ids=["reading rows", "saving a shard"]
)
def test_changes_made_in_the_middle_of_a_reshard_are_seen_at_once_and_kept(store, point):
    team = store.team
    team.load(table(scattered(40)))
    team.optimize()
    expected = sorted([*numbered("m", 40)[1:], "new"])
    with paused(partial(team.configure, shards=3), *point):
        assert recalled(team) == sorted(numbered("m", 40))
        team.forget("m0")
        team.remember("rewritten", vector=QUERY, id="m1")
        team.remember(vector=-QUERY, id="new")
        assert recalled(team) == expected
    for team in store.at_each_stage():
        assert recalled(team) == expected
        assert team.recall(vector=QUERY)[0].text == "rewritten"


def test_readers_never_see_an_id_twice_or_miss_one_under_writes_forgets_and_merges(store):
    team, steady, done = store.team, numbered("m", 60), threading.Event()
    team.load(table(scattered(60)))

    def overwrite():
        for n, vector in enumerate(scattered(120, seed=1)):
            team.remember(vector=vector, id=steady[n % 60])

    def come_and_go():
        for seed in range(30):
            team.load(table(scattered(5, seed=seed), "brief", agent="ci"))
            assert team.forget(where={"agent": "ci"}) == 5

    def reshard():
        for shards in (2, 1, 4, 3) * 3:
            team.configure(shards=shards)
            team.optimize()

    def change():
        try:
            at_once(overwrite, come_and_go, reshard)
        finally:
            done.set()

    def read():
        whole_states = (sorted(steady), sorted(steady + numbered("brief", 5)))
        while not done.wait(0.001):
            assert recalled(team) in whole_states
            assert team.count() in (60, 65)
            assert [id for id in ids(team.list(page_size=25)) if id in steady] == steady

    at_once(change, read, read)


def test_memories_of_one_timestamp_are_each_paged_once_while_more_arrive(team):
    team.load(table(scattered(45)))
    pages = team.list(page_size=20)
    seen = ids(islice(pages, 20))
    team.load(table(scattered(5), "late"))
    team.load(table(scattered(30)))  # New versions, of some that were seen and some that were not.
    team.optimize()
    assert seen + ids(pages) == numbered("m", 45) + numbered("late", 5)


def test_a_forgotten_memory_stays_gone_after_a_merge_and_a_restart(store):
    store.team.load(table(at_cosines([1.0] + [0.5] * 99)))  # Too few go for a rewrite of the file.
    store.team.optimize()
    assert store.team.recall(vector=QUERY)[0].id == "m0"
    store.team.forget("m0")
    for team in store.at_each_stage():
        assert team.get("m0") is None
        assert recalled(team) == sorted(ids(team.list())) == sorted(numbered("m", 100)[1:])


def test_a_team_dropped_in_the_middle_of_a_merge_leaves_no_files(store):
    store.team.load(table(scattered(40)))
    with (
        paused(store.team.optimize, files, "save") as merge,
        paused(store.team.drop, Index, "close") as drop,
    ):
        merge.resume()
    assert (merge.exception(), drop.result()) == (None, True)
    assert (store.db.teams(), store.segment_files()) == ([], [])
