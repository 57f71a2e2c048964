import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

import pytest

from recalld.distilling.chat import Chat


@pytest.fixture
def llm(serve_http, monkeypatch):
    """Plays `replies` in turn and repeats the last: a status, a raw body, or what a model says."""
    state = SimpleNamespace(replies=[], requests=[], ended=threading.Event())
    monkeypatch.setattr("recalld.embedding.route.sleep", lambda _: None)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.requests.append(body)
            state.path, state.authorization = self.path, self.headers["Authorization"]
            reply = state.replies[min(len(state.requests), len(state.replies)) - 1]
            with suppress(OSError):
                reply(self) if callable(reply) else self.answer(reply)

        def answer(self, reply):
            self.send_response(reply if isinstance(reply, int) else 200)
            self.end_headers()
            if isinstance(reply, int):
                reply = f"no luck with {state.authorization}".encode()
            if not isinstance(reply, bytes):
                content = reply if isinstance(reply, str) else json.dumps(reply)
                reply = json.dumps({"choices": [{"message": {"content": content}}]}).encode()
            self.wfile.write(reply)

    state.url = serve_http(Handler) + "/v1"
    state.chat = Chat("small", state.url, "sk-secret")
    yield state
    state.ended.set()
