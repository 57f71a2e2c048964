import hashlib
import json
import os
import socket
import subprocess
import sys
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

import pytest
from huggingface_hub import close_session, constants

from recalld.embedding import DEFAULT_MODEL, embedder, open_embedder
from recalld.model.errors import InvalidArgumentError, UnavailableError

COMMIT = "c0ffee" + "0" * 34


@pytest.fixture
def hub(serve_http, tmp_path, monkeypatch):
    """A loopback hub that offers the default model's files under any name, and an empty cache."""
    real = embedder._fetch(DEFAULT_MODEL)
    files = {name: (real.path / name).read_bytes() for name in real.files}
    files["onnx/model.onnx"] = b"float32 weights, which are not needed"
    state = SimpleNamespace(files=files, requests=[], status=200, withheld=None)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            name = self.path.partition("/resolve/")[2].partition("/")[2]
            if name:
                body = files[name]
            elif "/tree/" in self.path:
                tree = [
                    {"type": "file", "path": path, "size": len(data), "oid": "0"}
                    for path, data in files.items()
                ]
                body = json.dumps(tree).encode()
            else:
                siblings = [{"rfilename": path} for path in files]
                body = json.dumps({"id": "a/b", "sha": COMMIT, "siblings": siblings}).encode()
            self.send_response(403 if name == state.withheld else state.status)
            if state.status == 404:
                self.send_header("X-Error-Code", "RepoNotFound")
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET  # noqa: N815

    url = serve_http(Handler)
    resolve = socket.getaddrinfo

    def resolve_only_this_hub(host, port, *args, **kwargs):
        assert f"http://{host}:{port}" == url, "a request missed the mock hub"
        return resolve(host, port, *args, **kwargs)

    close_session()  # Drops any connection that is still open to the real hub.
    monkeypatch.setattr(socket, "getaddrinfo", resolve_only_this_hub)
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", url)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    return state


def run_python(program):
    environment = {k: v for k, v in os.environ.items() if "TELEMETRY" not in k}
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, env=environment
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_opening_and_naming_an_embedder_imports_no_heavy_library():
    assert run_python("""
import sys
from recalld.embedding import open_embedder
print(open_embedder().name, open_embedder("small", url="http://ada:secret@127.0.0.1/v1").name)
print({"onnxruntime", "tokenizers", "huggingface_hub", "httpx"} & set(sys.modules))
""").split() == [DEFAULT_MODEL, "small", "set()"]


def test_once_fetched_the_default_model_runs_without_network_or_telemetry():
    open_embedder().embed(["fetch it"])
    assert run_python("""
import os, sys

def watch(event, args):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("network")
        raise OSError("no network")
    if event == "import" and args[0] == "onnxruntime":
        print("telemetry-off=" + os.environ["ORT_DISABLE_TELEMETRY"])

sys.addaudithook(watch)
from recalld.embedding import open_embedder
print(open_embedder().embed(["tea"])[0].size)
""").split() == ["telemetry-off=1", "384"]


def test_another_hub_model_is_fetched_once_and_needs_no_hub_afterwards(hub):
    (first,) = open_embedder("acme/model").embed(["tea"])
    assert all("acme/model" in path for path in hub.requests)
    assert not any(path.endswith("/model.onnx") for path in hub.requests)

    hub.requests.clear()
    (again,) = open_embedder("acme/model").embed(["tea"])
    assert (again == first).all()
    assert hub.requests == []


def test_an_interrupted_download_is_completed_and_never_used_in_part(hub):
    hub.files["sentence_bert_config.json"] = b'{"max_seq_length": 16}'
    hub.withheld = "sentence_bert_config.json"
    model = open_embedder("acme/model")
    with pytest.raises(UnavailableError):
        model.embed(["tea"])
    assert any(path.endswith(hub.withheld) for path in hub.requests)
    hub.withheld = None
    assert len(model.embed(["tea " * 20])[0]) == 2


@pytest.mark.parametrize(
    ("status", "error", "cause"),
    [(404, InvalidArgumentError, "no such model"), (503, UnavailableError, "not be downloaded")],
)
def test_a_missing_model_is_told_from_a_failing_hub(hub, status, error, cause):
    hub.status = status
    with pytest.raises(error, match=f'"acme/model".*{cause}'):
        open_embedder("acme/model").embed(["tea"])


def test_a_hub_model_without_an_onnx_file_is_refused_before_any_download(hub):
    del hub.files["onnx/model.onnx"], hub.files["onnx/model_quantized.onnx"]
    with pytest.raises(InvalidArgumentError, match="no ONNX file"):
        open_embedder("acme/model").embed(["tea"])
    assert not any("/resolve/" in path for path in hub.requests)
