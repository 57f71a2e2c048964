"""The official client, on the command."""

import os
import sys
import time

from mcp import Client, StdioServerParameters

from tests.harness import PATIENCE

COMMAND = [sys.executable, "-m", "recalld", "mcp"]


def over_stdio(*options, mode="auto", **variables):
    arguments = [*COMMAND[1:], *map(str, options)]
    command = StdioServerParameters(command=COMMAND[0], args=arguments, env=os.environ | variables)
    return Client(command, mode=mode)


async def data_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def error_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.content
    return result.content[0].text


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
