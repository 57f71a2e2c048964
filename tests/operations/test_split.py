from unittest import mock

import pytest

from recalld import ConflictError, InvalidArgumentError, UnavailableError
from recalld.service import transfers
from recalld.storage.erasures import ErasureLedger
from tests.data import DAY, QUERY, START, ids, numbered, scattered, table
from tests.operations.storied import readable, write_story

CI = {"agent": "ci"}


def test_a_split_moves_what_matches_with_its_history_and_leaves_the_rest(store):
    write_story(store.team, store.clock)
    moving, staying = (
        readable(store.team, CI),
        list(store.team.list(all_users=True, where={"agent": "docs"})),
    )
    moved = store.team.split("ci", where=CI)
    store.reopen()
    arrived = readable(new := store.db.team("ci"))
    for part in ("memories", "histories", "retracted", "conflicts", "sessions", "boot", "settings"):
        assert arrived[part] == moving[part]
    assert (moved.memories, moved.sessions) == (len(moving["memories"]) + 1, 2)
    assert list(store.team.list(all_users=True)) == staying
    assert store.team.sessions(all_users=True) == []
    assert new.once("mail", user="ada") is False
    assert store.db.doctor().damage == []


def test_a_split_that_fails_midway_loses_nothing_and_can_be_run_again(store, monkeypatch):
    monkeypatch.setattr(transfers, "_MEMORIES", 10)
    store.team.load(table(scattered(100), agent=["ci", "docs"] * 50))
    failing = mock.patch.object(
        ErasureLedger, "note_removals", side_effect=[None, UnavailableError("full")]
    )
    with failing, pytest.raises(UnavailableError):
        store.team.split("ci", where=CI)
    store.reopen()
    assert {*ids(store.team.list()), *ids(store.db.team("ci").list())} == {*numbered("m", 100)}
    assert store.team.split("ci", where=CI).memories == 40
    assert (store.team.count(), ids(store.db.team("ci").list())) == (50, numbered("m", 100)[::2])


def test_what_has_moved_and_is_then_erased_is_in_no_file(store):
    store.team.load(
        table(scattered(200), text=["zzmarkerzz", "other"] * 100, agent=["ci", "docs"] * 100)
    )
    store.team.optimize()
    store.team.split("ci", where=CI)
    store.db.team("ci").erase(where=CI)
    assert not [
        p for p in store.folder.rglob("*") if p.is_file() and b"zzmarkerzz" in p.read_bytes()
    ]


def test_a_split_needs_a_filter_another_team_and_no_clash(store):
    store.team.remember("tea", vector=QUERY, id="m0", agent="ci")
    store.db.team("ci").remember("coffee", vector=QUERY, id="m0")
    for into, where in (("ci", {}), ("platform", CI), ("", CI)):
        with pytest.raises(InvalidArgumentError):
            store.team.split(into, where=where)
    with pytest.raises(ConflictError, match="m0"):
        store.team.split("ci", where=CI)
    assert (store.team.get("m0").text, store.db.team("ci").get("m0").text) == ("tea", "coffee")


def test_a_split_that_is_run_again_drops_no_version_that_came_between(store):
    store.team.remember("Rome", vector=QUERY, key="city", agent="ci", id="city")
    failing = mock.patch.object(ErasureLedger, "note_removals", side_effect=UnavailableError(""))
    with failing, pytest.raises(UnavailableError):
        store.team.split("ci", where=CI)
    store.team.remember("Bern", vector=QUERY, key="city", agent="ci", observed_at=START - DAY)
    with pytest.raises(ConflictError, match="city"):
        store.team.split("ci", where=CI)
    assert len(store.team.history("city")) == 2
