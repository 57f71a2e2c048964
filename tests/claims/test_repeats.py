from functools import partial

import pytest

from tests.data import DAY, HOUR, QUERY, START, say, saying, table_of_rows
from tests.harness import at_once

FACT = "Staging runs Postgres 16"


def support(memory):
    return memory.corroborations, memory.witnesses


def test_sixteen_identical_facts_at_once_are_one_memory(team):
    written = at_once(*(partial(say, team, FACT, agent=f"agent{n}") for n in range(16)))
    assert sorted(each.action for each in written) == ["corroborated"] * 15 + ["created"]
    (memory,) = team.list()
    assert (memory.corroborations, memory.version) == (15, 1)


@pytest.mark.parametrize(
    ("repeat", "expected"),
    [
        ({"agent": "ci"}, (1, ["ci"])),
        ({"agent": "scout", "evidence": ["other"]}, (1, [])),
        ({"agent": "scout", "session": "later", "evidence": ["log"]}, (0, [])),
        ({}, (0, [])),
    ],
    ids=["another agent", "other evidence", "the same again", "an unnamed agent"],
)
def test_a_repeat_counts_once_and_only_for_another_agent_or_other_evidence(team, repeat, expected):
    first = say(team, FACT, agent="scout", evidence=["log"])
    assert say(team, FACT, **repeat).action == ("corroborated" if expected[0] else "repeated")
    again = say(team, FACT, **repeat)
    assert (again.action, again.id, support(again)) == ("repeated", first.id, expected)


@pytest.mark.parametrize(
    "difference",
    [
        {"user": "ada"},
        {"task": "t7"},
        {"key": "db"},
        {"source": "verified"},
        {"confidence": 0.5},
        {"metadata": {"n": 1}},
        {"entities": ["staging"]},
        {"observed_at": START - DAY},
        {"ttl": DAY},
        {"vector": QUERY},
        {"id": "mine"},
    ],
    ids=lambda difference: next(iter(difference)),
)
def test_a_write_that_differs_in_any_field_is_another_memory(team, difference):
    say(team, FACT)
    assert say(team, FACT, **difference).action == "created"


def test_the_order_of_metadata_does_not_tell_two_writes_apart(team):
    say(team, FACT, metadata={"a": 1, "b": 2})
    assert say(team, FACT, metadata={"b": 2, "a": 1}).action == "repeated"


def test_events_loads_and_bare_vectors_are_never_folded(team):
    for _ in range(2):
        say(team, "clicked", kind="event")
        team.remember(vector=QUERY)
        team.load(table_of_rows([saying(FACT)] * 2))
    assert team.count() == 8


def test_a_repeat_finds_its_original_after_a_merge_and_a_restart(store):
    store.team.load(table_of_rows([saying(FACT)]))
    assert [say(team, FACT).action for team in store.at_each_stage()] == ["repeated"] * 3


def test_a_repeat_renews_a_ttl_but_revives_nothing(store):
    id = say(store.team, FACT, ttl=DAY).id
    store.clock.now += 20 * HOUR
    assert say(store.team, FACT, ttl=DAY).expires_at == store.clock.now + DAY
    store.clock.now += 20 * HOUR
    store.team.retract(id)
    assert say(store.team, FACT, ttl=DAY).id != id


SHOWINGS = {
    "recall": lambda team: team.recall(vector=QUERY, agent="ci"),
    "pack": lambda team: team.context(vector=QUERY, agent="ci"),
    "boot": lambda team: team.boot(agent="ci"),
}


@pytest.mark.parametrize("show", SHOWINGS.values(), ids=SHOWINGS)
def test_recalled_text_that_is_written_back_raises_neither_count_nor_confidence(team, show):
    claim = {"kind": "constraint", "confidence": 0.6}
    say(team, FACT, agent="scout", **claim)
    show(team)
    say(team, FACT, agent="auditor", **claim)  # What it was shown is now an earlier record.
    echo = say(team, FACT, agent="ci", **claim)
    assert (team.count(), echo.confidence, support(echo)) == (1, 0.6, (1, ["auditor"]))


def test_an_agent_that_was_shown_only_an_earlier_version_is_a_witness(team):
    say(team, "Oslo", key="city", agent="scout")
    team.recall(vector=QUERY, agent="ci")
    say(team, "Lima", key="city", agent="scout")
    assert say(team, "Lima", key="city", agent="ci").action == "corroborated"


def test_neither_the_memory_itself_nor_a_retracted_source_is_evidence(team):
    say(team, "a rumour", id="rumour")
    team.retract("rumour")
    id = say(team, FACT, agent="scout").id
    say(team, FACT, agent="ci", evidence=[id])
    memory = say(team, FACT, agent="scout", evidence=["rumour"])
    assert (support(memory), memory.evidence, memory.undermined_by) == ((0, []), [], [])


@pytest.mark.parametrize(("agent", "count"), [("auditor", 1), ("ci", 0), ("", 0)])
def test_the_same_words_on_a_key_with_other_fields_count_only_from_a_new_voice(team, agent, count):
    say(team, "Oslo", key="city", agent="scout")
    team.recall(vector=QUERY, agent="ci")
    restated = say(team, "Oslo", key="city", agent=agent, importance=9)
    assert (restated.action, restated.corroborations) == ("superseded", count)


def test_an_echo_does_not_make_a_real_observation_late(store):
    team = store.team
    say(team, "Oslo", key="city", agent="scout")
    store.clock.now += DAY
    team.recall(vector=QUERY, agent="scout")
    say(team, "Oslo", key="city", agent="scout")
    assert (
        say(team, "Lima", key="city", agent="scout", observed_at=START + HOUR).action
        == "superseded"
    )
