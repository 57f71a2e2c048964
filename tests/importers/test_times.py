from datetime import UTC, datetime

import pytest

MOMENT = datetime(2024, 3, 15, 9, 30, tzinfo=UTC)


def dated(spelling):
    return f'text,date\nTea,"{spelling}"\n'


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-03-15 09:30",
        "2024-03-15T15:00:00+05:30",
        "2024-03-15 09:30:00 UTC",
        "2024/3/15 9:30",
        "15.03.2024 09:30",
        "15. 3. 2024 09:30",
        "3/15/2024 9:30 AM",
        "15-Mar-2024 09:30",
        "March 15th, 2024 at 9:30\u202fam",
        "Fri, 15 Mar 2024 04:30:00 -0500",
        "Fri Mar 15 2024 10:30:00 GMT+0100 (Central European Standard Time)",
        "2024-03-15 11:30 UTC+2",
        "202403150930",
        "1710495000",
        "1710495000000",
    ],
)
def test_the_usual_spellings_are_one_moment(read, spelling):
    assert read("t.csv", dated(spelling)).column("observed_at") == [MOMENT]


@pytest.mark.parametrize(
    ("spelling", "options"),
    [
        ("15/03/24 9:30", {"dates": "dmy"}),
        ("24/03/15 9:30", {"dates": "ymd"}),
        ("15-Mar-24 9:30", {"dates": "dmy"}),
        ("24-Mar-15 9:30", {"dates": "ymd"}),
        ("2024-03-15 10:30", {"zone": "Europe/Berlin"}),
        ("2024-03-15 09:30Z", {"zone": "Europe/Berlin"}),
        ("2024-03-15 04:30 CDT", {"zone": "America/Chicago"}),
    ],
)
def test_options_settle_what_is_ambiguous(read, spelling, options):
    assert read("t.csv", dated(spelling), **options).column("observed_at") == [MOMENT]


def test_the_order_applies_only_where_the_year_is_not_first(read):
    content = "text,date\na,02/03/2024\nb,2024/02/03\n"
    assert [day.month for day in read("t.csv", content, dates="dmy").column("observed_at")] == [
        3,
        2,
    ]


@pytest.mark.parametrize(
    ("spelling", "options", "words"),
    [
        ("02/03/2024", {}, "2024-03-02 (--dates dmy) or 2024-02-03 (--dates mdy)"),
        ("15/03/24", {}, "ambiguous"),
        ("15-Mar-24", {}, "--dates"),
        ("02 03 2024", {}, "not a whole date"),
        ("03/15/2024", {"dates": "dmy"}, "no date in the order dmy"),
        ("2024-13-01", {}, "not a whole date"),
        ("2024-03-15 09:30 CST", {}, "--zone"),
        ("2024-10-27 02:30", {"zone": "Europe/Berlin"}, "twice or never"),
        ("March 2024", {}, "not a whole date"),
        ("15 March", {}, "not a whole date"),
        ("45366", {}, "not a whole date"),
        ("yesterday", {}, "not a whole date"),
        ("2024-03-15 09:30 +9900", {}, "not a whole date"),
        ("0001-01-01T00:00+05:00", {}, "years 1 to 9999"),
    ],
)
def test_a_time_that_is_in_doubt_is_refused_by_its_line(refusal, spelling, options, words):
    said = refusal("t.csv", dated(spelling), **options)
    assert said.startswith("line 2: date: ")
    assert words in said


def test_what_is_assumed_of_a_time_is_said(read):
    found = read("t.csv", "text,date\na,2024-03-15T09:30Z\nb,2024-03-15\nc,\n")
    assert (found.noted("Read as UTC"), found.noted("Dated now")) == (["line 3"], ["line 4"])
