from datetime import timedelta

import pytest

import recalld
from recalld.node.space import Space


def rows(ids, text="t", **columns):
    return {"id": list(ids), "text": [text] * len(ids), "vector": [[1.0]] * len(ids)} | columns


def test_only_what_is_new_is_written(any_team):
    any_team.remember("other", id="b", vector=[1])
    any_team.remember("t", id="c", vector=[1])
    assert any_team.load_new(rows("abcdd")) == recalld.Loaded(count=2, differing=[1])
    assert [(m.id, m.version) for m in any_team.list()] == [(id, 1) for id in "bcad"]


def test_a_memory_that_has_expired_is_not_new(store):
    store.team.remember("t", id="a", vector=[1], ttl=timedelta(days=1))
    store.clock.now += timedelta(days=2)
    assert (store.team.load_new(rows("a")).count, store.team.count()) == (0, 0)


def test_what_the_team_has_is_not_embedded_and_a_write_meanwhile_stands(team, monkeypatch):
    team.load_new(rows("a"))
    embed_missing, asked = Space.embed_missing, []

    def overtaken(*arguments):
        monkeypatch.undo()
        asked.extend(memory.id for memory in arguments[2])
        team.remember("meanwhile", id="b", vector=[1])
        return embed_missing(*arguments)

    monkeypatch.setattr(Space, "embed_missing", overtaken)
    assert team.load_new(rows("abc")).count == 1
    assert (asked, team.get("b").text) == (["b", "c"], "meanwhile")


def test_a_retry_that_finds_a_prefix_stored_writes_the_rest(team, monkeypatch):
    monkeypatch.setattr("recalld.client.calls.memories.request_id", lambda: "same")
    ids = [str(number) for number in range(200)]
    team.load_new(rows(ids[:128]))
    assert (team.load_new(rows(ids)).count, team.count()) == (72, 200)


def test_each_row_needs_an_id(team):
    with pytest.raises(recalld.InvalidArgumentError, match="row 1: a memory needs an id"):
        team.load_new(rows(["a", None]))
