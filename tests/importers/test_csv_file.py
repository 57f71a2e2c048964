from datetime import UTC, datetime, timedelta

import pytest

HEADER = "text,user,author,created_at,confidence,build no"
ROWS = "Café opens,ada,ci,2024-03-15T09:30:00Z,0.5,12\nTea,bob,ci,2024-03-16T00:00:00Z,1,3.5\n"
CLEAN = f"{HEADER}\n{ROWS}"


def test_columns_are_fields_or_else_metadata(read):
    first, second = read("t.csv", CLEAN).memories
    assert first == {
        "id": "ef3740ee909a148c29b0cb445f9ab20f",  # If this changed, files would import twice.
        "text": "Café opens",
        "user": "ada",
        "agent": "ci",
        "confidence": 0.5,
        "observed_at": datetime(2024, 3, 15, 9, 30, tzinfo=UTC),
        "metadata": {"build_no": 12},
    }
    assert second["metadata"] == {"build_no": 3.5}


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".5", ",5"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n  \n,,,,,\n"),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace("2024-03-15T09:30:00Z", "15 March 2024 9:30 am"),
        f"Text, User ,AUTHOR,Created At,Confidence,Build No\n{ROWS}",
        f"Memory\nExported by,Ada\n\n{CLEAN}",
        "sep=;\n" + CLEAN.replace(",", ";"),
        f"{CLEAN}{HEADER}\nTotal,,,,1.5,15.5\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_memories(read, content):
    assert read("t.CSV", content).memories == read("clean.csv", CLEAN).memories


def test_a_file_saved_again_by_another_program_keeps_its_ids(read):
    again = CLEAN.replace(",12", ",12.0").replace("Café ", "Café\u00a0")
    assert read("t.csv", again).column("id") == read("t.csv", CLEAN).column("id")


def test_a_row_of_words_that_are_names_of_fields_is_not_the_header(read):
    assert read("t.csv", "text,a,b\nTea,note,task\n").column("text") == ["Tea"]


def test_lines_that_are_no_rows_are_named(read):
    found = read("t.csv", f"Our notes\n\n{CLEAN}{HEADER}\nTotal,,,,,9\n")
    places = [found.noted(words) for words in ("above the header", "repeats", "totals")]
    assert places == [["line 1"], ["line 6"], ["line 7"]]


def test_a_bad_row_is_named_by_the_line_on_which_it_starts(refusal, read):
    content = 'text,importance\n"two\nlines",1\nshort\nlong,2,3\nword,high\n,4\nbig,11\n'
    assert [line.partition(":")[0] for line in refusal("t.csv", content).split("\n")[:-1]] == [
        f"line {number}" for number in range(4, 9)
    ]
    found = read("t.csv", content, skip_bad=True)
    assert (found.column("text"), found.report.bad) == (["two\nlines"], 5)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('text,n\n"open,1\nnext,2\n', "line 2: a quote"),
        ("text,Text\na,b\n", 'two columns are named "text"'),
        ("remark,type\nfirst,note\nsecond,note\n", "--map text=COLUMN, with one of: remark, type"),
        ("text,source\na,wiki\n", "--map source= keeps"),
        ("text\n", "no memories"),
        ("", "no memories"),
        ("text\ncafé\n".encode("cp1252"), "--encoding"),
    ],
)
def test_a_refusal_names_its_cause(refusal, content, words):
    assert words in refusal("t.csv", content)


def test_another_encoding_is_read_when_named(read):
    assert read("t.csv", CLEAN.encode("utf-16"), encoding="utf-16").column("text")[1] == "Tea"


def test_columns_are_mapped_kept_or_dropped(read, refusal):
    content = "What,Who,text,source,secret\nTea,007,x,wiki,s\n"
    (memory,) = read(
        "t.csv", content, mapping=["text=what", "user=WHO", "source="], drop=["Secret"]
    ).memories
    assert (memory["text"], memory["user"]) == ("Tea", "007")
    assert memory["metadata"] == {"text": "x", "source": "wiki"}
    assert 'no column "whom"' in refusal("t.csv", "text\nTea\n", mapping=["user=whom"])
    assert "FIELD=COLUMN" in refusal("t.csv", content, mapping=["What=text"])


def test_metadata_is_a_number_only_if_that_loses_and_guesses_nothing(read):
    cells = ["12", "-3,5", "TRUE", "007", "3.10", "1.234", "1234e56", "no"]
    found = read("t.csv", "text;v\n" + "".join(f"t;{cell}\n" for cell in cells))
    assert [m["v"] for m in found.column("metadata")] == [12, -3.5, True, *cells[3:]]
    assert found.noted("Kept as text")[:2] == ['line 6, "v"', 'line 7, "v"']


def test_each_kind_of_field_is_read_from_text(read):
    (memory,) = read(
        "t.csv",
        "text|kind|pinned|entities|ttl|relations|verify|metadata|vector\n"
        't|Constraint|Yes|a, b|7d|{"caused_by": 4}|{"every": 60}|{"a": null}|[1, 2]\n',
    ).memories
    assert memory.pop("vector").tolist() == [1, 2]
    assert memory | {"id": ""} == {
        "id": "",
        "text": "t",
        "kind": "constraint",
        "pinned": True,
        "entities": ["a", "b"],
        "ttl": timedelta(days=7),
        "relations": {"caused_by": ["4"]},
        "verify": {"how": "", "every": timedelta(minutes=1)},
        "metadata": {"a": None},
    }
