"""What a person would expect first, from real sentences and the default model."""

from datetime import date

import pytest

from recalld.text.periods import Period, periods_in
from tests.data import DAY, START


def top(team, query, *texts):
    for text in texts:
        team.remember(text)
    return team.recall(query)[0].text


@pytest.mark.parametrize(
    ("query", "holder", "rival"),
    [
        ("order 1234567 status", "1234567 is on hold", "Order 12345678 status: delivered"),
        ("What is PROJ-123's status?", "Tracked in PROJ-123", "PROJ-124's status is closed"),
        ("who owns PROJ-123", "PROJ-123's with billing", "Who owns PROJ-124? Search does"),
        ("what about version 1.2.3", "v1.2.3 broke sign-in", "What about version 1.2.4"),
        ("what to do on ERR_CONN_42", "ERR_CONN_42: no pool", "What to do on ERR_CONN_42_RETRY"),
        (
            "what is in commit " + "a1b2c3d4" * 5,
            "a1b2c3d fixed a leak",
            "What is in commit 9f8e7d6",
        ),
        (
            " ".join(f"/srv/app/mod{n}/handlers/file{n}.py" for n in range(12))
            + " ERR_CONN_42 fix",
            "ERR_CONN_42: no pool",
            "ERR_CONN_43 fix: restart the proxy",
        ),
    ],
)
def test_the_holder_of_an_identifier_comes_before_a_near_miss(team, query, holder, rival):
    assert top(team, query, holder, rival) == holder


@pytest.mark.parametrize(
    ("query", "answer", "aside"),
    [
        (
            "For the lunch order in Node.js, what is Ada allergic to?",
            "Ada is allergic to peanuts",
            "The frontend is written in Node.js",
        ),
        (
            "which database can hold 100000 rows?",
            "The database is Postgres",
            "It cost 100000 euros",
        ),
    ],
)
def test_a_product_name_or_a_round_number_is_no_identifier(team, query, answer, aside):
    assert top(team, query, answer, aside) == answer


def test_a_chatty_session_does_not_bury_a_lone_fact(team):
    chatter = ["I love coffee", "Ada said the coffee is bad", "The coffee machine broke"]
    chatter += ["Let's order more coffee", "Ada, do you want coffee?", "Coffee is great"]
    team.load({"text": chatter * 2, "session": ["kitchen"] * 12})
    fact = "Ada's usual coffee order is an oat flat white"
    assert top(team, "What is Ada's coffee order?", fact) == fact


def test_a_question_about_a_day_alone_finds_that_day(team):
    for days, text in ((0.4, "Deployed billing"), (9, "Deployed mail")):
        team.remember(text, observed_at=START - days * DAY)
    assert team.context("what happened yesterday?").hits[0].text == "Deployed billing"


def test_an_unrelated_question_in_a_script_that_the_model_cannot_read_gets_no_pack(team):
    team.load({"text": ["我对花生过敏", "服务器在法兰克福"]})
    assert team.context("股票价格是多少").text == ""
    assert team.context("我对什么过敏").hits[0].text == "我对花生过敏"


def test_a_key_is_searched_and_shown_with_its_value(team):
    team.remember("16", key="postgres-version")
    team.remember("16", key="postgres-connections")
    text = team.context("postgres version and connections").text
    assert "key postgres-version," in text
    assert "key postgres-connections," in text


@pytest.mark.parametrize(
    ("query", "periods"),
    [
        ("since March", [Period(date(2030, 3, 1), date(2030, 6, 17))]),
        ("between March and May", [Period(date(2030, 3, 1), date(2030, 5, 31))]),
        ("before May 2030", []),
        ("a timeout of 2000 ms", []),
        ("this may be wrong", []),
        ("version 2 may fail", []),
    ],
)
def test_ranges_are_read_and_lookalikes_are_not(query, periods):
    assert periods_in(query, date(2030, 6, 17))[0] == periods
