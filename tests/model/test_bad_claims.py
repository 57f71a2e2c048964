"""A bad request about claims, sessions or traces gets an error that names its cause."""

import pytest

from recalld import Verify
from recalld.model import limits
from tests.data import DAY, NAIVE, QUERY, letters, numbered, say
from tests.harness import refused

V = {"vector": QUERY}
BAD_CALLS = [
    (lambda team: team.remember(**V, if_version=1), "needs the id or the key"),
    (lambda team: team.remember(**V, id="m0", if_version=-1), "if_version cannot be"),
    (lambda team: team.remember(**V, verify="daily"), "must be a recalld.Verify"),
    (lambda team: team.remember(**V, verify=Verify("look", 0 * DAY)), "every must be longer"),
    (lambda team: team.remember(**V, relations=["m0"]), "map each type to ids"),
    (lambda team: team.remember(**V, relations={"": "m0"}), "type is empty"),
    (lambda team: team.remember(**V, relations={"about": ""}), "id is empty"),
    (lambda team: team.remember(**V, relations={"*": "m0"}), "reserved"),
    (lambda team: team.remember(**V, event="action"), "needs the session"),
    (lambda team: team.correct("", **V), "id is empty"),
    (lambda team: team.correct("m0"), "memory is empty"),
    (lambda team: team.correct("m0", vector=[1, 2]), "dimensional"),
    (lambda team: team.correct("m0", **V, source="rumour"), "source must be"),
    (lambda team: team.retract(""), "id is empty"),
    (lambda team: team.verify("m0", 7), "reason cannot be"),
    (lambda team: team.rule("m0", -1), "winner cannot be"),
    (lambda team: team.history(), "either an id or a key"),
    (lambda team: team.history("m0", key="city"), "either an id or a key"),
    (lambda team: team.why(""), "id is empty"),
    (lambda team: team.why_not("", **V), "id is empty"),
    (lambda team: team.why_not("m0"), "query is empty"),
    (lambda team: team.why_not("m0", vector=[1, 2]), "dimensional"),
    (lambda team: team.trace(""), "id is empty"),
    (lambda team: team.recall(**V, as_of=NAIVE), "as_of.*no time zone"),
    (lambda team: team.recall(**V, valid_at="today"), "valid_at must be a datetime"),
    (lambda team: team.recall(**V, follow="about"), "follow must be a list"),
    (lambda team: team.recall(**V, follow=[""]), "follow is empty"),
    (lambda team: team.once(""), "key is empty"),
    (lambda team: team.append("s1", "", **V), "type is empty"),
    (lambda team: team.append("s1", "mood", **V), "event must be one of"),
    (lambda team: team.append("s1", "action", **V, kind="fact"), "event's kind"),
    (lambda team: team.events("s1", since=NAIVE), "no time zone"),
    (lambda team: team.close_session(""), "id is empty"),
    (lambda team: team.close_session("s1", done="all"), "done must be a list"),
    (lambda team: team.close_session("s1", done=["all"], vector=[1, 2]), "dimensional"),
    (lambda team: team.sessions(limit=0), "limit must be"),
    (lambda team: team.boot(vector=[1, 2]), "dimensional"),
    (lambda team: team.switch(on=False), "either an agent or a task"),
    (lambda team: team.switch(on=False, agent="ci", task="t7"), "either an agent or a task"),
    (lambda team: team.configure(stale_after=-DAY), "stale_after must be longer"),
    (lambda team: team.erase(), "needs a user"),
    (lambda team: team.erase(all_users=True), "needs a user"),
    (lambda team: team.erase(task="t7"), "needs a user"),
    (lambda team: team.erase(user="ada", where={}), "not empty"),
    (lambda team: team.erase(user="ada", where={"colour": "red"}), "is no field"),
    (lambda team: team.erase(user="ada", all_users=True), "either a user or all_users"),
    (lambda team: team.rulings(user="ada", all_users=True), "either a user or all_users"),
    (lambda team: team.sessions(user="ada", all_users=True), "either a user or all_users"),
]

NAME, NOTE = limits.NAME_LENGTH, limits.NOTE_LENGTH
AT_SIZE = {
    "a reason": (NOTE, lambda team, n: team.retract("m0", letters(n))),
    "how to verify": (NOTE, lambda team, n: team.remember(**V, verify=Verify(letters(n), DAY))),
    "relations": (limits.LINKS, lambda t, n: t.remember(**V, relations={"on": numbered("m", n)})),
    "a relation's type": (NAME, lambda team, n: team.remember(**V, relations={letters(n): "m0"})),
    "types to follow": (limits.FOLLOWED, lambda t, n: t.recall(**V, follow=numbered("type", n))),
    "a type to follow": (NAME, lambda team, n: team.recall(**V, follow=[letters(n)])),
    "an asking agent": (NAME, lambda team, n: team.recall(**V, agent=letters(n))),
    "a key's history": (NAME, lambda team, n: team.history(key=letters(n))),
    "a user's grounds": (NAME, lambda team, n: team.why("m0", user=letters(n))),
    "a trace's id": (NAME, lambda team, n: team.trace(letters(n))),
    "a guard": (NAME, lambda team, n: team.once(letters(n))),
    "a session's id": (NAME, lambda team, n: team.open_session(letters(n))),
    "an outcome": (NAME, lambda team, n: team.close_session("s1", outcome=letters(n))),
    "a summary": (limits.LINKS, lambda t, n: t.close_session("s1", open=numbered("do", n), **V)),
    "sessions": (limits.PAGE, lambda team, n: team.sessions(limit=n)),
    "an agent's sessions": (NAME, lambda team, n: team.sessions(agent=letters(n))),
    "a booting session": (NAME, lambda team, n: team.boot(session=letters(n))),
    "an agent to switch": (NAME, lambda team, n: team.switch(on=False, agent=letters(n))),
    "a user to erase": (NAME, lambda team, n: team.erase(user=letters(n))),
}


def occupied(team):
    say(team, "a fact", id="m0")
    team.open_session("s1")
    return team


@pytest.mark.parametrize(("call", "cause"), BAD_CALLS, ids=[cause for _, cause in BAD_CALLS])
def test_a_bad_call_is_refused_and_changes_nothing(any_team, call, cause):
    with refused(occupied(any_team), cause):
        call(any_team)


@pytest.mark.parametrize(("limit", "call"), AT_SIZE.values(), ids=AT_SIZE)
def test_a_request_may_reach_each_limit_but_not_pass_it(team, limit, call):
    with refused(occupied(team), f"{limit:,}"):
        call(team, limit + 1)
    call(team, limit)


def test_only_so_many_agents_can_be_switched_off(team, monkeypatch):
    monkeypatch.setattr(limits, "SWITCHED_OFF", 1)
    team.switch(on=False, agent="ci")
    with refused(team, "switched off"):
        team.switch(on=False, agent="scout")
