import pytest

from recalld import Diversity
from tests.data import DAY, QUERY, START, at_cosines, ids, say, scattered, table


@pytest.fixture(scope="module")
def crowd(shared_db):
    """Each id says what becomes of it in a recall of the best two for QUERY."""
    team = shared_db.team("why not")
    best, second, third, far = at_cosines([0.95, 0.9, 0.8, 0.1])
    say(team, "apples", id="best", vector=best, session="s1", relations={"about": "linked"})
    say(team, "pears", id="second", vector=second, session="s1")
    say(team, "plums", id="third", vector=third, task="t7")
    say(team, "figs", id="linked", vector=far)
    say(team, "private", id="private", vector=QUERY, user="kim")
    say(team, "wrong", id="wrong", vector=QUERY)
    team.retract("wrong", "a hoax")
    say(team, "brief", id="brief", vector=QUERY, ttl=DAY, observed_at=START - DAY, kind="event")
    say(team, "once near", id="moved", vector=QUERY)
    say(team, "now far", id="moved", vector=far)
    team.switch(on=False, agent="quiet")
    return team


@pytest.mark.parametrize(
    ("id", "options", "stage", "detail"),
    [
        ("best", {"agent": "quiet"}, "off", "switched off"),
        ("private", {}, "scope", "No memory"),
        ("third", {"task": "t8"}, "scope", "t7"),
        ("best", {"as_of": START - DAY}, "time", "no version then"),
        ("wrong", {}, "retracted", "a hoax"),
        ("brief", {"valid_at": START + DAY}, "expired", "2030-01-02"),
        ("brief", {}, "filter", "filter"),
        ("second", {}, "returned", "hit 2"),
        ("linked", {"follow": True}, "returned", "linked"),
        ("second", {"diversity": Diversity(per_session=1)}, "diversity", "gave way"),
        ("moved", {}, "superseded", "Version 1"),
        ("second", {"min_relevance": 0.93}, "min_relevance", "0.93"),
        ("third", {}, "outranked", "comes at 3"),
        ("third", {"text": "apples", "mode": "keyword", "vector": None}, "outranked", "words"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_why_not_names_the_stage_that_dropped_a_memory(crowd, id, options, stage, detail):
    options = {"vector": QUERY, "k": 2, "where": {"kind": "fact"}} | options
    assert (id in ids(crowd.recall(**options))) == (stage == "returned")
    verdict = crowd.why_not(id, options.pop("text", None), **options)
    assert verdict.stage == stage
    assert detail in verdict.detail


def test_a_memory_that_the_approximate_search_passes_by_was_not_probed(team):
    team.load(table(scattered(6000)))
    team.optimize()
    missed = (
        (query, id)
        for query in scattered(200, seed=1)
        for id in set(ids(team.recall(vector=query, recall_target=1)))
        - set(ids(team.recall(vector=query, recall_target=0.5)))
    )
    query, id = next(missed)
    assert team.why_not(id, vector=query, recall_target=0.5).stage == "not_probed"
