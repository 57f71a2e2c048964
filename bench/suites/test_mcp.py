"""Each MCP tool through the official client, beside the SDK call that it makes."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import count
from typing import Any

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from pytest_benchmark.fixture import BenchmarkFixture

import recalld
from recalld.client.private import PrivateTransport
from recalld.storage.private import PrivateFolder

_MEMORIES = 1000
_ROUNDS = 100
_NUMBERS = count()  # No text comes twice, so each is embedded.

Door = Callable[[str, dict[str, Any]], object]


def _text() -> str:
    return f"Build {next(_NUMBERS)} of the checkout service passed on staging"


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> PrivateFolder:
    return PrivateFolder(tmp_path_factory.mktemp("mcp"))


@pytest.fixture(scope="module")
def team(folder: PrivateFolder) -> Iterator[recalld.Team]:
    options = [f"--model={recalld.embedding.DEFAULT_MODEL}"]
    with recalld.Client(PrivateTransport(folder, options, settings=["--idle=10s"])) as client:
        team = client.team("default")
        team.load({"text": [_text() for _ in range(_MEMORIES)]})
        yield team


@pytest.fixture(scope="module", params=["sdk", "stdio", "http"])
def door(
    request: pytest.FixtureRequest, folder: PrivateFolder, team: recalld.Team
) -> Iterator[Door]:
    if request.param == "sdk":
        yield partial(_call_sdk, team)
        return
    arguments = ["-m", "recalld", "mcp", "--data", str(folder.data)]
    with ExitStack() as stack:
        server: Any = StdioServerParameters(command=sys.executable, args=arguments)
        if request.param == "http":
            command = [sys.executable, *arguments, "--http", "--listen", "127.0.0.1:0"]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE))
            stack.callback(process.terminate)
            assert process.stderr
            server = process.stderr.readline().decode().split()[-1]
        portal = stack.enter_context(start_blocking_portal())
        client = stack.enter_context(portal.wrap_async_context_manager(Client(server)))

        def call(tool: str, given: dict[str, Any]) -> None:
            assert not portal.call(client.call_tool, tool, given).is_error

        yield call


def _call_sdk(team: recalld.Team, tool: str, given: dict[str, Any]) -> object:
    options = {"k": 5} if tool == "recall" else {}
    return getattr(team, tool)(*given.values(), **options)


@pytest.mark.parametrize("tool", ["remember", "recall", "context", "correct", "forget", "history"])
def test_tool(benchmark: BenchmarkFixture, team: recalld.Team, door: Door, tool: str) -> None:
    def prepare() -> tuple[tuple[str, dict[str, Any]], dict[str, Any]]:
        given = {}
        if tool in ("correct", "forget", "history"):
            given["id"] = team.remember(_text()).id
        if tool in ("remember", "correct"):
            given["text"] = _text()
        if tool in ("recall", "context"):
            given["query"] = _text()
        return (tool, given), {}

    benchmark.group = tool
    benchmark.pedantic(door, setup=prepare, rounds=_ROUNDS, warmup_rounds=3)  # type: ignore[no-untyped-call]
