from datetime import date

import pytest

from recalld.text.periods import periods_in

THURSDAY = date(2030, 5, 16)


def read(query, today=THURSDAY):
    return [f"{first} {last}" for first, last in periods_in(query, today)[0]]


@pytest.mark.parametrize(
    ("phrase", "period"),
    [
        ("on 2029-03-07", "2029-03-07 2029-03-07"),
        ("at 2029-03-07T10:00:00Z", "2029-03-07 2029-03-07"),
        ("in 2028-02", "2028-02-01 2028-02-29"),
        ("on 7 March, 2029", "2029-03-07 2029-03-07"),
        ("on the 7th of March", "2030-03-07 2030-03-07"),
        ("on March 7th, 2029", "2029-03-07 2029-03-07"),
        ("on Sept. 3", "2029-09-03 2029-09-03"),
        ("on May 16", "2030-05-16 2030-05-16"),
        ("on May 17", "2029-05-17 2029-05-17"),
        ("in March 2028", "2028-03-01 2028-03-31"),
        ("in MARCH", "2030-03-01 2030-03-31"),
        ("in May", "2030-05-01 2030-05-31"),
        ("last May", "2029-05-01 2029-05-31"),
        ("during December", "2029-12-01 2029-12-31"),
        ("in 2027", "2027-01-01 2027-12-31"),
        ("today", "2030-05-16 2030-05-16"),
        ("this morning", "2030-05-16 2030-05-16"),
        ("yesterday", "2030-05-15 2030-05-15"),
        ("last night", "2030-05-15 2030-05-15"),
        ("the day before yesterday", "2030-05-14 2030-05-14"),
        ("last Tuesday", "2030-05-14 2030-05-14"),
        ("last Thursday", "2030-05-09 2030-05-09"),
        ("on Friday", "2030-05-10 2030-05-10"),
        ("this week", "2030-05-13 2030-05-19"),
        ("last week", "2030-05-06 2030-05-12"),
        ("last weekend", "2030-05-11 2030-05-12"),
        ("last month", "2030-04-01 2030-04-30"),
        ("last year", "2029-01-01 2029-12-31"),
        ("3 days ago", "2030-05-13 2030-05-13"),
        ("a couple of days ago", "2030-05-14 2030-05-14"),
        ("two weeks ago", "2030-04-28 2030-05-06"),
        ("in the past week", "2030-05-09 2030-05-16"),
        ("in the last 10 days", "2030-05-06 2030-05-16"),
        ("in the last week", "2030-05-09 2030-05-16"),
    ],
)
def test_a_phrase_names_its_period(phrase, period):
    assert read(f"What broke {phrase}?") == [period]


@pytest.mark.parametrize(
    "query",
    [
        "May I march the troops?",
        "Which port, 2024 or 8080?",
        "Who works in marketing?",
        "What is the last day of a sprint?",
        "What is due on 2030-02-30?",
        "What happened on 31 April?",
        "What lived 9999 years ago?",
    ],
)
def test_other_words_and_impossible_dates_name_none(query):
    assert read(query) == []


def test_each_period_of_a_query_is_read():
    assert sorted(read("in March, or yesterday")) == [
        "2030-03-01 2030-03-31",
        "2030-05-15 2030-05-15",
    ]


def test_periods_reach_back_over_the_new_year():
    assert read("last month", date(2030, 1, 31)) == ["2029-12-01 2029-12-31"]
