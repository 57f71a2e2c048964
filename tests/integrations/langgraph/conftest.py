import asyncio
from uuid import uuid4

import pytest

import recalld
from tests.network import Server


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    """A developer's own settings must not send these runs to LangSmith."""
    for vendor in ("LANGSMITH", "LANGCHAIN"):
        monkeypatch.setenv(f"{vendor}_TRACING", "false")
        monkeypatch.setenv(f"{vendor}_TRACING_V2", "false")


@pytest.fixture(scope="session")
def real_clients(shared_db, tmp_path_factory):
    """Unlike `every_db`, with the async client as it is."""
    server = Server(tmp_path_factory.mktemp("served"))
    asynchronous = recalld.aio.connect(server.address)
    with recalld.connect(server.address) as blocking:
        yield {"embedded": shared_db, "grpc": blocking, "async-grpc": asynchronous}
    asyncio.run(asynchronous.close())
    server.stop()


@pytest.fixture(params=["embedded", "grpc", "async-grpc"])
def each_team(request, real_clients):
    return real_clients[request.param].team(uuid4().hex)
