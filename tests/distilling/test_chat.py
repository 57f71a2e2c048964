import gzip

import pytest

from recalld.distilling.chat import Chat
from recalld.model.errors import InvalidArgumentError, UnavailableError


def ask(chat):
    return chat.ask("do this", "with that", {})


def test_the_model_is_asked_at_the_chat_route_with_the_key(llm):
    llm.replies = [503, "hello"]
    assert ask(llm.chat) == "hello"
    assert (llm.path, llm.authorization) == ("/v1/chat/completions", "Bearer sk-secret")


def test_an_endpoint_that_refuses_the_options_is_asked_without_them(llm):
    llm.replies = [400, "hello"]
    assert ask(llm.chat) == "hello"
    assert llm.requests[1].keys() == {"model", "messages"}


@pytest.mark.parametrize("status", [400, 401, 404, 429, 500])
def test_a_failure_is_unavailable_and_keeps_the_key_secret(llm, status):
    llm.replies = [status]
    with pytest.raises(UnavailableError, match=f"HTTP {status}") as caught:
        ask(llm.chat)
    assert "sk-secret" not in str(caught.value)


@pytest.mark.parametrize("drip", [b"", b" "])
def test_a_reply_that_never_ends_times_out(llm, monkeypatch, drip):
    def stall(handler):
        handler.answer(b"")
        while not llm.ended.wait(0.005):
            handler.wfile.write(drip)

    monkeypatch.setattr("recalld.distilling.chat._SILENCE_SECONDS", 0.05)
    llm.replies = [stall]
    with pytest.raises(UnavailableError, match="ReadTimeout"):
        ask(Chat("small", llm.url, None))


def test_a_compressed_reply_in_parts_is_read(llm):
    def compressed(handler):
        handler.send_response(200)
        handler.send_header("Content-Encoding", "gzip")
        handler.end_headers()
        handler.wfile.write(gzip.compress(b'{"choices":[{"message":{"content":[{"text":"a"}]}}]}'))

    llm.replies = [compressed]
    assert ask(llm.chat) == "a"


def test_a_malformed_url_is_refused_at_once():
    with pytest.raises(InvalidArgumentError, match="the LLM URL"):
        Chat("small", "nowhere", None)
