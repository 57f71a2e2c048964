"""After an erasure no file holds its bytes."""

import shutil
import threading
from functools import partial
from unittest import mock

import pytest

import recalld
from recalld import UnavailableError
from recalld.index import files
from recalld.index.index import Index
from recalld.node.node import Node
from recalld.storage.database import Database
from tests.data import QUERY, ids, numbered, say, saying, scattered, table, texts
from tests.harness import MARKER, Clock, at_once, eventually, holding, paused

# Nothing in them repeats, so LZ4 leaves them as they are.
ASKED = "bfgpmhjwvkxq"
ADA = {"user": "ada"}


@pytest.fixture
def marked(store):
    """Ada's marker is in a table and a segment, among too many rows for a rewrite of either."""
    store.team.load(table(scattered(100)))
    say(store.team, f"her code is {MARKER}", **ADA)
    store.team.optimize()
    store.reopen()
    assert holding(store.folder) == {".sst", ".npy"}
    return store.team


def test_no_log_table_segment_or_trace_holds_what_was_erased(store, marked):
    trace_id = marked.recall(ASKED, mode="keyword", **ADA).trace_id
    store.reopen()
    assert store.team.trace(trace_id, **ADA).query == ASKED
    unsaved_id = store.team.recall(ASKED, mode="keyword", **ADA).trace_id
    vector = store.team.get(say(store.team, f"again, {MARKER}", **ADA).id, **ADA).vector.tobytes()
    assert holding(store.folder) == {".log", ".sst", ".npy"}
    assert holding(store.folder, ASKED) and holding(store.folder, vector)

    assert store.team.erase(**ADA).pending == []
    for team in store.at_each_stage():
        assert team.trace(trace_id, **ADA) is team.trace(unsaved_id, **ADA) is None
        assert not any(holding(store.folder, each) for each in (MARKER, ASKED, vector))
        assert sorted(ids(team.recall(vector=QUERY, k=200, **ADA))) == sorted(numbered("m", 100))


def in_history(team):
    say(team, MARKER, id="code", **ADA, agent="spy")
    team.optimize()
    team.correct("code", **saying("changed"), **ADA)


def in_a_rival(team):
    say(team, "clean", key="code", source="verified", agent="ci", **ADA)
    assert say(team, MARKER, key="code", agent="spy", **ADA).action == "disputed"


def in_a_ruling(team):
    say(team, "wrong", key="code", agent="spy", **ADA)
    team.rule(say(team, "right", key="code", agent="ci", **ADA).id, 2, MARKER, **ADA)


def in_a_session(team):
    team.open_session(MARKER, agent="spy", **ADA)
    team.append(MARKER, "action", **saying(MARKER), **ADA)
    team.close_session(MARKER, outcome=MARKER, done=[MARKER], vector=QUERY, **ADA)


def in_an_inference(team):
    say(team, "a hint", id="hint", agent="spy", **ADA)
    say(team, MARKER, source="inferred", evidence=["hint"], **ADA)


def in_every_name(team):
    names = dict.fromkeys(("id", "key", "task", "session", "outcome"), MARKER)
    say(team, "plain", agent="spy", entities=[MARKER], metadata={MARKER: MARKER}, **names, **ADA)
    team.retract(MARKER, MARKER, **ADA)


def in_what_was_forgotten(team):
    say(team, MARKER, id="code", **ADA)
    team.optimize()
    team.forget("code", **ADA)


@pytest.mark.parametrize("scope", [ADA, ADA | {"where": {"agent": "spy"}}], ids=["user", "filter"])
def test_an_erasure_reaches_a_marker_wherever_it_was_written(store, scope):
    store.team.load(table(scattered(100)))
    places = in_history, in_a_rival, in_a_ruling, in_a_session, in_an_inference, in_every_name
    for write in (*places, in_what_was_forgotten):
        write(store.team)
        store.team.optimize()
        assert holding(store.folder), write.__name__
        store.team.erase(**scope)
        assert not holding(store.folder), write.__name__
        store.team.forget(where={"user": "ada"}, **ADA)


def test_a_half_read_list_neither_blocks_an_erasure_nor_gives_what_it_took(store, marked):
    pages = marked.list(page_size=10, **ADA)
    next(pages)
    assert marked.erase(**ADA).pending == []
    assert not holding(store.folder)
    assert ids(pages) == numbered("m", 100)[1:]


def test_a_segment_that_was_being_built_during_an_erasure_does_not_keep_the_bytes(store, marked):
    with (
        paused(partial(marked.configure, shards=2), files, "save") as merge,
        paused(partial(marked.erase, **ADA), Index, "shed_retired") as erasure,
    ):
        merge.resume()
    assert erasure.result().pending == []
    assert not holding(store.folder)


def test_erasures_among_writers_readers_and_merges_take_their_own_and_lose_no_other(store, marked):
    done, kept = threading.Event(), []

    def erase():
        try:
            for _ in range(3):
                say(marked, f"once more, {MARKER}", **ADA)
                assert eventually(lambda: marked.erase(**ADA).pending == [])
                assert not holding(store.folder)
        finally:
            done.set()

    def write():
        while not done.wait(0.002):
            kept.append(say(marked, f"note {len(kept)}", user="kim").text)
            marked.recall(vector=QUERY, all_users=True, as_of=store.clock.now)

    def merge():
        while not done.wait(0.02):
            marked.optimize()

    at_once(erase, write, merge)
    assert texts(marked.list(user="kim", where={"user": "kim"})) == kept


def is_finished_by_opening(folder):
    assert holding(folder)
    with recalld.open(folder, clock=Clock()) as db:
        return eventually(lambda: db.health().ok) and not holding(folder)


def test_an_erasure_finishes_by_itself_after_a_crash(store, marked, tmp_path):
    with paused(partial(marked.erase, **ADA), Index, "shed_retired"):
        shutil.copytree(store.folder, tmp_path / "crashed")
    assert is_finished_by_opening(tmp_path / "crashed")


def test_an_erasure_that_a_close_cuts_short_says_so_and_finishes_at_the_next_start(store, marked):
    with (
        paused(partial(marked.erase, **ADA), Index, "shed_retired") as erasure,
        paused(store.db.close, Node, "stop_merging", after=True),
    ):
        erasure.resume()
        assert (erasure.result().purged, bool(erasure.result().pending)) == ([], True)
    assert is_finished_by_opening(store.folder)


@pytest.mark.parametrize(
    ("step", "error"),
    [((files, "save"), OSError("no space")), ((Database, "purge"), UnavailableError("no space"))],
    ids=["segments", "database"],
)
def test_a_purge_that_fails_is_pending_hides_the_memories_and_resumes(
    store, marked, monkeypatch, step, error
):
    monkeypatch.setattr("recalld.node.worker._PAUSE_AFTER_FAILURE", 0.01)
    with mock.patch.object(*step, side_effect=error):
        receipt = marked.erase(**ADA)
        assert (receipt.memories, receipt.purged, bool(receipt.pending)) == (1, [], True)
        assert marked.recall("code", mode="keyword", **ADA) == []
        assert "still on disk" in store.db.health().problems[0]
        assert holding(store.folder)
    assert eventually(lambda: store.db.health().ok)
    assert not holding(store.folder)
