import pytest

from tests.data import QUERY

LOOKALIKES = ["kim", "kim-lee", "kim_lee", "kim/x", "*", "Kim", "kim\0", "k" * 70, "k" * 71]
EVERYTHING = {"version": {"$gte": 1}}


def seen(team, **scope):
    """The texts that a scope shows. Every kind of read must agree on them."""
    texts = sorted(memory.text for memory in team.list(**scope))
    assert sorted(hit.text for hit in team.recall(vector=QUERY, k=100, **scope)) == texts
    assert team.count(**scope) == len(texts)
    return texts


@pytest.fixture
def mixed(team):
    """A memory for each user and task, whose text is its "user/task" and whose id is its task."""
    for user in ("", "ada", "kim"):
        for task in ("", "t7", "t8"):
            team.remember(f"{user}/{task}", vector=QUERY, id=task or "any", user=user, task=task)
    return team


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        ({}, "/ /t7 /t8"),
        ({"user": "ada"}, "/ /t7 /t8 ada/ ada/t7 ada/t8"),
        ({"task": "t7"}, "/ /t7"),
        ({"user": "ada", "task": "t7"}, "/ /t7 ada/ ada/t7"),
        ({"all_users": True, "task": "t9"}, "/ ada/ kim/"),
        ({"user": "ada", "where": {"user": "kim"}}, ""),
        ({"where": {"$or": [{"user": "kim"}, {"task": "t8"}]}}, "/t8"),
    ],
    ids=str,
)
def test_a_read_sees_its_scope_and_the_shared_and_no_filter_widens_that(mixed, scope, expected):
    assert seen(mixed, **scope) == expected.split()


@pytest.mark.parametrize(
    ("arguments", "gone"),
    [
        ({"id": "t7"}, "/t7"),
        ({"id": "t7", "user": "ada"}, "ada/t7"),
        ({"id": "t7", "user": "kim-lee"}, ""),
        ({"id": "t7", "all_users": True}, "/t7 ada/t7 kim/t7"),
        ({"id": "t7", "where": {"task": "t8"}}, ""),
        ({"where": EVERYTHING}, "/ /t7 /t8"),
        ({"where": EVERYTHING, "user": "ada", "task": "t7"}, "ada/t7"),
        ({"where": {"user": "kim"}, "user": "ada"}, ""),
    ],
    ids=str,
)
def test_a_forget_touches_just_the_scope_that_it_names(mixed, arguments, gone):
    before = seen(mixed, all_users=True)
    assert mixed.forget(**arguments) == len(gone.split())
    assert sorted(set(before) - set(seen(mixed, all_users=True))) == gone.split()


def test_get_tries_the_users_memory_then_the_shared_one_and_never_anothers(mixed):
    assert mixed.get("t7", user="ada").text == "ada/t7"
    assert mixed.get("t7", user="kim-lee").text == "/t7"
    mixed.forget("t7")
    assert mixed.get("t7", user="kim-lee") is mixed.get("t7") is None


def test_users_with_similar_names_each_touch_their_own_alone(team):
    for name in LOOKALIKES:
        team.remember(name, vector=QUERY, id="m0", key="plan", user=name)
    for name in LOOKALIKES:
        assert seen(team, user=name) == [team.get("m0", user=name).text] == [name]
        assert team.forget(where=EVERYTHING, user=name) == 1


def test_teams_with_similar_names_each_touch_their_own_alone(store):
    for name in LOOKALIKES:
        store.db.team(name).remember(name, vector=QUERY, id="m0", key="plan")
    store.reopen()
    assert store.db.teams() == sorted(LOOKALIKES)
    for name in LOOKALIKES:
        assert seen(store.db.team(name)) == [name]
        assert store.db.team(name).drop()


def test_a_user_and_an_id_never_run_together(team):
    for user, id in (("kim", "/x1"), ("kim/", "x1"), ("kim/x", "1")):
        assert team.remember(vector=QUERY, user=user, id=id).version == 1
