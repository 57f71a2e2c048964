import asyncio
import subprocess
import sys
from datetime import timedelta

import pytest
from langgraph.store.base import GetOp, InvalidNamespaceError, PutOp

from recalld import InvalidArgumentError, connect
from recalld.integrations.langgraph import RecalldStore
from tests.data import HOUR, QUERY, START, ids, numbered, say
from tests.integrations.embeddings import INDEX, embed

NOTES = ("notes",)
MINUTE = timedelta(minutes=1)


def keys(items):
    return [item.key for item in items]


@pytest.fixture
def items(store):
    """A LangGraph store whose clock the test can move."""
    return RecalldStore(store.team, shared=True, index=INDEX)


def test_an_overwritten_item_keeps_the_time_of_its_creation_until_it_is_deleted(store, items):
    def times():
        item = items.get(NOTES, "k")
        return item.created_at, item.updated_at

    for hours in range(3):
        store.clock.now = START + hours * HOUR
        items.put(NOTES, "k", {"text": "hello"})
        assert times() == (START, store.clock.now)
    items.delete(NOTES, "k")
    items.put(NOTES, "k", {"text": "hello"})
    assert times() == (store.clock.now, store.clock.now)


def test_items_outlast_a_merge_a_compaction_and_a_restart(store, items):
    for key, index in {"a": None, "twin": None, "hidden": False, "also hidden": False}.items():
        items.put(NOTES, key, {"text": "the same words"}, index)
    assert store.team.compact(dedupe=True).counts == {}
    assert store.team.archive(where={"metadata.langgraph.key": "a"}) == 1
    for team in store.at_each_stage():
        items = RecalldStore(team, shared=True, index=INDEX)
        assert keys(items.search(NOTES)) == ["a", "twin", "hidden", "also hidden"]
        found = items.search(NOTES, query="the same words")
        assert [item.score for item in found] == pytest.approx([1, 1, None, None])
        assert items.list_namespaces() == [NOTES]


@pytest.mark.parametrize("query", [None, "anything"])
def test_pages_hold_each_item_once_even_past_the_most_hits_of_one_recall(team, query):
    items, names = RecalldStore(team, shared=True, index=INDEX), numbered("k", 1100)
    items.batch(PutOp(NOTES, name, {} if name[-2:] == "00" else {"text": name}) for name in names)
    whole = keys(items.search(NOTES, query=query, limit=2000))
    assert sorted(whole) == sorted(names)
    for offset in (0, 45, 1045, 1085, 1095, 1100):
        assert keys(items.search(NOTES, query=query, offset=offset)) == whole[offset : offset + 10]
    items.batch(PutOp(NOTES, name, None) for name in names)
    assert items.list_namespaces() == []


def test_namespaces_that_share_a_long_start_are_listed_in_order(team):
    items, namespaces = (
        RecalldStore(team, shared=True, index=INDEX),
        [("x" * 70, f"{n:02}") for n in range(30)],
    )
    items.batch(PutOp(namespace, "k", {}) for namespace in namespaces)
    assert items.list_namespaces(limit=2, offset=1) == namespaces[1:3]


def test_strings_that_are_no_numbers_compare_as_text(team):
    items = RecalldStore(team, shared=True, index=INDEX)
    items.batch(PutOp(NOTES, day, {"day": day}) for day in ("2029-12-31", "2030-01-02", "2031"))
    found = items.search(NOTES, filter={"day": {"$gte": "2030-01-01"}})
    assert keys(found) == ["2030-01-02", "2031"]


def test_within_an_equal_object_a_null_is_not_a_missing_key(team):
    items = RecalldStore(team, shared=True, index=INDEX)
    items.batch(PutOp(NOTES, name, {"owner": {name: None}}) for name in "ab")
    assert keys(items.search(NOTES, filter={"owner": {"$eq": {"a": None}}})) == ["a"]
    assert keys(items.search(NOTES, filter={"owner": {"a": None}})) == ["a", "b"]


READS = {
    "get": lambda items, **options: items.get(NOTES, "k", **options),
    "search": lambda items, **options: items.search(NOTES, **options),
    "query": lambda items, **options: items.search(NOTES, query="hello", **options),
}


@pytest.mark.parametrize("read", READS.values(), ids=READS)
def test_a_read_starts_a_ttl_again_unless_told_not_to(store, items, read):
    items.put(NOTES, "k", {"text": "hello"}, ttl=10)
    for _ in range(2):
        store.clock.now += 6 * MINUTE
        assert read(items)
    store.clock.now += 9 * MINUTE
    assert read(items, refresh_ttl=False)
    assert items.get(NOTES, "k", refresh_ttl=False).updated_at == START
    store.clock.now += MINUTE
    assert not read(items)
    assert items.list_namespaces() == []


def test_a_key_that_cannot_refresh_a_ttl_can_still_read(server):
    with connect(server.address) as db:
        RecalldStore(db.team("a"), shared=True, index=INDEX).put(
            NOTES, "k", {"text": "hello"}, ttl=10
        )
    with connect(server.address, api_key=server.new_key(role="read", teams=["a"])) as db:
        for read in READS.values():
            with pytest.warns(UserWarning, match='did not refresh.* role "write"'):
                assert read(RecalldStore(db.team("a"), shared=True, index=INDEX))


def test_the_ttl_settings_are_the_defaults_of_each_call(store):
    ttl = {"default_ttl": 10, "refresh_on_read": False}
    items = RecalldStore(store.team, shared=True, index=INDEX, ttl=ttl)
    items.batch([PutOp(NOTES, "short", {}, ttl=0.5), PutOp(NOTES, "lasting", {})])
    for key in ("default", "freed"):
        items.put(NOTES, key, {})
    items.put(NOTES, "freed", {}, ttl=None)
    store.clock.now += 6 * MINUTE
    assert keys(items.search(NOTES)) == ["lasting", "default", "freed"]
    store.clock.now += 6 * MINUTE
    assert keys(items.search(NOTES)) == ["lasting", "freed"]
    with pytest.warns(UserWarning, match="does not sweep"):
        RecalldStore(store.team, shared=True, ttl={"sweep_interval_minutes": 5})


def test_each_user_has_a_store_of_their_own_beside_the_teams_other_memories(team):
    say(team, "not an item", id="plain", metadata={"value": {"text": "kim"}})
    stores = {
        user: RecalldStore(team, user=user, shared=not user, index=INDEX)
        for user in (None, "kim", "kim-lee")
    }
    for user, items in stores.items():
        assert (items.get(NOTES, "k"), items.search(()), items.list_namespaces()) == (None, [], [])
        items.put(NOTES, "k", {"text": str(user)})
    stores.pop("kim").delete(NOTES, "k")
    for user, items in stores.items():
        assert [item.value for item in items.search((), query="kim")] == [{"text": str(user)}]
    assert team.erase(user="kim-lee").memories == 1
    assert [len(items.search(())) for items in stores.values()] == [1, 0]


@pytest.mark.parametrize(
    ("owner", "cause"),
    [
        ({"user": "kim", "shared": True}, "either user="),
        ({"user": ""}, "name is empty"),
    ],
)
def test_an_unclear_owner_is_refused(team, owner, cause):
    with pytest.raises(InvalidArgumentError, match=cause):
        RecalldStore(team, **owner)


def test_items_are_never_shared_by_omission(team):
    RecalldStore(team, index=INDEX).put(("memories", "kim"), "k", {"text": "hello"})
    assert [team.count(user=user) for user in (None, "lee", "langgraph")] == [0, 0, 1]


def test_an_item_that_is_not_indexed_is_neither_embedded_nor_recalled(team):
    embedded = []

    async def watched(texts):
        embedded.extend(texts)
        return embed(texts)

    items = RecalldStore(team, shared=True, index=INDEX | {"embed": watched})
    asyncio.run(items.aput(NOTES, "open", {"text": "hello", "pin": "1234"}))
    asyncio.run(items.aput(NOTES, "closed", {"text": "secret"}, index=False))
    assert embedded == ["hello"]
    assert [hit.text for hit in team.recall(vector=QUERY)] == ["hello"]
    assert ids(team.recall("secret 1234", mode="keyword", tiers=["archive", "long_term"])) == []


def test_with_no_settings_items_are_found_by_meaning_and_by_keyword(each_team):
    items = RecalldStore(each_team, shared=True)
    assert items.search(NOTES, query="anything") == []
    items.put(NOTES, "hidden", {"text": "I love pizza"}, index=False)
    items.put(NOTES, "food", {"text": "I love pasta"})
    items.put(NOTES, "fault", {"error": {"code": "ERR_CONN_42"}})
    assert keys(items.search(NOTES, query="What do I like to eat?")) == ["food", "fault", "hidden"]
    assert keys(items.search(NOTES, query="ERR_CONN_42", limit=1)) == ["fault"]
    assert keys(items.search(NOTES, query=" ")) == ["hidden", "food", "fault"]


def test_many_tasks_share_one_store(each_team):
    items, names = RecalldStore(each_team, shared=True, index=INDEX), numbered("k", 20)

    async def write_and_read(name):
        await items.aput(NOTES, name, {"text": name})
        return await items.aget(NOTES, name)

    async def together():
        return await asyncio.gather(*map(write_and_read, names))

    assert [item.value["text"] for item in asyncio.run(together())] == names


def endless():
    value = {}
    value["self"] = value
    return value


BAD_VALUES = {
    "has no datetime": {"at": START},
    "must be strings, not 1": {"by number": {1: "one"}},
    "must be a mapping, not list": ["text"],
    "not valid JSON": {"n": float("nan")},
    "levels deep": endless(),
    "the limit is 262,144": {"blob": "x" * 300_000},
}


@pytest.mark.parametrize("cause", BAD_VALUES)
def test_a_batch_with_a_bad_value_changes_nothing(team, cause):
    items = RecalldStore(team, shared=True, index=INDEX)
    items.put(NOTES, "old", {})
    good = [PutOp(NOTES, "old", None), PutOp(NOTES, "new", {})]
    with pytest.raises(InvalidArgumentError, match=cause):
        items.batch([*good, PutOp(NOTES, "bad", BAD_VALUES[cause])])
    assert keys(items.search(())) == ["old"]


BAD_CALLS = {
    "operator must be one of": lambda items: items.search(NOTES, filter={"n": {"$in": [1]}}),
    "takes a number or a string": lambda items: items.search(NOTES, filter={"n": {"$gt": None}}),
    "filter must be a mapping": lambda items: items.search(NOTES, filter="n"),
    "offset must be 0 or more": lambda items: items.search(NOTES, offset=-1),
    "max_depth must be 0 or more": lambda items: items.list_namespaces(max_depth=-1),
    "index must be a list": lambda items: items.put(NOTES, "k", {}, index="text"),
    "ttl must be longer than zero": lambda items: items.put(NOTES, "k", {}, ttl=0),
    "no operation": lambda items: items.batch(["get"]),
}


@pytest.mark.parametrize("cause", BAD_CALLS)
def test_a_bad_call_is_refused_with_its_cause(team, cause):
    with pytest.raises(InvalidArgumentError, match=cause):
        BAD_CALLS[cause](RecalldStore(team, shared=True, index=INDEX))


def test_bad_settings_and_namespaces_are_refused(shared_db, team):
    with pytest.raises(InvalidArgumentError, match="takes a team"):
        RecalldStore(shared_db)
    with pytest.raises(InvalidArgumentError, match="dims"):
        RecalldStore(team, shared=True, index={"embed": embed})
    with pytest.raises(InvalidNamespaceError, match="NUL"):
        RecalldStore(team, shared=True).batch([GetOp(("kim\0lee",), "k")])


def test_without_langgraph_the_import_names_the_extra():
    code = "import sys; sys.modules['langgraph'] = None; import recalld.integrations.langgraph"
    error = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "the package langgraph is not installed" in error
    assert "pip install '.[langgraph]'" in error
