import pytest

from recalld import ConflictError, Verify
from tests.data import DAY, QUERY, START, at_cosines, ids, say

WEEKLY = Verify("run psql --version", 7 * DAY)


def ranked(team, **options):
    return [(hit.id, hit.overdue) for hit in team.recall(vector=QUERY, decay=False, **options)]


@pytest.fixture
def overdue(store):
    """A perishable claim that is now due, and a slightly worse match that never is."""
    best, next_best = at_cosines([0.9, 0.8])
    say(store.team, "Staging runs Postgres", id="db", vector=best, verify=WEEKLY)
    say(store.team, "Lunch is at noon", id="lunch", vector=next_best)
    store.clock.now += 7 * DAY
    return store.team


def test_an_overdue_claim_loses_trust_is_flagged_and_is_listed_as_due(store, overdue):
    for team in store.at_each_stage():
        assert ranked(team) == [("lunch", False), ("db", True)]
        assert ranked(team, k=1) == [("lunch", False)]
        assert ranked(team, now=START + 6 * DAY) == [("db", False), ("lunch", False)]
        assert [(memory.id, memory.verify) for memory in team.due()] == [("db", WEEKLY)]
        assert "overdue for a check> Staging" in team.context(vector=QUERY).text


def test_a_check_renews_a_claim_without_making_a_version(store, overdue):
    renewed = overdue.verify("db", "still there")
    assert (renewed.version, renewed.reason) == (1, "still there")
    assert (renewed.checked_at, renewed.due_at) == (START + 7 * DAY, START + 14 * DAY)
    for team in store.at_each_stage():
        assert (ranked(team)[0], team.due(), len(team.history("db"))) == (("db", False), [], 1)


def test_a_refuted_claim_is_outdated_and_cannot_be_renewed(overdue):
    assert overdue.verify("db", "it is gone", refuted=True).status == "outdated"
    assert (ranked(overdue), overdue.due()) == ([("lunch", False)], [])
    with pytest.raises(ConflictError, match="cannot be renewed"):
        overdue.verify("db")


def test_a_claim_that_was_observed_long_ago_is_due_at_once(team):
    assert say(team, "Staging is up", verify=WEEKLY, observed_at=START - 8 * DAY).overdue


def test_hits_older_than_the_policy_allows_are_stale_until_they_are_checked(team):
    def stale(**options):
        return sorted(ids(hit for hit in team.recall(vector=QUERY, **options) if hit.stale))

    for id, days in {"old": 91, "recent": 89, "new": 0}.items():
        say(team, id, id=id, observed_at=START - days * DAY)
    say(team, "a rule", kind="constraint", observed_at=START - 900 * DAY)
    assert (stale(), stale(now=START + 2 * DAY)) == (["old"], ["old", "recent"])
    team.configure(stale_after=10 * DAY)
    team.verify("old")
    assert (stale(), stale(now=START + 11 * DAY)) == (["recent"], ["new", "old", "recent"])
