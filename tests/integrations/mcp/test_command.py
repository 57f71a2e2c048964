"""`recalld mcp` in a process of its own, as a pasted config runs it."""

import asyncio
import subprocess
import sys

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

import recalld
from recalld.cli.app import app
from recalld.cli.store import Embedding, Store
from recalld.integrations.mcp.http import _bind
from tests.integrations.mcp.clients import COMMAND, data_of, error_of, over_stdio

pytestmark = pytest.mark.anyio


async def test_two_clients_that_start_together_share_one_store_with_the_command(folder):
    connected, may_start = asyncio.Barrier(3), asyncio.Event()

    async def write_ten(name, mode):
        async with over_stdio("--data", folder.data, "--user", "ada", mode=mode) as client:
            assert len((await client.list_tools()).tools) == 6
            await connected.wait()
            await may_start.wait()
            for n in range(10):
                await data_of(client, "remember", text=f"{name} wrote note {n}")

    async with asyncio.TaskGroup() as group:
        with folder.claiming():  # As a server that is compiling would. No handshake waits for it.
            group.create_task(write_ten("first", "auto"))
            group.create_task(write_ten("second", "legacy"))
            await connected.wait()
        may_start.set()

    with Store(data=folder.data).open() as client:
        assert client.team("default").count(user="ada") == 20
    assert [path.stat().st_mode & 0o777 for path in (folder.data, folder.path)] == [0o700] * 2
    with pytest.raises(recalld.ConflictError, match=f"private server.* kill {folder.holder().pid}"):
        recalld.open(folder.data)
    other = Store(data=folder.data).open(Embedding("other/model"))
    with other, pytest.raises(recalld.ConflictError, match="another --model"):
        other.teams()


async def test_http_needs_the_key_whose_rights_it_has_and_refuses_other_sites(server, monkeypatch):
    key = server.new_key(role="read", teams=["default"], user="ada")
    monkeypatch.setenv("RECALLD_API_KEY", key)
    options = "--server", server.address, "--user", "ada", "--http", "--listen", "127.0.0.1:0"
    with subprocess.Popen([*COMMAND, *options], stderr=subprocess.PIPE, text=True) as process:
        try:
            url = process.stderr.readline().split()[-1]
            bearer = {"Authorization": f"Bearer {key}"}
            async with httpx2.AsyncClient(headers=bearer, trust_env=False) as http:
                for mode in ("auto", "legacy"):
                    transport = streamable_http_client(url, http_client=http)
                    async with Client(transport, mode=mode) as client:
                        assert await data_of(client, "recall", query="x") == {"memories": []}
                        refusal = await error_of(client, "remember", text="x")
                        assert 'needs the role "write"' in refusal
                        assert "Tell the user" in refusal
                for version in ("2025-11-25", "2026-07-28"):
                    for name, value, status in [
                        ("Authorization", "", 401),
                        ("Authorization", "Bearer owner", 401),
                        ("Host", "elsewhere.example", 421),
                        ("Origin", "http://elsewhere.example", 403),
                    ]:
                        headers = {name: value, "MCP-Protocol-Version": version}
                        ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
                        response = await http.post(url, json=ping, headers=headers)
                        assert response.status_code == status
        finally:
            process.terminate()


@pytest.mark.parametrize(
    ("options", "key", "cause"),
    [
        ("--http --listen 0.0.0.0:0", "", "needs an API key"),
        ("--http --listen 0.0.0.0:0", "recalld_key", "has no TLS"),
        ("--http --listen nowhere", "", "cannot listen"),
        ("--http", "owner", "not one that"),
        ("--listen 127.0.0.1:0", "", "needs --http"),
        ("--server {server}", "", "not both"),
        ("--team=", "", "team's name is empty"),
    ],
)
def test_a_wrong_setting_is_named_and_nothing_starts(
    folder, server, monkeypatch, options, key, cause
):
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("it took a port"))
    monkeypatch.setenv("RECALLD_API_KEY", key)
    monkeypatch.delenv("RECALLD_INSECURE", raising=False)
    monkeypatch.setattr("recalld.server.logs.start_logging", lambda *_: None)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # Typer replaces it.
    with pytest.raises(recalld.RecalldError, match=cause):
        app(["mcp", "--data", str(folder.data), *options.format(server=server.address).split()])
    assert not folder.data.exists()


def test_a_network_that_is_declared_trusted_is_served_with_a_warning(monkeypatch, caplog):
    monkeypatch.setenv("RECALLD_INSECURE", "true")
    monkeypatch.setattr("recalld.model.addresses.http_listener", lambda *_: "no real socket")
    assert _bind("0.0.0.0:0", has_key=True)[1] == "no real socket"
    assert "has no TLS" in caplog.text


def test_a_missing_package_is_named_with_its_install_command(folder):
    program = "import sys; sys.modules['mcp'] = None; import recalld.__main__"
    command = [sys.executable, "-c", program, "mcp", "--data", folder.data]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "pip install '.[mcp]'" in done.stderr
