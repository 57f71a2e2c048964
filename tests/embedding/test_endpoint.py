import json
import traceback
import zlib
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

import numpy as np
import pytest

from recalld.embedding import open_embedder
from recalld.model.clock import Deadline
from recalld.model.errors import InvalidArgumentError, UnavailableError

KEY = "sk-very-secret"
HANG_UP, STALL = "hang up", "stall"


def vector_of(text):
    return np.random.default_rng(zlib.crc32(text.encode())).normal(size=8)


def reply_of(*vectors):
    return {"data": [{"index": i, "embedding": vector} for i, vector in enumerate(vectors)]}


@pytest.fixture
def endpoint(serve_http, monkeypatch):
    """A loopback endpoint that plays its `script`, then answers well but in reverse order."""
    state = SimpleNamespace(script=[], requests=[], pauses=[])
    monkeypatch.setattr("recalld.embedding.route.sleep", state.pauses.append)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.requests.append(
                SimpleNamespace(path=self.path, auth=self.headers["Authorization"], **request)
            )
            good = reply_of(*(vector_of(text).tolist() for text in request["input"]))
            good["data"].reverse()
            step = state.script.pop(0) if state.script else (200, good)
            if step == STALL:
                self.rfile.read(1)  # Returns when the client gives up.
            if step in (HANG_UP, STALL):
                return
            status, reply = step
            self.send_response(status)
            if status == 429:
                self.send_header("Retry-After", "3600")
            self.end_headers()
            self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

    state.url = f"{serve_http(Handler)}/v1"
    state.embed = open_embedder("small", url=state.url, api_key=KEY).embed
    return state


def test_each_text_gets_its_own_unit_vector_across_requests(endpoint):
    texts = [f"note {i}" for i in range(70)]
    expected = [[vector_of(text) / np.linalg.norm(vector_of(text))] for text in texts]
    vectors = endpoint.embed(texts)
    np.testing.assert_allclose(vectors, expected, atol=1e-6)
    assert vectors[0].dtype == np.float32
    assert [(r.path, r.model, r.auth) for r in endpoint.requests] == [
        ("/v1/embeddings", "small", f"Bearer {KEY}")
    ] * 3


def test_the_query_of_the_url_is_kept_and_no_key_is_invented(endpoint):
    open_embedder("small", url=f"{endpoint.url}/?version=2").embed(["tea"])
    assert [(r.path, r.auth) for r in endpoint.requests] == [("/v1/embeddings?version=2", None)]


def test_a_long_text_is_sent_whole_within_the_limits_of_a_request(endpoint):
    words = [f"记忆{i}。" for i in range(70_000)]
    (vectors,) = endpoint.embed([" ".join(words)])
    parts = [part for request in endpoint.requests for part in request.input]
    assert len(vectors) == len(parts)
    assert {word for part in parts for word in part.split()} >= set(words)
    assert max(len(part.encode()) for part in parts) <= 1000
    # OpenAI's limit is in tokens, and a token is at least a byte.
    assert max(len("".join(r.input).encode()) for r in endpoint.requests) <= 300_000


def test_a_blank_input_is_never_sent(endpoint):
    assert [len(parts) for parts in endpoint.embed(["", " \n", "tea" + " " * 5000])] == [1, 1, 1]
    assert all(part.strip() for part in endpoint.requests[0].input)


def test_passing_failures_are_retried_with_bounded_pauses(endpoint):
    endpoint.script += [HANG_UP, (503, "busy"), (429, "slow down")]
    assert endpoint.embed(["tea"])[0].shape == (1, 8)
    assert endpoint.pauses == [0.25, 1, 20]


@pytest.mark.parametrize(
    ("step", "cause"),
    [((500, "out of memory"), "HTTP 500 out of memory"), (HANG_UP, "Error"), (STALL, "Timeout")],
)
def test_a_lasting_failure_is_reported_after_four_tries(endpoint, monkeypatch, step, cause):
    if step == STALL:
        monkeypatch.setattr("recalld.embedding.endpoint._SILENCE_SECONDS", 0.05)
    endpoint.script += [step] * 5
    with pytest.raises(UnavailableError, match=f"{endpoint.url}.*4 times.*{cause}"):
        endpoint.embed(["tea"])
    assert len(endpoint.pauses) == 3


def test_a_refusal_is_quoted_and_not_retried(endpoint):
    endpoint.script.append((404, {"error": "no model named small"}))
    with pytest.raises(InvalidArgumentError, match="no model named small"):
        endpoint.embed(["tea"])
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("<html>", "not a JSON list"),
        ({"data": None}, "not a JSON list"),
        (reply_of([1, 2]), "1 vectors for 2 inputs"),
        ({"data": [{"index": 0, "embedding": [1, 2]}] * 2}, "indexes"),
        (reply_of([1, 2], [1, 2, 3]), "one dimension"),
        (reply_of([[1, 2]], [[1, 2]]), "not flat"),
        (reply_of([1, 2], [1, float("nan")]), "NaN"),
        (reply_of([1, 2], [0, 0]), "zero"),
    ],
)
def test_a_bad_reply_is_an_error_that_names_the_fault(endpoint, reply, cause):
    endpoint.script.append((200, reply))
    with pytest.raises(UnavailableError, match=cause):
        endpoint.embed(["tea", "coffee"])


def test_a_dimension_that_changes_between_requests_is_an_error(endpoint):
    endpoint.script.append((200, reply_of(*[[1, 2]] * 32)))
    with pytest.raises(UnavailableError, match="dimension differs"):
        endpoint.embed(["tea"] * 33)


@pytest.mark.parametrize(
    ("step", "key"),
    [
        ((401, "wrong key: sk-...secret"), KEY),
        ((400, f"bad header: Bearer {KEY}"), KEY),
        ((500, f"crashed on {KEY}"), KEY),
        ((200, reply_of(KEY)), KEY),
        (HANG_UP, f"{KEY}\n{KEY}"),
    ],
)
def test_an_error_never_holds_the_key_or_the_password_of_the_url(endpoint, step, key):
    endpoint.script += [step] * 4
    url = endpoint.url.replace("//", "//ada:secret-word@")
    with pytest.raises((InvalidArgumentError, UnavailableError)) as failure:
        open_embedder("small", url=url, api_key=key).embed(["tea"])
    assert "-secret" not in "".join(traceback.format_exception(failure.value))
    assert "secret" not in str(failure.value)


@pytest.mark.parametrize("url", ["", "127.0.0.1:8080/v1", "http://", "http://127.0.0.1:port"])
def test_a_malformed_url_is_refused(url):
    with pytest.raises(InvalidArgumentError, match="not an http or https URL"):
        open_embedder("small", url=url).embed(["tea"])


def test_retries_end_with_the_callers_deadline(endpoint):
    endpoint.script += [(429, "slow down")] * 4
    with pytest.raises(UnavailableError, match="failed once"):
        endpoint.embed(["tea"], Deadline.after(19))
    assert endpoint.pauses == []
