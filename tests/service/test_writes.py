from functools import partial

from recalld.node.team import Team
from recalld.storage.database import Database
from tests.data import say
from tests.harness import at_once, paused


def test_once_is_true_for_exactly_one_of_many_racing_callers(any_team):
    assert sorted(at_once(*[partial(any_team.once, "pay")] * 16)) == [False] * 15 + [True]


def test_a_guard_holds_across_merges_and_restarts_and_is_no_memory(store):
    assert [team.once("pay") for team in store.at_each_stage()] == [True, False, False]
    assert store.team.once("mail") and store.db.team("other").once("pay")
    assert store.team.count() == 0


def test_neither_caller_of_once_is_answered_before_the_guard_is_on_disk(store):
    attempt = partial(store.team.once, "pay")
    with paused(attempt, Database, "sync") as first, paused(attempt, Database, "sync") as second:
        assert not (first.done() or second.done())
    assert (first.result(), second.result()) == (True, False)


def test_a_write_that_is_forgotten_before_it_is_answered_still_succeeds(store):
    with paused(partial(say, store.team, "brief", id="m0"), Team, "commit", after=True) as write:
        assert store.team.forget("m0") == 1
    assert (write.result().action, write.result().text) == ("created", "brief")
