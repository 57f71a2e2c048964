"""Corrections, retractions and time travel."""

from functools import partial

import pytest

from recalld import ConflictError, Verify
from recalld.storage.database import Database
from tests.data import DAY, HOUR, QUERY, START, say, saying, texts
from tests.harness import at_once, paused


def then(team, **when):
    return sorted(texts(team.recall(vector=QUERY, **when)))


def statuses(history):
    return [(memory.text, memory.status) for memory in history]


def test_a_city_corrected_twice_has_a_present_a_history_and_a_past_and_the_rest_stay(store):
    for key, text in {"city": "Oslo", "employer": "bakery", "pet": "cat"}.items():
        say(store.team, text, key=key, user="ada")
    store.clock.now += DAY
    id = say(store.team, "Lima", key="city", user="ada").id
    store.clock.now += DAY
    store.team.correct(id, **saying("Kyoto"), user="ada")
    for team in store.at_each_stage():
        assert then(team, user="ada") == ["Kyoto", "bakery", "cat"]
        assert then(team, user="ada", as_of=START + DAY) == ["Lima", "bakery", "cat"]
        assert then(team, user="ada", as_of=START + DAY - DAY / 10**9) == ["Oslo", "bakery", "cat"]
        assert then(team, user="ada", as_of=START - HOUR) == []
        history = team.history(key="city", user="ada")
        assert history == team.history(id, user="ada")
        assert statuses(history) == [
            ("Oslo", "superseded"),
            ("Lima", "superseded"),
            ("Kyoto", "current"),
        ]


def test_the_past_can_be_searched_by_its_words(store):
    say(store.team, "Lives in Oslo", key="city")
    store.clock.now += DAY
    say(store.team, "Lives in Lima", key="city")
    assert store.team.recall("Oslo", mode="keyword") == []
    assert texts(store.team.recall("Oslo", mode="keyword", as_of=START)) == ["Lives in Oslo"]


def test_a_correction_keeps_the_subject_but_not_who_said_it_or_why(team):
    subject = {"key": "db", "task": "t7", "kind": "constraint", "pinned": True, "importance": 9}
    subject |= {"entities": ["staging"], "metadata": {"n": 1}, "verify": Verify("psql", DAY)}
    grounds = {"agent": "ci", "session": "s1", "source": "inferred", "confidence": 0.5}
    say(
        team,
        "Postgres 15",
        id="db",
        evidence=["log"],
        observed_at=START - DAY,
        **subject,
        **grounds,
    )
    new = team.correct("db", **saying("Postgres 16"))
    assert {name: getattr(new, name) for name in subject} == subject
    assert [getattr(new, name) for name in grounds] == ["", "", "observed", 1.0]
    assert (new.evidence, new.observed_at, new.version) == ([], START, 2)


def test_of_two_corrections_at_once_from_one_version_exactly_one_wins(team):
    say(team, "Oslo", key="city")

    def attempt(text):
        try:
            return say(team, text, key="city", if_version=1).text
        except ConflictError:
            return None

    (winner,) = filter(None, at_once(*(partial(attempt, text) for text in ("Lima", "Kyoto"))))
    assert texts(team.history(key="city")) == ["Oslo", winner]


def test_if_version_zero_writes_only_where_nothing_stands(team):
    say(team, "Oslo", id="city", if_version=0)
    with pytest.raises(ConflictError, match="is at version 1, but if_version is 0"):
        say(team, "Lima", id="city", if_version=0)
    team.retract("city")
    assert say(team, "Lima", id="city", if_version=0).version == 2


@pytest.mark.parametrize(("outdated", "was_true"), [(False, []), (True, ["Oslo"])])
def test_a_retraction_leaves_every_read_but_keeps_its_reason_and_its_past(
    store, outdated, was_true
):
    say(store.team, "Oslo", id="city")
    store.clock.now += DAY
    store.team.retract("city", "she said so", outdated=outdated)
    for team in store.at_each_stage():
        assert (team.get("city"), team.count(), then(team)) == (None, 0, [])
        (version,) = team.history("city")
        assert (version.status, version.reason) == (
            "outdated" if outdated else "wrong",
            "she said so",
        )
        assert then(team, as_of=START + HOUR) == ["Oslo"]
        assert then(team, valid_at=START + HOUR) == was_true
        assert then(team, valid_at=START + DAY) == []


def test_what_was_never_true_cannot_become_merely_outdated(team):
    say(team, "Oslo", id="city")
    team.retract("city")
    with pytest.raises(ConflictError, match="never true"):
        team.verify("city", refuted=True)


def test_a_late_observation_goes_into_history_and_is_true_for_its_own_time(store):
    say(store.team, "Kyoto", key="city", observed_at=START - DAY)
    store.clock.now += DAY
    late = say(store.team, "Oslo", key="city", observed_at=START - 9 * DAY)
    assert (late.action, late.current.text) == ("late", "Kyoto")
    for team in store.at_each_stage():
        assert statuses(team.history(key="city")) == [("Kyoto", "current"), ("Oslo", "late")]
        assert then(team) == then(team, valid_at=START - DAY) == ["Kyoto"]
        assert then(team, valid_at=START - 2 * DAY) == ["Oslo"]
        assert then(team, valid_at=START - 2 * DAY, as_of=START) == []


@pytest.mark.parametrize("agent", ["scout", "ci"], ids=["same agent", "another"])
@pytest.mark.parametrize("sighting", ["repeat", "check"])
def test_an_observation_from_before_the_last_sighting_is_late(store, sighting, agent):
    team, claim = store.team, {"key": "city", "agent": "scout"}
    id = say(team, "Oslo", **claim).id
    store.clock.now += 200 * DAY
    say(team, "Oslo", **claim) if sighting == "repeat" else team.verify(id)
    late = say(team, "Lima", key="city", agent=agent, observed_at=START + 100 * DAY)
    assert (late.action, team.get(id).text) == ("late", "Oslo")


def test_a_version_that_is_not_yet_durable_is_in_neither_history_nor_the_past(store):
    team = store.team
    say(team, "Oslo", id="city")
    with paused(partial(say, team, "Lima", id="city"), Database, "sync"):
        assert statuses(team.history("city")) == [("Oslo", "current")]
        assert then(team, as_of=START) == then(team, valid_at=START) == ["Oslo"]


def test_a_history_longer_than_a_page_comes_whole(team):
    for letter in "abcde":
        team.remember(letter * (1 << 20), vector=QUERY, id="long")
    assert [memory.text[0] for memory in team.history("long")] == list("abcde")


def test_forget_removes_a_memory_and_its_history_from_every_read(store):
    say(store.team, "Oslo", key="city", agent="scout")
    id = say(store.team, "Lima", key="city", agent="ci").id
    say(store.team, "far away", id="guess", evidence=[id])
    trace_id = store.team.recall(vector=QUERY).trace_id
    store.clock.now += DAY
    store.team.rule(id, 1)
    store.team.forget(id)
    for team in store.at_each_stage():
        assert team.history(id) == team.history(key="city") == team.rulings() == []
        assert then(team, as_of=START) == then(team, valid_at=START) == ["far away"]
        assert texts(team.trace(trace_id).hits) == ["far away"]
        assert (team.why(id).grounds, team.why("guess").sources) == ([], [])
