"""Calls as JSON, in the forms that people type."""

import json
from base64 import b64encode
from contextlib import suppress
from itertools import product

import numpy as np
import pytest

from recalld import InvalidArgumentError
from recalld.model import limits, wire
from recalld.service import Service
from recalld.web.from_json import request_from
from recalld.web.to_json import dump
from tests.access.test_every_call import UNARY, request_for
from tests.data import DAY, START


@pytest.fixture
def call(site, team):
    def call(name, **fields):
        response = site.web.post(f"/v1/{name}", json={"team": team.name} | fields)
        assert response.is_success, response.text
        return response.json()

    return call


def test_a_memory_goes_in_and_comes_out_as_plain_json(call, team):
    metadata = {"n": 10**30 + 1, "é": [None, 0.1]}
    fields = {"id": "a", "user": "ada", "text": "Oslo", "vector": [0.1, 2], "metadata": metadata}
    call("remember", **fields, ttl="7d", observed_at="2029-12-31T02:00+02:00")
    stored = team.get("a", user="ada")
    assert (stored.metadata, stored.ttl, stored.observed_at) == (metadata, 7 * DAY, START - DAY)

    where = {"metadata.n": {"$gt": 1}}
    (hit,) = call("recall", vector=[1, 2], user="ada", where=where, with_vectors=True)["hits"]
    expected = fields | {"version": 1, "ttl": 604_800, "observed_at": "2029-12-31T00:00:00Z"}
    assert {name: hit["memory"][name] for name in expected} == expected
    assert call("recall", text="Oslo", mode="keyword", user="ada")["hits"][0]["cosine"] is None
    assert (call("recall", vector=[1, 2])["hits"], call("count")) == ([], {"count": 0})


def test_protobufs_own_json_is_taken_too(call):
    vector = b64encode(np.float32([1, 2]).tobytes()).decode()
    memory = {"id": "a", "user": "ada", "vector": vector, "metadata": '{"n": 1}', "ttl": "1.5s"}
    call("Remember", memory=memory, ifVersion="0")
    (found,) = call("List", scope={"allUsers": True}, withVectors=True)["memories"]
    assert (found["vector"], found["metadata"], found["ttl"]) == ([1, 2], {"n": 1}, 1.5)


def test_an_export_imports_as_it_was_given(call, team, site):
    call("remember", id="a", vector=[[1, 0], [0, 1]], metadata={"n": 1}, ttl=60)
    call("once", key="guard")
    after = None
    while after != "":
        call("import", team=f"{team.name}-copy", page=(page := call("export", after=after)))
        after = page["next"]
    copy = site.db.team(f"{team.name}-copy")
    assert copy.get("a").vector.tolist() == [[1, 0], [0, 1]]
    assert (copy.get("a").metadata, copy.once("guard")) == ({"n": 1}, False)


def test_a_request_id_makes_a_retry_safe_and_is_one_calls_own(call):
    first, again = (call("remember", id="a", vector=[1, 0], request_id="r") for _ in range(2))
    assert first == again
    assert call("forget", id="a", request_id="r") == {"count": 1}


@pytest.mark.parametrize("name", UNARY)
def test_every_request_is_read_as_it_is_written_and_every_response_can_be_written(name):
    request = request_for(name, vector=np.float32([0.1, 2]).tobytes(), where="{}", metadata="{}")
    read = request_from(name, json.loads(written := dump(request)))
    assert dump(read) == written
    assert isinstance(json.loads(dump(wire.METHODS[name].response())), dict)


def test_traces_are_listed_latest_first_in_pages_and_by_their_user(call, team):
    team.remember(id="a", vector=[1, 0])
    team.remember(id="b", vector=[1, 1])
    ids = [team.recall(vector=[1, 0], user="ada").trace_id for _ in range(18)]
    others = [
        team.recall(vector=[1, 0], **s).trace_id for s in ({"user": "bob"}, {"all_users": True})
    ]
    first = call("list-traces", user="ada", page_size=10)
    second = call("list_traces", user="ada", after=first["next"])
    assert [trace["id"] for trace in first["traces"] + second["traces"]] == ids[::-1]
    assert [hit["memory"]["id"] for hit in first["traces"][0]["hits"]] == ["a"]
    assert (second["next"], call("ListTraces")["traces"]) == ("", [])
    assert [t["id"] for t in call("ListTraces", all_users=True)["traces"][:2]] == others[::-1]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{team: 1}", "not valid JSON"),
        (b'"\xff"', "not valid JSON"),
        ("[]", "must be a JSON object"),
        ('{"user": "ada", "user": "bob"}', "twice"),
        ('{"if_version": 1, "ifVersion": 2}', "twice"),
        ('{"usr": "ada"}', 'Did you mean "user"'),
        ('{"\\ud800": 1}', "no field"),
        ('{"user": "ada", "memory": {"text": "x"}}', 'user belongs inside "memory"'),
        ('{"text": "\\ud800"}', "text"),
        ('{"text": 5}', "text"),
        ('{"confidence": true}', "must be a number"),
        ('{"confidence": 1' + "0" * 400 + "}", "too large"),
        ('{"evidence": "a"}', "evidence must be a JSON array"),
        ('{"vector": [1, "2"]}', "array of numbers"),
        ('{"vector": [[1, 2], [3]]}', "differ in length"),
        ('{"vector": "[1, 2]"}', "base64"),
        ('{"vector": [1e60, NaN]}', "NaN or infinity"),
        ('{"vector": [1], "metadata": {"n": NaN}}', "finite"),
        ('{"observed_at": "2030-01-01T00:00"}', "no time zone"),
        ('{"ttl": "soon"}', "not a duration"),
        ('{"ttl": 1e30}', "ttl"),
        ('{"vector": [1], "metadata": ' + '{"a":' * 40 + "1" + "}" * 41, "nested"),
        ('{"notes": {"rivals": [' * 40 + "]}}" * 40, "nested"),
        ("[" * 100_000, "nested"),
        ("[" + "{}," * limits.FIELDS + "{}]", "500,000 values"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_refused_with_its_cause(site, body, cause):
    if isinstance(body, str) and body.startswith('{"'):
        body = '{"team": "refused", ' + body[1:]
    response = site.web.post("/v1/Remember", content=body)
    assert (response.status_code, response.json()["code"]) == (400, "INVALID_ARGUMENT")
    assert cause in response.json()["message"]
    assert "refused" not in site.db.teams()


def test_no_value_in_any_field_gets_past_as_another_error():
    junk = [None, True, -1, 1e400, 10**400, "é\ud800", [], [None], [[]], {"a": None}, {"a": {}}]
    for name in UNARY:
        for field, value in product(wire.METHODS[name].request.DESCRIPTOR.fields, junk):
            with suppress(InvalidArgumentError):
                assert type(request_from(name, {field.name: value})) is wire.METHODS[name].request


def test_commas_in_a_text_are_not_taken_for_values(call):
    text = '",' * limits.FIELDS + "\\"
    assert call("remember", text=text, vector=[1, 0])["memory"]["text"] == text


def test_each_kind_of_failure_has_its_status(site, team):
    def status(path, method="POST", **fields):
        return site.web.request(method, path, json={"team": team.name} | fields).status_code

    assert (status("/v1/Recal"), status("/v1/Count", "GET")) == (404, 405)
    assert (status("/v1/Count?user=ada"), status("/v1/Retract", id="a")) == (400, 409)
    assert (status("/v1/Count?timeout=9s"), status("/v1/Count?timeout=0.000001s")) == (200, 504)
    team.configure(max_rate=1)
    assert 429 in [status("/v1/Count") for _ in range(5)]


def test_a_bugs_message_is_not_sent(site, monkeypatch):
    monkeypatch.setattr(Service, "call", lambda *_: int("a private word"))
    for response in (site.web.post("/v1/ListTeams"), site.web.get("/")):
        assert (response.status_code, "private" in response.text) == (500, False)
