import pytest
from hypothesis import given
from hypothesis import strategies as st

from recalld.text import duplicates
from recalld.text.duplicates import near_duplicates
from recalld.text.substance import substance_digest

CODE = "def total(rows):\n    for row in rows:\n        add(row, 3)\n\n    close()"
REPORT = "The nightly job copied every table to the replica.\n" * 4
STATUS = "GET /health gave 200 with four workers up and no jobs in the queue"
TRACE = 'Traceback:\n  File "app.py", line {}, in run\n    go()\nOSError: {}'


def numbered(text, gutter="{:6}\t", start=1):
    return "\n".join(gutter.format(n) + line for n, line in enumerate(text.split("\n"), start))


def log(stamp, code=200):
    return "\n".join(f"{stamp} {event}" for event in ("open", f"status {code}", "close"))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The meeting is on Monday", " The  meeting\n   is on\tMonday\r\n"),
        ("会议在周一", "会议在周一\u3000"),
        ("lone \ud800", "lone  \ud800"),
        ("", " \n"),
        (CODE, CODE.replace("    ", "\t").replace("\n", " \r\n")),
        (CODE, CODE.replace("    ", "  ")),
        (CODE, numbered(CODE)),
        ("[a.py]\n" + numbered(CODE, "{}:", 98), "[a.py]\n" + numbered(CODE, "{:4} | ", 7)),
        (log("2027-03-01T10:00:07Z"), numbered(log("[Apr  2 11:12:13]"))),
        (f"Read at 2027-03-01 10:00:07\n{REPORT}", f"Read at 2027-04-01 09:10:11\n{REPORT}"),
        (TRACE.format(17, 2), TRACE.format(19, 2)),
        (f"2027-03-01T10:00:07Z {STATUS}", f"2027-04-02T11:12:13Z {STATUS}"),
        (f"[2027-03-01 10:00:07.5] {STATUS}", f"[Apr  2 11:12:13] {STATUS}"),
        (f"{STATUS} (read at 2027-03-01 10:00:07)", f"{STATUS} (read at 2027-04-02 11:12:13)"),
    ],
)
def test_a_reread_merges(first, second):
    assert near_duplicates([first, second]) == [[1, 0]]


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("The meeting is on {}", "2027-03-01", "2027-03-08"),
        ("{} the server crashed", "2027-03-01 10:00:07", "2027-03-08 10:00:07"),
        (REPORT + "expires: {}", "2027-03-01 10:00:07", "2027-03-08 10:00:07"),
        (STATUS + ", token expires at {}", "2027-03-01 10:00:07", "2027-03-08 10:00:07"),
        (STATUS + " {} " + STATUS, "2027-03-01 10:00:07", "2027-03-08 10:00:07"),
        ("{} " + STATUS, "2027-03-01 10:00:00", "2027-03-08 10:00:00"),
        ("{} " + STATUS, "10:00:07", "11:00:07"),
        (REPORT * 200 + "It is {}safe.", "", "not "),
        ("{}", "Ada paid Bob", "Bob paid Ada"),
        ("Tell {}", "us", "US"),
        ("rm -r {}", "/tmp/x", "/ tmp/x"),
        ("sep = '{}'", " ", "  "),
        ("# note{}go()", " ", "\n"),
        ("{}", CODE, CODE.replace("    close", "        close")),
        ("{}", numbered(CODE), numbered(CODE.replace("3", "4"))),
        ("{}", log("10:00:07", 200), log("10:00:07", 500)),
        ("{}", log("2027-03-01 10:00:00"), log("2027-03-08 10:00:00")),
        ("{}", numbered("Ada\nBob\nCy", "{}: ", 101), numbered("Ada\nBob\nCy", "{}: ", 201)),
        ("{}", numbered("\n" * 20), numbered("\n" * 20, start=2)),
        (TRACE.format(17, "{}"), 2, 13),
        (REPORT + "db.internal:{}: refused", 5432, 5433),
    ],
)
def test_texts_that_say_different_things_stay_apart(template, one, other):
    assert near_duplicates([template.format(one), template.format(other)]) == []


def test_the_highest_position_leads_each_group():
    assert near_duplicates(["a b", "c", "a  b", "d", "c", "a b"]) == [[4, 1], [5, 2, 0]]
    assert near_duplicates([]) == near_duplicates(["alone"]) == []


def test_a_shared_template_costs_one_close_reading_for_each_distinct_text(monkeypatch):
    read = []
    monkeypatch.setattr(
        duplicates, "substance_digest", lambda text: read.append(text) or substance_digest(text)
    )
    groups = near_duplicates([f"Order {n % 1000} has shipped" for n in range(2000)])
    assert groups == [[n + 1000, n] for n in range(1000)]
    assert len(read) == 1000


PIECES = ["1:", "2:", "3:", "10:00:07 ", "Mar 01 ", " ", "\n", "\n", "word", "f(", "\t"]


@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join), max_size=6))
def test_the_candidates_include_every_repeat(texts):
    texts += [numbered(text) for text in texts]
    digests = list(map(substance_digest, texts))
    alike = [[n for n in reversed(range(len(texts))) if digests[n] == d] for d in set(digests)]
    assert near_duplicates(texts) == sorted(group for group in alike if len(group) > 1)
