"""An embedding endpoint on loopback that can be made to fail."""

import json
import os
import threading
import urllib.request
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Literal

from recalld_bench.soak.model import vectors

State = Literal["up", "hanging up", "failing", "hung"]


class MockEndpoint(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.state: State = "up"
        self.requests: list[str] = []  # The first text of each.
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.options = ("--model", "mock", "--embed-url", self.url)


class _Handler(BaseHTTPRequestHandler):
    server: MockEndpoint

    def do_POST(self) -> None:
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.requests.append(texts[0])
        with suppress(ConnectionError):
            if (state := self.server.state) == "hung":
                self.rfile.read(1)  # Returns when the client gives up.
            elif state != "hanging up":
                made = (vectors(1, zlib.crc32(text.encode()))[0].tolist() for text in texts)
                data = [{"index": n, "embedding": vector} for n, vector in enumerate(made)]
                self.send_response(200 if state == "up" else 503)
                self.end_headers()
                self.wfile.write(json.dumps({"data": data} if state == "up" else {}).encode())

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def mock_endpoint() -> Iterator[MockEndpoint]:
    # Servers inherit this, and would otherwise send their texts through any web proxy.
    if "127.0.0.1" not in (direct := urllib.request.getproxies().get("no", "")):
        os.environ["no_proxy"] = f"127.0.0.1,{direct}"
    with MockEndpoint() as endpoint:
        threading.Thread(target=endpoint.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield endpoint
        finally:
            endpoint.shutdown()
