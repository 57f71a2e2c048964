from functools import partial

import pytest

from recalld import ConflictError
from tests.data import QUERY, at_cosines, ids, numbered, scattered, table
from tests.harness import at_once


@pytest.mark.parametrize("between", [0, 600], ids=["together", "far apart"])
def test_the_last_of_two_rows_with_one_id_wins(store, between):
    others = numbered("other", between)
    vectors = at_cosines([1.0, *[0.0] * between, 0.5])
    store.team.load(table(vectors, id=["twice", *others, "twice"], text=["first", *others, "last"]))
    for team in store.at_each_stage():
        best, *rest = team.recall(vector=QUERY)
        assert team.get("twice").text == best.text == "last"
        assert "twice" not in ids(rest)
        assert team.count() == between + 1


def test_correcting_one_key_keeps_its_id_and_leaves_the_other_keys(store):
    first = store.team.remember("Lives in Oslo", key="city")
    store.team.remember("Works at a bakery", key="employer")
    store.team.remember("Has a cat", key="pet")
    store.team.load({"text": ["Lives in Lima", "Lives in Kyoto"], "key": ["city", "city"]})
    for team in store.at_each_stage():
        assert [m.text for m in team.list()] == ["Lives in Kyoto", "Works at a bakery", "Has a cat"]
        best = team.recall("Lives in Oslo")[0]
        assert (best.id, best.text, best.version) == (first.id, "Lives in Kyoto", 3)


def test_each_user_and_task_has_its_own_holder_of_a_key(team):
    scopes = [{}, {"user": "ada"}, {"task": "ada"}, {"user": "ada", "task": "t7"}]
    assert [team.remember(vector=QUERY, key="plan", **scope).version for scope in scopes] == [1] * 4


def test_a_key_is_free_once_its_holder_is_forgotten_or_takes_another(team):
    team.remember(vector=QUERY, id="a", key="plan")
    team.remember(vector=QUERY, id="a", key="city")
    team.remember(vector=QUERY, id="b", key="plan")
    team.forget("b")
    team.remember(vector=QUERY, id="c", key="plan")
    assert [(memory.id, memory.key) for memory in team.list()] == [("a", "city"), ("c", "plan")]


def test_corrections_of_one_key_at_once_leave_one_memory_with_every_version_counted(team):
    written = at_once(*(partial(team.remember, vector=v, key="plan") for v in scattered(16)))
    assert sorted(memory.version for memory in written) == list(range(1, 17))
    assert list(team.list()) == [max(written, key=lambda memory: memory.version)]


@pytest.mark.parametrize(
    "keys", [[""] * 600 + ["plan"], ["city", *[""] * 599, "city"]], ids=["stored", "in the load"]
)
def test_a_key_conflict_late_in_a_load_writes_no_row(team, keys):
    holder = team.remember(vector=QUERY, id="holder", key="plan")
    with pytest.raises(ConflictError, match="m600"):
        team.load(table(scattered(601), key=keys))
    assert list(team.list()) == [holder]
