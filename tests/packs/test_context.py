from http.server import BaseHTTPRequestHandler
from unittest import mock

import pytest

from recalld import CorruptionError, InvalidArgumentError, Omission
from recalld.packs.tokens import estimate_tokens
from recalld.recall.standing import MOST_IN_A_PART
from recalld.storage.ledger import Ledger
from recalld.v1 import recalld_pb2 as pb
from tests.data import DAY, QUERY, START, at_cosines, ids, numbered, table

FAR = -QUERY


def words(text):
    return len(text.split())


def reasons(pack):
    return {omission.id: omission.reason for omission in pack.omitted}


@pytest.mark.parametrize("count", [None, words])
def test_a_pack_reads_the_same_through_every_client(any_team, count):
    write = any_team.remember
    write("Staging runs Postgres 16", id="db", source="verified", observed_at=START - 3 * DAY)
    write("Likes short answers", id="short", kind="preference", user="ada")
    write("Never deploy on a Friday", id="friday", kind="constraint")
    write("You are the release agent", id="role", kind="constraint", pinned=True)
    write("Lunch is at noon")
    pack = any_team.context("Which database does staging run?", user="ada", count_tokens=count)
    assert pack.text.splitlines() == [
        "<memory>",
        "Pinned:",
        "<id role, observed, just now> You are the release agent",
        "Constraints:",
        "<id friday, observed, just now> Never deploy on a Friday",
        "Preferences:",
        "<id short, observed, just now> Likes short answers",
        "Possibly relevant, not authoritative:",
        "<id db, verified, 3 days ago> Staging runs Postgres 16",
        "</memory>",
    ]
    assert (ids(pack.standing), ids(pack.hits)) == (["role", "friday", "short"], ["db"])
    assert (pack.tokens, pack.omitted, pack.failures) == (
        (count or estimate_tokens)(pack.text),
        [],
        [],
    )


def test_another_language_gets_the_finished_text(stub):
    memory = pb.Memory(text="Never deploy on a Friday", vector=FAR.tobytes(), kind="constraint")
    stub.Remember(pb.RememberRequest(team="t", memory=memory))
    response = stub.Context(pb.ContextRequest(team="t", vector=QUERY.tobytes()))
    assert memory.text in response.text
    assert response.tokens == estimate_tokens(response.text)


@pytest.mark.parametrize("count", [None, words])
def test_a_short_hit_goes_in_when_the_best_is_too_long(team, count):
    best, next_best = at_cosines([0.9, 0.8])
    long = team.remember("word " * 200, vector=best)
    costliest_id = "1" * len(long.id)
    short = team.remember(
        "word " * 20, id=costliest_id, vector=next_best, observed_at=START - DAY * 3
    )
    pack = team.context(vector=QUERY, budget=80, count_tokens=count)
    assert (ids(pack.hits), reasons(pack)) == ([short.id], {long.id: "budget"})
    assert (count or estimate_tokens)(pack.text) <= 80


@pytest.mark.parametrize("budget", [0, 5])
def test_a_budget_too_small_for_anything_gives_no_text(team, budget):
    team.remember("Never deploy on a Friday", id="rule", vector=FAR, kind="constraint")
    pack = team.context(vector=QUERY, budget=budget)
    assert (pack.text, pack.tokens, reasons(pack)) == ("", 0, {"rule": "budget"})


def test_an_unrelated_query_or_a_missing_team_gives_no_text(team):
    assert team.context("Who won the 1998 World Cup?").text == ""
    team.remember("Staging runs Postgres 16")
    assert team.context("Who won the 1998 World Cup?").text == ""
    assert len(team.context("Who won the 1998 World Cup?", min_relevance=0).hits) == 1


def test_standing_memories_obey_scope_and_expiry_but_not_the_filter(store):
    scopes = {"shared": {}, "own": {"user": "ada"}, "other": {"user": "bo"}}
    scopes |= {"here": {"task": "t"}, "elsewhere": {"task": "u"}, "expired": {"ttl": DAY}}
    for id, scope in scopes.items():
        store.team.remember(f"rule {id}", id=id, vector=FAR, kind="constraint", **scope)
    store.team.remember("filtered out", vector=QUERY)
    store.clock.now += 2 * DAY
    for team in store.at_each_stage():
        pack = team.context(vector=QUERY, user="ada", task="t", where={"agent": "ci"})
        assert (ids(pack.standing), pack.hits) == (["own", "here", "shared"], [])


def test_standing_memories_take_no_place_from_the_hits(team):
    team.load(table(at_cosines([0.99] * 60), "p", text=numbered("likes ", 60), kind="preference"))
    team.load(table(at_cosines([0.6] * 3), "p", text=numbered("fact ", 3), user="ada"))
    pack = team.context(vector=QUERY, user="ada", k=3, budget=10_000)
    assert len(pack.standing) == 60
    assert sorted(hit.text for hit in pack.hits) == numbered("fact ", 3)


def test_an_excess_of_standing_memories_is_reported_and_can_still_be_hit(team):
    team.remember("the vital one", id="vital", vector=FAR, kind="preference", importance=9)
    team.remember("the oldest one", id="oldest", vector=QUERY, kind="preference")
    count = MOST_IN_A_PART + 5
    team.load(table(at_cosines([0] * count), text=numbered("likes ", count), kind="preference"))
    pack = team.context(vector=QUERY, budget=100_000)
    assert (len(pack.standing), pack.standing[0].id) == (MOST_IN_A_PART, "vital")
    assert pack.omitted == [Omission("preferences", "limit", "", "", 7)]
    assert ids(pack.hits) == ["oldest"]


def test_useless_hits_are_reported_and_give_up_their_places(team):
    question = "Which database does staging use?"
    team.remember("Keep it short", vector=FAR, kind="preference")
    team.remember(id="blank", vector=FAR, pinned=True)
    useless = {"bare": None, "ok": "Thanks!", "sign": "👍", "echo": question.lower()}
    for id, text in (useless | {"again": "Keep it short"}).items():
        team.remember(text, id=id, vector=QUERY)
    team.remember("Postgres", id="value", key="staging-db", vector=at_cosines([0.2])[0])
    for k in (1, 10):
        pack = team.context(question, vector=QUERY, k=k, min_relevance=0.01)
        assert ids(pack.hits) == ["value"]
    expected = {"blank": "no_text", "bare": "no_text", "again": "repeat"}
    assert reasons(pack) == expected | dict.fromkeys(["ok", "sign", "echo"], "thin")


class Garbled(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()


def test_the_standing_part_comes_when_the_embedder_is_down(store, serve_http):
    store.team.remember("Never deploy on a Friday", id="rule", vector=FAR, kind="constraint")
    store.reopen(embed_url=serve_http(Garbled))
    pack = store.team.context("Can I deploy?")
    assert (ids(pack.standing), [failure.part for failure in pack.failures]) == (["rule"], ["hits"])
    assert (
        pack.text.splitlines()[1] == "Incomplete: related memories were sought by keywords alone."
    )


def test_corruption_is_raised_and_not_reported_as_a_missing_part(team):
    team.remember("Staging runs Postgres 16")
    damaged = mock.patch.object(Ledger, "records", side_effect=CorruptionError("damaged"))
    with damaged, pytest.raises(CorruptionError):
        team.context("Which database does staging run?")


@pytest.mark.parametrize(
    "bad",
    [
        {"budget": -1},
        {"budget": 1.5},
        {"k": 0},
        {"min_relevance": 2},
        {"where": {"nonsense": 1}},
        {"vector": [1.0]},
        {"vector": None, "query": " "},
        {"count_tokens": 4},
        {"count_tokens": str.split},
        {"count_tokens": lambda text: -1},
    ],
)
def test_bad_input_is_refused(team, bad):
    team.remember("some text", vector=QUERY)
    with pytest.raises(InvalidArgumentError):
        team.context(**{"vector": QUERY} | bad)
