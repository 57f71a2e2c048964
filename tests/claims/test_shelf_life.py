import pytest

from recalld import ConflictError, InvalidArgumentError, Verify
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


def test_prolonging_starts_a_live_ttl_again_and_makes_no_version(store):
    for id, ttl in {"kept": 10 * DAY, "gone": DAY, "lasting": None, "fresh": 900 * DAY}.items():
        say(store.team, id, id=id, ttl=ttl, user="ada")
    say(store.team, "kept, and rewritten", id="kept", ttl=10 * DAY, user="ada")
    store.clock.now += 6 * DAY
    names = ["kept", "kept", "gone", "lasting", "fresh", "missing"]
    assert [store.team.prolong(names, user=user) for user in (None, "kim", "ada")] == [0, 0, 1]
    store.clock.now += 6 * DAY
    for team in store.at_each_stage():
        assert ids(team.list(user="ada")) == ["kept", "lasting", "fresh"]
        assert team.get("kept", user="ada").expires_at == START + 16 * DAY
        assert [memory.version for memory in team.history("kept", user="ada")] == [1, 2]


def test_prolonging_takes_a_list_of_ids_and_does_not_make_a_team(any_db, any_team):
    assert (any_team.prolong(["m0"]), any_team.prolong([])) == (0, 0)
    assert any_team.stats().team not in any_db.teams()
    for names, cause in (("m0", "not one string"), ([""], "is empty"), (["m0"] * 1001, "1,000")):
        with pytest.raises(InvalidArgumentError, match=cause):
            any_team.prolong(names)
