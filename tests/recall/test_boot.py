from functools import partial
from unittest import mock

import pytest

from recalld import UnavailableError
from recalld.node.space import Space
from recalld.node.team import Team
from tests.data import DAY, HOUR, QUERY, at_cosines, say, saying
from tests.harness import paused

WHO = {"user": "ada", "agent": "ci"}


def work(team, id, vector=QUERY, **who):
    """A whole session. Returns the id of its summary."""
    team.open_session(id, **WHO | who)
    closed = team.close_session(id, user="ada", done=[f"the work of {id}"], vector=vector)
    return closed.summary_id


def sessions_of(boot):
    return boot.handoff and boot.handoff.session, [hit.session for hit in boot.hits]


def test_a_boot_has_the_date_the_gap_identity_rules_the_handoff_and_related_sessions(store):
    team = store.team
    say(team, "You are the release agent", id="role", pinned=True)
    say(team, "Never deploy on a Friday", id="friday", kind="constraint")
    say(team, "Not a session", vector=QUERY)
    first, last = work(team, "first"), work(team, "last")
    store.clock.now += 3 * DAY
    boot = team.boot(**WHO)
    assert boot.text.splitlines() == [
        "<memory>",
        "Now: Friday 2030-01-04 00:00 UTC. Last session: 3 days ago.",
        "Pinned:",
        "<id role, observed, 3 days ago> You are the release agent",
        "Constraints:",
        "<id friday, observed, 3 days ago> Never deploy on a Friday",
        "Handoff from the last session:",
        f"<id {last}, observed, 3 days ago> Done: the work of last.",
        "Related past sessions:",
        f"<id {first}, observed, 3 days ago> Done: the work of first.",
        "</memory>",
    ]
    assert (boot.gap, boot.complete, boot.handoff_stale, boot.contradicted) == (
        3 * DAY,
        True,
        False,
        [],
    )


def test_a_first_boot_says_that_it_is_the_first(team):
    team.open_session(**WHO)
    boot = team.boot(**WHO)
    assert (boot.gap, boot.handoff, boot.complete) == (None, None, True)
    assert "There is no earlier session" in boot.text


def test_at_most_three_sessions_are_related_and_the_query_picks_them(team):
    for id, vector in zip("abcdef", at_cosines([0.5, 0.9, 0.1, 0.8, 0.7, 0.99]), strict=True):
        work(team, id, vector)
    assert sessions_of(team.boot(vector=QUERY, **WHO)) == ("f", ["b", "d", "e"])


def test_the_handoff_is_this_agents_and_this_tasks_and_one_that_still_stands(team):
    work(team, "mine", task="t7")
    team.retract(work(team, "retracted"), user="ada")
    work(team, "another task", task="t8")
    work(team, "another agent", agent="scout")
    assert team.boot(task="t7", **WHO).handoff.session == "mine"


def test_a_handoff_is_stale_after_a_week(store):
    work(store.team, "last")
    store.clock.now += 8 * DAY
    boot = store.team.boot(**WHO)
    assert boot.handoff_stale and "8 days ago, stale>" in boot.text


def test_a_handoff_is_stale_if_a_later_session_left_none_unless_that_is_the_callers(store):
    work(store.team, "last")
    store.clock.now += HOUR
    store.team.open_session("crashed", **WHO)
    assert not store.team.boot(**WHO).handoff_stale
    store.team.append("crashed", "action", **saying("deployed"), user="ada")
    assert store.team.boot(**WHO).handoff_stale
    assert not store.team.boot(session="crashed", **WHO).handoff_stale


@pytest.mark.parametrize("budget", [0, 75, 130])
def test_a_boot_that_is_cut_by_its_budget_says_so(team, budget):
    say(team, "Be brief", pinned=True)
    work(team, "last")
    boot = team.boot(budget=budget, count_tokens=len, **WHO)
    assert len(boot.text) <= budget
    assert (boot.complete, boot.handoff) == (False, None)
    assert ("handoff", "budget") in [(each.part, each.reason) for each in boot.omitted]


def test_a_boot_whose_search_fails_still_has_its_handoff_and_says_that_it_is_incomplete(team):
    work(team, "last")
    with mock.patch.object(Space, "embed_query", side_effect=UnavailableError("no model")):
        boot = team.boot("the release", **WHO)
    assert (boot.complete, sessions_of(boot)) == (False, ("last", []))
    assert "Incomplete" in boot.text


def test_a_boot_names_what_contradicts_itself(team):
    say(team, "Deploy on Monday", id="pinned", pinned=True)
    say(team, "Deploy on Friday", id="rule", kind="constraint")
    say(team, "Likes tea", id="tea", key="drink", kind="preference", agent="scout")
    say(team, "Likes coffee", key="drink", kind="preference", agent="ci")
    assert team.boot(**WHO).contradicted == ["pinned", "rule", "tea"]


def test_a_session_is_never_seen_closed_without_its_summary(store):
    team = store.team
    team.open_session("last", **WHO)
    close = partial(team.close_session, "last", user="ada", done=["it"], vector=QUERY)
    with paused(close, Team, "finish"):
        assert sessions_of(team.boot(**WHO)) == ("last", [])
