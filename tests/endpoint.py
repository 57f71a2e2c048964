"""An embedding endpoint for `serve_http`. Each text gets a vector unrelated to any other's."""

import json
import zlib
from http.server import BaseHTTPRequestHandler

from tests.data import scattered


def embedding(model, text):
    """Names that differ only after a colon are one model."""
    return scattered(1, seed=zlib.crc32(f"{model.partition(':')[0]} {text}".encode()))[0].tolist()


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        vectors = [embedding(request["model"], text) for text in request["input"]]
        data = [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)]
        self.send_response(503 if "outage" in request["input"] else 200)
        self.end_headers()
        self.wfile.write(json.dumps({"data": data}).encode())
