import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from recalld.embedding import DEFAULT_MODEL, embedder, open_embedder
from recalld.model.errors import InvalidArgumentError

FILLER = "The committee met again and talked about the budget for the garden. "
LONG = FILLER * 60 + "The password of the staging database is kept in the blue vault."


@pytest.fixture(scope="module")
def default():
    return open_embedder()


@pytest.fixture
def folder(tmp_path):
    """A copy of the default model."""
    cached = embedder._fetch(DEFAULT_MODEL)
    (tmp_path / "model/onnx").mkdir(parents=True)
    for name in cached.files:
        shutil.copyfile(cached.path / name, tmp_path / "model" / name)
    return tmp_path / "model"


def configure(folder, name, **settings):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(settings))


def embed_one(folder, text):
    return open_embedder(str(folder)).embed([text])[0]


def message(*fields):
    """Protobuf bytes from (field number, value) pairs: enough to write a small ONNX graph."""

    def varint(n):
        return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)

    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += varint(number << 3) + varint(value)
        else:
            data = value.encode() if isinstance(value, str) else value
            encoded += varint(number << 3 | 2) + varint(len(data)) + data
    return encoded


def write_lookup_graph(folder, *, pooled=False, input_name="input_ids"):
    """Replace the graph by one that takes only int32 ids, and looks each up in the table."""
    float32, int32 = 1, 6
    table = np.random.default_rng(0).normal(size=(30522, 8)).astype(np.float32)

    def declare(name, element, rank):
        shape = message(*[(1, b"")] * rank)
        return message((1, name), (2, message((1, message((1, element), (2, shape))))))

    graph = [
        (1, message((1, "table"), (1, input_name), (2, "tokens"), (4, "Gather"))),
        (5, message((1, 30522), (1, 8), (2, float32), (8, "table"), (9, table.tobytes()))),
        (11, declare(input_name, int32, 2)),
        (12, declare("tokens", float32, 3)),
    ]
    if pooled:
        axes = message((1, "axes"), (8, 1), (20, 7))
        keepdims = message((1, "keepdims"), (3, 0), (20, 2))
        node = [(1, "tokens"), (2, "sentence_embedding"), (4, "ReduceMax")]
        graph += [
            (1, message(*node, (5, axes), (5, keepdims))),
            (12, declare("sentence_embedding", float32, 2)),
        ]
    shutil.rmtree(folder / "onnx")
    model = message((1, 8), (7, message(*graph)), (8, message((2, 13))))
    (folder / "model.onnx").write_bytes(model)
    return table


def test_texts_of_like_meaning_are_nearest(default):
    query, near, far = default.embed(
        ["which database does staging use?", "Staging runs Postgres 16", "Ada likes green tea"]
    )
    assert (query.shape, query.dtype) == ((1, 384), np.float32)
    assert query[0] @ near[0] > query[0] @ far[0] + 0.3


def test_a_fact_at_the_very_end_of_a_long_text_is_found(default):
    query, long, filler = default.embed(["where is the database password?", LONG, FILLER * 60])
    scores = long @ query[0]
    assert scores.argmax() == len(long) - 1 > 0
    assert scores.max() > (filler @ query[0]).max() + 0.1


def test_the_default_model_reads_256_tokens_at_once(default):
    assert [len(parts) for parts in default.embed(["word " * 254, "word " * 255])] == [1, 2]


@pytest.mark.parametrize("text", ["", " \n", "\x00\x07\u200b", "🙂", "x" * 5000])
def test_a_text_without_known_words_still_has_a_unit_vector(default, text):
    assert np.linalg.norm(default.embed([text])[0], axis=1) == pytest.approx([1])


def test_a_vector_does_not_depend_on_its_batch_mates(default):
    texts = ["tea", LONG, "Staging runs Postgres 16"]
    for text, together in zip(texts, default.embed(texts), strict=True):
        np.testing.assert_array_equal(together, default.embed([text])[0])


def test_concurrent_first_calls_load_the_model_once_and_get_their_own_vectors(default, monkeypatch):
    texts = [f"note number {i}" for i in range(16)]
    expected = default.embed(texts)
    loads, load = [], embedder._load
    monkeypatch.setattr(embedder, "_load", lambda folder: loads.append(folder) or load(folder))
    fresh = open_embedder()
    with ThreadPoolExecutor(8) as pool:
        vectors = list(pool.map(lambda text: fresh.embed([text])[0], texts))
    np.testing.assert_array_equal(vectors, expected)
    assert len(loads) == 1


def test_a_folder_copy_gives_the_same_vectors_as_the_hub_model(default, folder):
    np.testing.assert_array_equal(embed_one(folder, LONG), default.embed([LONG])[0])


def test_the_name_of_a_folder_follows_its_content_and_not_its_path(folder):
    name = open_embedder(str(folder)).name
    moved = folder.rename(folder.with_name("moved"))
    (moved / "README.md").write_text("Not part of the model.")
    assert open_embedder(str(moved)).name == name

    configure(moved, "1_Pooling/config.json", pooling_mode_cls_token=True)
    repooled = open_embedder(str(moved)).name
    write_lookup_graph(moved)
    assert len({name, repooled, open_embedder(str(moved)).name}) == 3


@pytest.mark.parametrize(
    ("pooling", "pooled", "pool"),
    [
        ({}, False, lambda rows: rows.mean(axis=0)),
        ({"pooling_mode_mean_tokens": True}, False, lambda rows: rows.mean(axis=0)),
        (
            {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False},
            False,
            lambda r: r[0],
        ),
        ({"pooling_mode": "cls"}, False, lambda rows: rows[0]),
        ({"pooling_mode_max_tokens": True}, True, lambda rows: rows.max(axis=0)),
    ],
)
def test_a_model_is_fed_and_pooled_as_it_declares(folder, pooling, pooled, pool):
    table = write_lookup_graph(folder, pooled=pooled)
    configure(folder, "1_Pooling/config.json", **pooling)
    expected = pool(table[[101, 7592, 2088, 102]])  # [CLS] hello world [SEP]
    np.testing.assert_allclose(
        embed_one(folder, "hello world"), [expected / np.linalg.norm(expected)], atol=1e-6
    )


@pytest.mark.parametrize(
    ("sentence_length", "tokenizer_length", "window"),
    [(40, 60, 40), (None, 60, 60), (None, 1e30, 80)],
)
def test_a_model_reads_the_window_that_its_configuration_gives(
    folder, sentence_length, tokenizer_length, window
):
    write_lookup_graph(folder)
    configure(folder, "sentence_bert_config.json", max_seq_length=sentence_length)
    configure(folder, "tokenizer_config.json", model_max_length=tokenizer_length)
    configure(folder, "config.json", max_position_embeddings=80)
    fits, spills = open_embedder(str(folder)).embed(["a " * (window - 2), "a " * (window - 1)])
    assert (len(fits), len(spills)) == (1, 2)


def test_a_mebibyte_of_text_is_read_to_its_last_token(folder):
    write_lookup_graph(folder)
    start = "word " * (2**20 // 5 - 1)
    cat, dog = open_embedder(str(folder)).embed([start + "cat", start + "dog"])
    assert np.flatnonzero((cat != dog).any(axis=1)).tolist() == [len(cat) - 1]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (shutil.rmtree, "neither a folder nor a hub name"),
        (lambda f: shutil.rmtree(f / "onnx"), "no ONNX file"),
        (lambda f: (f / "tokenizer.json").unlink(), "no tokenizer.json"),
        (lambda f: (f / "config.json").write_text("{"), "config.json is not a JSON object"),
        (lambda f: write_lookup_graph(f, input_name="pixel_values"), "pixel_values"),
        (lambda f: configure(f, "1_Pooling/config.json", pooling_mode="max"), "pools by max"),
    ],
)
def test_an_unusable_folder_is_refused_with_the_cause(folder, damage, cause):
    damage(folder)
    with pytest.raises(InvalidArgumentError, match=cause) as refusal:
        embed_one(folder, "tea")
    assert str(folder) in str(refusal.value)


def test_a_failed_load_is_tried_again(folder):
    graph = folder / "onnx/model_quantized.onnx"
    whole = graph.read_bytes()
    graph.write_bytes(whole[:1000])
    model = open_embedder(str(folder))
    with pytest.raises(InvalidArgumentError, match="cannot be used"):
        model.embed(["tea"])
    graph.write_bytes(whole)
    assert model.embed(["tea"])[0].shape == (1, 384)
