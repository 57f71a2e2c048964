import json

import pytest

from recalld.importers import json_file, source

ROWS = [{"text": "Tea", "n": 2**62, "tags": [["a"], {}]}, {"Content": "Café", "userId": 7}]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.jsonl", LINES),
        ("t.jsonl", "\ufeff" + LINES.replace("\n", "\r\n\r\n")),
        ("t.json", LINES),
        ("t.json", ROWS),
        ("t.json", "\ufeff" + json.dumps(ROWS)),
        ("t.json", {"count": 2, "results": ROWS, "relations": []}),
    ],
)
def test_records_are_found_however_they_are_held(read, name, content):
    found = read(name, content, user="ada")
    assert (found.column("text"), found.column("user")) == (["Tea", "Café"], ["ada", "7"])
    assert found.column("metadata") == [{"n": 2**62, "tags": [["a"], {}]}, None]


def test_a_lone_record_keeps_its_lists(read):
    (memory,) = read("t.json", {"entities": ["a"], "text": "Tea", "items": [{"n": 1}]}).memories
    assert (memory["entities"], memory["metadata"]) == (["a"], {"items": [{"n": 1}]})


def test_what_lies_beside_the_records_is_named(read):
    assert read("t.json", {"data": ROWS[:1], "more": ROWS}).noted("beside") == ['"more"']


def test_a_mem0_export_keeps_its_users_authors_and_times(read):
    row = {
        "id": "m1",
        "memory": "Likes tea",
        "user_id": "ada",
        "agent_id": "barista",
        "run_id": "r1",
        "created_at": "2024-07-20T01:30:36.275141-07:00",
        "updated_at": None,
        "categories": ["food"],
        "metadata": {"source": "chat"},
    }
    (memory,) = read("t.json", {"results": [row]}).memories
    assert memory.pop("observed_at").isoformat() == "2024-07-20T08:30:36.275141+00:00"
    assert memory == {
        "id": "m1",
        "text": "Likes tea",
        "user": "ada",
        "agent": "barista",
        "session": "r1",
        "metadata": {"source": "chat", "categories": ["food"]},
    }


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("t.jsonl", '{"text": "a"}\n\n{"text": \n', "line 3: it is not JSON"),
        ("t.jsonl", '[{"text": "a"}]', "--format json"),
        ("t.jsonl", '{"text": "\\ud800"}', "line 1: text cannot be"),
        ("t.jsonl", '{"text": "a", "n": "\\ud800"}', "line 1: metadata cannot be"),
        ("t.jsonl", '{"text": "a", "n": Infinity}', "line 1: metadata is not valid"),
        ("t.jsonl", '{"text": "a", "n": 1, "metadata": {"n": 2}}', "two values"),
        ("t.jsonl", '{"text": ["a"]}', "text: ['a'] is not text"),
        ("t.jsonl", "[" * 100_000, "nested more than"),
        ("t.json", "[" * 100_000, "nested more than"),
        ("t.json", '[\n{"text": "a"},\n{\n"text": null, "n": 1\n}]', "line 3: the memory is empty"),
        ("t.json", '[{"text": "a"}, 5]', "line 1, object 2: it is not a JSON object"),
        ("t.json", '[\n{"text": "a"},\n{"text": ', "line 3: it is not JSON"),
        ("t.json", '[{"text": "a"},\n]', "line 2: it is not JSON"),
        ("t.json", '[{"text": "a \\udc00 b"}]', "line 1"),
        ("t.json", '{"results": []}', "no memories"),
        ("t.json", "", "line 1: it is not JSON"),
        ("t.txt", "text", "--format"),
    ],
    ids=lambda value: value[:30],
)
def test_a_refusal_names_the_line_and_the_cause(refusal, name, content, words):
    assert words in refusal(name, content)


@pytest.mark.parametrize("name", ["t.json", "t.jsonl"])
def test_the_limit_of_size_is_on_a_record_and_not_on_the_file(read, refusal, monkeypatch, name):
    for module in (source, json_file):
        monkeypatch.setattr(module, "RECORD_LENGTH", 200)
    assert read(name, '{"text": "a"}\n' * 50).report.rows == 50
    assert "line 1: a record has over 200" in refusal(name, json.dumps({"text": "a" * 200}))
