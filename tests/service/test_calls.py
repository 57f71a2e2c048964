"""The service answers every call of the contract, alike through each kind of client."""

import pytest

from recalld import ConflictError, Summary, Verify
from recalld.model import wire
from recalld.service.calls import CALLS, SURVEYS
from tests.data import DAY, QUERY, START, ids, say, saying, texts

ADA = {"user": "ada"}


def test_the_service_has_a_function_for_each_call_of_the_contract():
    assert {*CALLS, *SURVEYS, "GetStatus", "Exchange"} == {
        method.name for method in wire.SERVICE.methods
    }


def test_a_claim_is_corrected_checked_and_retracted_through_every_client(any_team):
    team, check = any_team, Verify("ask", DAY)
    say(team, "Oslo", id="city", verify=check, observed_at=START - 2 * DAY, **ADA)
    say(team, "cold", id="guess", evidence=["city"], relations={"about": "city"}, **ADA)
    assert [(memory.id, memory.verify) for memory in team.due(**ADA)] == [("city", check)]
    assert team.verify("city", "asked", **ADA).due_at == START + DAY
    assert team.correct("city", **saying("Lima"), if_version=1, **ADA).action == "superseded"
    with pytest.raises(ConflictError, match="at version 2"):
        team.retract("city", if_version=1, **ADA)
    assert texts(team.recall(vector=QUERY, valid_at=START - DAY, **ADA)) == ["Oslo"]
    assert team.retract("city", "no", **ADA).status == "wrong"
    assert texts(team.history("city", **ADA)) == ["Oslo", "Lima"]
    assert [each.relations for each in team.undermined(**ADA)] == [{"about": ["city"]}]
    assert texts(team.why("guess", **ADA).sources) == ["Oslo"]
    assert team.erase(**ADA).memories == 2


def test_a_conflict_is_listed_and_ruled_on_through_every_client(any_team):
    say(any_team, "Oslo", key="city", agent="scout", source="verified")
    written = say(any_team, "Lima", key="city", agent="ci")
    assert (written.action, written.status, written.current.text) == ("disputed", "rival", "Oslo")
    assert any_team.conflicts() == [written.current]
    assert any_team.rule(written.id, written.version, "asked").text == "Lima"
    assert [(ruling.id, ruling.at) for ruling in any_team.rulings()] == [(written.id, START)]
    assert any_team.refit() == any_team.stats().weights


@pytest.mark.parametrize("count", [None, len])
def test_a_session_hands_over_to_the_next_through_every_client(any_team, count):
    id = any_team.open_session(agent="ci", **ADA).id
    event = any_team.append(id, "decision", **saying("use Postgres"), **ADA)
    closed = any_team.close_session(id, outcome="success", open=["docs"], vector=QUERY, **ADA)
    assert (any_team.events(id, **ADA), any_team.sessions(**ADA)) == ([event], [closed])
    assert closed.summary == Summary([], [], ["docs"])
    boot = any_team.boot(agent="ci", count_tokens=count, **ADA)
    assert (boot.handoff.id, boot.gap, boot.complete) == (closed.summary_id, 0 * DAY, True)
    assert any_team.switch(on=False, agent="ci").agents_off == ["ci"]
    assert any_team.boot(agent="ci", count_tokens=count, **ADA).off


def test_a_recall_accounts_for_itself_through_every_client(any_db, any_team):
    say(any_team, "near", id="near", vector=QUERY)
    say(any_team, "far", id="far")
    hits = any_team.recall(vector=QUERY, k=1, explain=True)
    assert hits[0].explanation.relevance == hits[0].relevance
    assert ids(any_team.trace(hits.trace_id).hits) == ["near"]
    assert any_team.why_not("far", vector=QUERY, k=1).stage == "outranked"
    assert any_db.health().ok


def test_a_team_that_was_never_written_reads_as_empty_and_is_not_made(any_db, any_team):
    team = any_team
    lists = team.conflicts(), team.due(), team.undermined(), team.rulings(), team.sessions()
    assert not any([*lists, team.history("m0"), team.events("s1"), team.why("m0").grounds])
    assert (team.trace("unknown"), team.boot().handoff, team.erase(**ADA).memories) == (
        None,
        None,
        0,
    )
    assert team.why_not("m0", vector=QUERY).stage == "scope"
    assert team.refit() == team.stats().weights
    for change in (team.retract, team.verify, team.close_session):
        with pytest.raises(ConflictError, match="m0"):
            change("m0")
    assert team.stats().team not in any_db.teams()
