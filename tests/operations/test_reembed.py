"""The mock endpoint gives a text's own vector a cosine of 1, under one model only."""

import time
from datetime import timedelta

import numpy as np
import pytest

from recalld import Budgets, ConflictError, InvalidArgumentError
from recalld.client import exports
from recalld.node import reembedding, worker
from recalld.node.space import Space
from recalld.node.standby import Standby
from tests.data import DAY, QUERY, START, ids
from tests.endpoint import Endpoint, embedding
from tests.harness import PATIENCE, eventually, node_of, paused

TEXTS = [f"note {number}" for number in range(100)]
LONG = "long " * 500


@pytest.fixture
def url(store, serve_http, monkeypatch):
    monkeypatch.setattr("recalld.embedding.route.sleep", lambda _: None)
    monkeypatch.setattr(worker, "_PAUSE_AFTER_FAILURE", 0.01)
    store.reopen(model="old", embed_url=(url := serve_http(Endpoint)))
    store.team.load({"id": TEXTS, "text": TEXTS})
    return url


def settled(team):
    give_up = time.monotonic() + PATIENCE
    while (status := team.reembed()).phase == "filling" and not status.error:
        assert time.monotonic() < give_up
        time.sleep(0.005)
    return status


def made_ready(team, url):
    team.reembed("start", model="new", url=url)
    assert settled(team).phase == "ready"


def assert_in_space(team, model):
    assert team.stats().model == model
    for memory in team.list(with_vectors=True, where={"id": {"$ne": "long"}}):
        assert np.allclose(memory.vector, embedding(model, memory.text), atol=1e-6)
        (hit,) = team.recall(memory.text, k=1, mode="semantic")
        assert (hit.id, hit.cosine) == (memory.id, pytest.approx(1, abs=0.02))


def test_a_team_goes_to_another_model_and_back_with_all_that_was_written_meanwhile(store, url):
    store.clock.now += DAY
    store.team.correct("note 0", "corrected")
    store.team.remember(LONG, id="long", vector=embedding("old", LONG))
    made_ready(store.team, url)
    store.team.remember("before the switch")
    store.team.forget("note 1")
    assert_in_space(store.team, "old")
    assert store.team.reembed("switch").phase == "switched"
    store.team.remember("after the switch")
    store.team.verify("long")
    assert store.team.get("long").vector.shape[0] == 3
    for _ in range(2):
        assert_in_space(store.team, "new")
        store.reopen(model="old", embed_url=url)
    (earlier,) = store.team.recall("note 0", k=1, mode="semantic", as_of=START)
    assert (earlier.text, earlier.cosine) == ("note 0", pytest.approx(1, abs=0.02))
    assert store.team.reembed("rollback").phase == "none"
    assert_in_space(store.team, "old")
    assert (store.team.count(), store.db.doctor().damage) == (102, [])


def test_after_a_commit_there_is_no_way_back_and_the_team_keeps_its_model(store, url):
    made_ready(store.team, url)
    for action in ("switch", "commit"):
        store.team.reembed(action)
    with pytest.raises(ConflictError, match="phase none"):
        store.team.reembed("rollback")
    store.reopen(model="unrelated", embed_url=url)
    assert_in_space(store.team, "new")
    assert len(list(store.folder.glob("segments/*"))) == 1


def test_a_comparison_shows_how_the_models_differ_on_recent_queries(store, url):
    served = store.team.recall("note 7", mode="semantic")
    made_ready(store.team, url)
    (difference,) = store.team.reembed("compare").differences
    store.team.reembed("switch")
    other = store.team.recall("note 7", mode="semantic")
    assert ids(difference.lost) == [id for id in ids(served) if id not in ids(other)]
    assert ids(difference.gained) == [id for id in ids(other) if id not in ids(served)]
    assert (difference.query, difference.overlap) == ("note 7", (10 - len(difference.lost)) / 10)


@pytest.mark.parametrize("embeds", ["embed_missing", "embed_query"])
def test_a_call_that_was_embedded_just_before_the_switch_is_embedded_again(store, url, embeds):
    made_ready(team := store.team, url)
    calls = {
        "embed_missing": lambda: team.remember("in flight"),
        "embed_query": lambda: team.recall("note 5", k=1, mode="semantic")[0],
    }
    with paused(calls[embeds], Space, embeds, after=True) as call:
        team.reembed("switch")
    assert call.result().text in ("in flight", "note 5")
    assert_in_space(team, "new")


def test_filling_goes_on_after_a_restart(store, url, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(reembedding, "_fill", lambda *_: False)
        patch.setattr(reembedding, "_note_filled", lambda *_: None)
        store.team.reembed("start", model="new", url=url)
        store.db.close()
    store.reopen(model="old", embed_url=url)
    assert settled(store.team).phase == "ready"
    store.team.reembed("switch")
    assert_in_space(store.team, "new")


def test_a_memory_with_no_text_holds_up_filling_until_it_is_forgotten(store, url):
    store.team.remember(vector=QUERY, id="bare")
    store.team.reembed("start", model="new", url=url)
    assert '"bare"' in settled(store.team).error
    with pytest.raises(ConflictError, match="filling"):
        store.team.reembed("switch")
    store.team.forget("bare")
    while settled(store.team).error:
        time.sleep(0.005)
    assert store.team.reembed("switch").model == "new"


@pytest.mark.parametrize("steps", [[], ["switch"]])
def test_an_erasure_reaches_both_spaces(store, url, steps):
    store.team.remember("zzmarkerzz", user="ada")
    made_ready(store.team, url)
    for step in steps:
        store.team.reembed(step)
    pieces = [b"zzmarkerzz"]
    pieces += [
        np.float32(embedding(model, "zzmarkerzz")).tobytes()[:12] for model in ("old", "new")
    ]

    def held():
        contents = [path.read_bytes() for path in store.folder.rglob("*") if path.is_file()]
        return [any(piece in content for content in contents) for piece in pieces]

    assert held()[0]
    store.team.erase(user="ada")
    assert held() == [False] * 3
    store.team.reembed("rollback")
    assert_in_space(store.team, "old")


def test_a_url_that_holds_a_secret_is_not_stored(store, url):
    with pytest.raises(InvalidArgumentError, match="password"):
        store.team.reembed("start", model="new", url=url.replace("//", "//ada:secret@"))
    assert store.team.reembed().phase == "none"


def test_filling_and_switching_end_though_writes_never_do(store, url, monkeypatch):
    team, embedder, writing = store.team, reembedding._embedder, iter(range(40))

    def after_a_write(*arguments):
        team.remember(f"meanwhile {next(writing)}")
        return embedder(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(reembedding, "_embedder", after_a_write)
        made_ready(team, url)
    team.reembed("switch")
    assert team.count() < 120
    assert_in_space(team, "new")


def test_a_team_whose_filling_is_stuck_holds_up_no_other_and_stays_in_ram(store, url, monkeypatch):
    monkeypatch.setattr(worker, "_PAUSE_AFTER_FAILURE", 10 * PATIENCE)
    store.reopen(model="old", embed_url=url, budgets=Budgets(idle=timedelta(0)))
    (stuck := store.db.team("stuck")).remember(vector=QUERY)
    stuck.reembed("start", model="new", url=url)
    assert settled(stuck).error
    made_ready(store.team, url)
    assert eventually(lambda: not node_of(store)._teams["platform"].loaded_view)
    assert node_of(store)._teams["stuck"].cache.tallies["l1_index"][1] <= 2


def test_a_step_that_a_switch_overtakes_leaves_the_serving_index_alone(store, url):
    made_ready(store.team, url)
    team = node_of(store).team("platform")
    state = team.index.view.state
    with paused(lambda: reembedding._build(team, state), Standby, "caught_up"):
        store.team.reembed("switch")
        store.team.remember("later")
        store.team.optimize()
    assert store.db.doctor().repairs == []


def test_writes_go_on_while_a_rollback_builds_its_index(store, url):
    made_ready(store.team, url)
    store.team.reembed("switch")
    store.team.erase(where={"id": "note 1"})
    with paused(lambda: store.team.reembed("rollback"), Standby, "caught_up") as rollback:
        store.team.remember("meanwhile")
        assert not rollback.done()
    assert_in_space(store.team, "old")


def test_a_comparison_outlives_a_forget(store, url):
    made_ready(team := store.team, url)
    with paused(lambda: team.reembed("compare", queries=["note 7"]), Space, "embed_for") as compare:
        team.forget(where={"id": {"$ne": "note 7"}})
    assert compare.result().overlap == 1


def test_an_export_never_mixes_two_models(store, url, tmp_path):
    made_ready(team := store.team, url)
    with paused(lambda: team.export(tmp_path / "team.jsonl"), exports, "rows_of") as export:
        team.reembed("switch")
    with pytest.raises(ConflictError, match="switched models"):
        export.result()
    assert list(tmp_path.glob("*team*")) == []
