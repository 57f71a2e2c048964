import io
import json

import pytest
from rich.console import Console
from typer.testing import CliRunner

import recalld
from recalld.embedding import open_embedder
from recalld_bench import report
from recalld_bench.cli import app
from recalld_bench.labelled import read_stores
from recalld_bench.quality import run_quality
from recalld_bench.results import Scores
from recalld_bench.vector_cache import embed_cached
from tests.endpoint import Endpoint
from tests.harness import spying_on


@pytest.fixture
def url(serve_http, monkeypatch, tmp_path):
    monkeypatch.setattr("recalld_bench.vector_cache.cache_folder", lambda: tmp_path)
    return serve_http(Endpoint)


@pytest.fixture
def score(url, tmp_path):
    def score(*stores, k=None):
        path = tmp_path / "set.jsonl"
        path.write_text("\n".join(map(json.dumps, stores)))
        with recalld.open(tmp_path / "data", model="small", embed_url=url) as db:
            read, embedder = read_stores(path, slice(None)), open_embedder("small", url=url)
            return run_quality(path.name, read, k, db, embedder, lambda step: None)

    return score


def store_of(texts, *questions, unit="memory", **columns):
    memories = [
        {"id": f"m{n}", "text": text} | {name: values[n] for name, values in columns.items()}
        for n, text in enumerate(texts)
    ]
    return {"unit": unit, "memories": memories, "questions": questions}


def asks(text, *evidence, **fields):
    return {"text": text, "evidence": evidence, **fields}


def test_recall_any_and_all_are_means_over_questions_and_by_category(score):
    result = score(
        store_of(
            ["tea", " ", "coffee"],
            asks("tea", "m0", category="one"),
            asks("coffee", "m0", "m2", category="[two]"),
        ),
        store_of(["milk", "tea"], asks("tea", "m0", category="one"), asks("milk", "m0")),
        k=1,
    )
    assert (result.stores, result.memories, result.blank_memories) == (2, 4, 1)
    modes = ["hybrid", "semantic", "keyword"]
    assert result.overall.modes == dict.fromkeys(modes, Scores(62.5, 75, 50))
    by_category = {name: each.modes["hybrid"] for name, each in result.categories.items()}
    assert by_category == {"one": Scores(50, 50, 50), "[two]": Scores(50, 100, 0)}

    report.print_quality(Console(file=(printed := io.StringIO())), result)
    assert "overall 4 hybrid 62.5 75.0 50.0" in " ".join(printed.getvalue().split())
    assert "[two]" in printed.getvalue()
    assert json.loads(report.quality_as_json([result]))[0]["overall"]["questions"] == 4


def test_sessions_are_scored_by_the_first_five_distinct_ones(score):
    texts = ["tea"] * 12 + ["tea " + "and " * n for n in range(1, 6)]
    sessions = ["s0"] * 12 + [f"s{n}" for n in range(1, 6)]
    result = score(store_of(texts, asks("tea", "s4", "s5"), unit="session", session=sessions))
    assert (result.k, result.overall.modes["keyword"]) == (5, Scores(50, 100, 0))


def test_a_question_is_asked_at_its_own_time(score):
    times = ["2020-03-01T12:00:00Z", "2020-09-01T12:00:00+02:00"]
    question = asks("tea yesterday", "m0", asked_at="2020-03-02T12:00:00Z")
    modes = score(store_of(["tea", "tea"], question, observed_at=times), k=1).overall.modes
    assert (modes["hybrid"].recall, modes["keyword"].recall) == (100, 0)


def test_no_label_reaches_the_engine(score):
    question = asks("tea", "secret", category="secret", answer="secret")
    with spying_on(recalld.Team, "load") as load, spying_on(recalld.Team, "recall") as recall:
        result = score(store_of(["tea"], question, id=["secret"]) | {"name": "secret"})
    assert result.overall.modes["hybrid"].recall == 100
    assert "secret" not in str([load.call_args.args[1].to_pydict(), recall.call_args_list])


def test_a_store_of_blank_memories_scores_nothing(score):
    assert score(store_of([""], asks("tea", "m0"))).overall.modes["hybrid"] == Scores(0, 0, 0)


def test_a_text_is_embedded_once_for_each_model(url):
    small, large = (open_embedder(model, url=url) for model in ("small", "large"))
    (tea,) = embed_cached(small, ["tea"])
    with spying_on(type(small), "embed") as embed:
        assert (embed_cached(small, ["milk", "tea", "milk"])[1] == tea).all()
        assert (embed_cached(large, ["tea"])[0] != tea).any()
    assert [call.args[1] for call in embed.call_args_list] == [["milk"], ["tea"]]


@pytest.mark.parametrize(
    ("options", "message"), [([], "missing.jsonl cannot be read"), (["--stores", "5"], "0:50")]
)
def test_the_command_stops_at_bad_input_with_a_message(options, message):
    outcome = CliRunner().invoke(app, ["quality", "missing.jsonl", *options])
    assert outcome.exit_code == 2
    assert message in outcome.stderr
