import gzip
import json
import re

import pytest

from recalld_bench.errors import BadFileError
from recalld_bench.labelled import read_stores

EVERY = slice(None)
MEMORY = {"id": "m1", "text": "café", "session": "s1"}
QUESTION = {"text": "where?", "evidence": ["m1"]}


def line(memory=None, question=None, **store):
    memories, questions = [MEMORY | (memory or {})], [QUESTION | (question or {})]
    fields = {"name": "n", "unit": "memory", "memories": memories, "questions": questions}
    return json.dumps(fields | store).encode()


@pytest.fixture
def saved(tmp_path):
    def save(content, name="set.jsonl"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (line()[:-1], "bad JSON"),
        (b"[]", "expected an object"),
        (b'{"name": "caf\xe9"}', "not UTF-8"),
        (line(unit="turn"), '"unit" must be "memory" or "session"'),
        (line(memories=None), '"memories" is missing'),
        (line(memories=[MEMORY, MEMORY]), 'memories[1]: an earlier memory has the id "m1"'),
        (line({"text": None}), 'memories[0]: "text" is missing'),
        (line({"text": ["a"]}), '"text" takes text'),
        (line({"text": "\ud83d"}), "surrogate"),
        (line({"observed_at": "2030-01-01T09:00"}), '"observed_at" has no UTC offset'),
        (line({"observed_at": "01/02/2030"}), '"observed_at" is not an ISO 8601 time'),
        (line({"session": None}, unit="session"), '"session" is missing'),
        (line(question={"asked_at": 1700000000}), 'questions[0]: "asked_at" is not'),
        (line(question={"text": " "}), '"text" is blank'),
        (line(question={"evidence": "m1"}), '"evidence" must be a list'),
        (line(question={"evidence": []}), '"evidence" is empty'),
        (line(question={"evidence": ["m1", "m9"]}), '"m9" names no memory'),
        (line(unit="session"), '"m1" names no session'),
        (line(question={"evidence": ["s1"]}, unit="session"), "each unit its own file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_reported_with_its_file_line_and_cause(saved, bad, cause):
    with pytest.raises(BadFileError, match=rf"set\.jsonl, line 3\b.*{re.escape(cause)}"):
        read_stores(saved(line() + b"\n\n" + bad), EVERY)


@pytest.mark.parametrize("content", [line(), gzip.compress(line())[:-9]], ids=["plain", "cut"])
def test_a_damaged_archive_is_named(saved, content):
    with pytest.raises(BadFileError, match=r"set\.gz cannot be read"):
        read_stores(saved(content, "set.gz"), EVERY)


def test_gzip_a_byte_order_mark_and_windows_line_ends_change_nothing(saved):
    (plain,) = read_stores(saved(line()), EVERY)
    windows = b"\xef\xbb\xbf" + line() + b"\r\n\r\n"
    for path in (saved(windows), saved(gzip.compress(line()), "set.jsonl.gz")):
        (store,) = read_stores(path, EVERY)
        assert (store.memories, store.questions) == (plain.memories, plain.questions)


def test_numbers_serve_as_ids_and_categories(saved):
    (store,) = read_stores(saved(line({"id": 0}, {"evidence": ["0"], "category": 2})), EVERY)
    assert (store.memories[0].label, store.questions[0].category) == ("0", "2")


def test_a_misspelt_field_is_noted(saved):
    (store,) = read_stores(saved(line({"observedAt": "x"}, {"answer": "y"})), EVERY)
    assert store.ignored_fields == {"observedAt"}


def test_a_slice_counts_stores_and_must_hold_some(saved):
    path = saved(b"\n\n".join(line({"text": text}) for text in "abc"))
    assert [store.memories[0].text for store in read_stores(path, slice(1, 3))] == ["b", "c"]
    with pytest.raises(BadFileError, match="0 of its 3 stores"):
        read_stores(path, slice(3, None))
