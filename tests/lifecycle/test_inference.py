import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import recalld
from recalld.lifecycle import episodes
from tests.data import DAY, QUERY
from tests.harness import PATIENCE, Store, paused
from tests.lifecycle.stories import made, note, tiers

SUMMARY = {"text": "Ada talked of her move.", "evidence": [1, 2]}
FACT = {"text": "Ada lives in Porto.", "evidence": [2], "key": "ada.city", "entities": ["Porto"]}
RULE = {"text": "Deploys fail on Fridays.", "evidence": [1, 2]}


def talk(team, clock):
    for id, text in [("hello", "Hello."), ("move", "I moved to Porto.")]:
        note(team, id, text=text, kind="event", session="s", user="ada")
    clock.now += 2 * DAY


def test_no_llm_is_called_by_default_or_in_a_dry_run(team, clock, model):
    talk(team, clock)
    assert team.compact().counts == {}
    assert team.compact(llm=True, dry_run=True).counts == {"summary": 1}
    assert model.requests == []


def test_asking_for_an_llm_that_is_not_there_is_reported(team, clock):
    talk(team, clock)
    assert "has none" in team.compact(llm=True).failures[0]


def test_what_an_llm_writes_is_marked_cited_private_and_asked_for_once(team, clock, model):
    talk(team, clock)
    model.replies = [SUMMARY, FACT]
    assert [team.compact(llm=True).counts for _ in range(2)] == [{"summary": 1, "fact": 1}, {}]
    (summary,), (fact,) = made(team, "summary"), made(team, "fact")
    assert (summary.source, summary.evidence) == ("synthetic", ["hello", "move"])
    assert (fact.source, fact.evidence, fact.entities) == ("inferred", ["move"], ["Porto"])
    assert (fact.key, fact.user, summary.user, len(model.requests)) == ("ada.city", "ada", "ada", 2)


@pytest.mark.parametrize("standing", [{"source": "verified"}, {"pinned": True, "confidence": 0.1}])
def test_an_inferred_fact_does_not_replace_a_stronger_or_a_pinned_claim(
    team, clock, model, standing
):
    note(team, "city", text="Ada lives in Oslo.", key="ada.city", user="ada", **standing)
    talk(team, clock)
    model.replies = [SUMMARY, FACT]
    assert team.compact(llm=True).counts["fact"] == 1
    assert team.get("city", user="ada").text == "Ada lives in Oslo."


def test_a_forgotten_fact_is_not_inferred_again_when_its_episode_changes(team, clock, model):
    talk(team, clock)
    model.replies = [SUMMARY, FACT, SUMMARY, FACT | {"evidence": [1]}]
    team.compact(llm=True)
    team.forget(made(team, "fact")[0].id, user="ada")
    team.forget("hello", user="ada")
    assert team.compact(llm=True).counts == {"summary": 1}


@pytest.mark.parametrize(("against", "rules"), [([20], 1), ([19, 20], 0)])
def test_a_rule_that_contradicts_over_a_twentieth_is_rejected(team, model, against, rules):
    for n in range(20):
        note(team, f"e{n}", kind="event", vector=QUERY)
    model.replies = [RULE, {"supporting": [1, 2, 3], "contradicting": against}]
    team.compact(llm=True)
    found = [(rule.source, rule.evidence) for rule in made(team, "rule")]
    assert found == [("synthetic", ["e0", "e1", "e2"])] * rules


@pytest.mark.parametrize("reply", ["Sorry.", b"<html>", {"text": "Uncited."}])
def test_a_bad_reply_writes_nothing(team, clock, model, reply):
    talk(team, clock)
    model.replies = [reply]
    assert team.compact(llm=True).counts == {}
    assert model.requests


@pytest.mark.parametrize("failure", [500, 400, lambda handler: handler.connection.close()])
def test_a_failing_llm_stops_no_move_and_the_next_pass_tries_again(team, clock, model, failure):
    talk(team, clock)
    clock.now += 7 * DAY
    model.replies = [failure]
    report = team.compact(llm=True)
    assert (report.counts, len(report.failures)) == ({"idle": 2}, 1)
    model.replies = [SUMMARY]
    assert team.compact(llm=True).counts["summary"] == 1


def test_what_is_erased_while_the_llm_thinks_does_not_come_back(team, clock, model):
    talk(team, clock)
    model.replies = [SUMMARY, FACT]
    with paused(lambda: team.compact(llm=True), episodes, "_write") as compaction:
        team.erase(user="ada")
    assert (compaction.result().counts, tiers(team)) == ({}, {})


def test_an_llm_that_hangs_holds_up_no_read_no_write_and_no_stop(llm, tmp_path):
    store, asked = Store(tmp_path, llm_url=llm.url, llm_model="small"), threading.Event()
    llm.replies = [lambda _: (asked.set(), llm.ended.wait(PATIENCE))]
    talk(store.team, store.clock)
    with ThreadPoolExecutor(1) as thread:
        compaction = thread.submit(store.team.compact, llm=True)
        assert asked.wait(PATIENCE)
        note(store.team, "new")
        assert len(store.team.recall(vector=QUERY, user="ada")) == 3
        store.db.close()
        with pytest.raises(recalld.UnavailableError, match="closing"):
            compaction.result()
