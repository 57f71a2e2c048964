"""Disputes between agents, and the rulings that settle them."""

import pytest

from recalld import ConflictError
from tests.data import DAY, QUERY, START, say, saying, table_of_rows, texts

VERIFIED, GUESSED = {"source": "verified"}, {"source": "inferred"}


def claim(team, text, agent, **fields):
    return say(team, text, agent=agent, **{"key": "city"} | fields)


def sides(memory):
    return [memory.text, *texts(memory.rivals)]


@pytest.mark.parametrize(
    ("first", "second", "days", "action", "standing"),
    [
        (VERIFIED, GUESSED, 3000, "outweighed", ["Oslo"]),
        (GUESSED, VERIFIED, 0, "superseded", ["Lima"]),
        (VERIFIED, {}, 1, "disputed", ["Oslo", "Lima"]),
        ({}, {}, 1, "disputed", ["Lima", "Oslo"]),
        ({}, {}, 60, "superseded", ["Lima"]),
        ({}, {"confidence": 0.3}, 1, "outweighed", ["Oslo"]),
        ({}, {"observed_at": START + 900 * DAY}, 1, "disputed", ["Lima", "Oslo"]),
        ({}, {"observed_at": START - DAY}, 1, "disputed", ["Oslo", "Lima"]),
        ({}, {"observed_at": START - 60 * DAY}, 1, "late", ["Oslo"]),
        ({}, VERIFIED | {"observed_at": START - DAY}, 1, "disputed", ["Oslo", "Lima"]),
        (GUESSED, VERIFIED | {"observed_at": START - DAY}, 1, "superseded", ["Lima"]),
    ],
    ids=str,
)
def test_claims_are_weighed_the_reply_says_how_and_the_loser_is_kept(
    store, first, second, days, action, standing
):
    claim(store.team, "Oslo", "scout", **first)
    store.clock.now += days * DAY
    written = claim(store.team, "Lima", "ci", **second)
    assert (written.action, sides(written.current or written)) == (action, standing)
    assert list(map(sides, store.team.list())) == [standing]
    assert texts(store.team.history(key="city")) == ["Oslo", "Lima"]


def test_a_writers_own_update_supersedes_however_weak(team):
    claim(team, "Oslo", "scout", **VERIFIED)
    assert claim(team, "Lima", "scout", confidence=0.1, **GUESSED).action == "superseded"


def test_a_write_by_id_or_by_version_always_wins(team):
    id = claim(team, "Oslo", "scout", **VERIFIED).id
    for way in ({"id": id}, {"if_version": 2}):
        assert sides(claim(team, "Lima", "ci", **GUESSED, **way)) == ["Lima"]
    assert team.get(id).version == 3


def test_the_rows_of_a_load_are_weighed_too(team):
    rows = [
        saying("Oslo") | VERIFIED | {"agent": "scout"},
        saying("Lima") | GUESSED | {"agent": "ci"},
    ]
    team.load(table_of_rows([row | {"key": "city"} for row in rows]))
    assert [memory.status for memory in team.history(key="city")] == ["current", "outweighed"]


def test_corroboration_holds_off_a_newer_claim(team):
    for agent in ("scout", "auditor", "planner"):
        claim(team, "Oslo", agent)
    assert claim(team, "Lima", "ci").action == "outweighed"


def test_a_close_call_shows_both_sides_in_recall_packs_and_the_list_of_conflicts(store):
    claim(store.team, "Lives in Oslo", "scout")
    id = claim(store.team, "Lives in Lima", "ci").id
    for team in store.at_each_stage():
        for memories in (team.recall(vector=QUERY), team.conflicts(), [team.get(id)]):
            assert list(map(sides, memories)) == [["Lives in Lima", "Lives in Oslo"]]
        assert team.context(vector=QUERY).text.splitlines()[2:4] == [
            f"<id {id}, key city, observed, just now, disputed claim of agent ci> Lives in Lima",
            "<rival claim of agent scout, observed, just now> Lives in Oslo",
        ]


def test_a_dispute_ends_when_the_rival_concedes(team):
    claim(team, "Oslo", "scout")
    claim(team, "Lima", "ci")
    assert claim(team, "Lima", "scout").rivals == team.conflicts() == []


def test_an_agent_has_one_side_in_a_dispute_and_that_is_its_latest(team):
    claim(team, "Oslo", "scout")
    claim(team, "Lima", "ci")
    assert sides(claim(team, "Kyoto", "scout")) == ["Kyoto", "Lima"]


def test_a_retracted_side_is_given_back_without_the_rival_that_took_its_place(team):
    claim(team, "Oslo", "scout")
    retracted = team.retract(claim(team, "Lima", "ci").id)
    assert (retracted.text, retracted.status, retracted.rivals) == ("Lima", "wrong", [])


def test_a_dispute_ends_when_the_rival_expires(store):
    claim(store.team, "Oslo", "scout", ttl=DAY)
    claim(store.team, "Lima", "ci")
    store.clock.now += DAY
    assert store.team.conflicts() == []
    assert store.team.history(key="city")[0].status == "superseded"


@pytest.mark.parametrize(("winner", "text", "version"), [(1, "Oslo", 3), (2, "Lima", 2)])
def test_a_ruling_settles_a_dispute_and_is_kept(store, winner, text, version):
    claim(store.team, "Oslo", "scout")
    id = claim(store.team, "Lima", "ci").id
    store.team.rule(id, winner, "asked her")
    for team in store.at_each_stage():
        assert (sides(team.get(id)), team.get(id).version, team.conflicts()) == (
            [text],
            version,
            [],
        )
        (ruling,) = team.rulings()
        assert (ruling.winner, ruling.losers, ruling.reason) == (winner, [3 - winner], "asked her")


def test_a_claim_that_rulings_have_restored_twice_can_still_be_repeated(store):
    id = claim(store.team, "Oslo", "scout").id
    for winner in (1, 3):
        store.clock.now += DAY
        claim(store.team, "Lima", "ci")
        store.team.rule(id, winner)
    assert claim(store.team, "Oslo", "auditor").action == "corroborated"


def test_rulings_of_one_instant_are_listed_in_their_order(team):
    ids = [claim(team, text, text, key=key).id for key in "abc" for text in ("Oslo", "Lima")][::-2]
    for id in ids:
        team.rule(id, 1)
    assert [ruling.id for ruling in team.rulings()] == ids


@pytest.mark.parametrize(("winner", "cause"), [(1, "has no rival"), (7, "no version 7")])
def test_a_ruling_needs_two_sides(team, winner, cause):
    with pytest.raises(ConflictError, match=cause):
        team.rule(claim(team, "Oslo", "scout").id, winner)


def test_only_a_refit_lets_rulings_change_how_this_team_weighs_claims(store):
    def newer_guess(team, key):
        claim(team, "Oslo", "scout", key=key, **VERIFIED)
        return claim(team, "Lima", "ci", key=key, **GUESSED)

    defaults = store.team.stats().weights
    assert store.team.refit() == defaults
    for number in range(30):
        guess = newer_guess(store.team, f"key{number}")
        assert guess.action == "outweighed"
        store.team.rule(guess.id, guess.version)
    fitted = store.team.refit()
    assert fitted.source < defaults.source and fitted.recency > defaults.recency
    store.reopen()
    assert store.team.stats().weights == fitted
    assert newer_guess(store.team, "after").current is None
    assert newer_guess(store.db.team("other"), "after").action == "outweighed"
