"""A call in each door's own terms. Only what a user of that door would wait for is timed."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from functools import partial
from http.client import HTTPConnection
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import orjson
import typer

import recalld
from recalld.web.to_json import dump
from recalld_bench.sweep.cases import Arguments

DOORS = EMBEDDED, GRPC, HTTP, MCP, CLI = "embedded", "grpc", "http", "mcp", "cli"

# From a team, a method and its arguments to the work of one call, or None if the door lacks it.
Door = Callable[[str, str, Arguments], Callable[[], object] | None]

_RECALLD = [sys.executable, "-P", "-m", "recalld"]
_NOT_ONE_REQUEST = {"load", "load_new", "publish", "export", "import_file"}
_NOT_ONE_REQUEST |= {"db.backup", "db.save_erasures"}
_TOOLS = {
    "remember": {"text": "text"},
    "recall": {"text": "query"},
    "context": {"query": "query"},
    "correct": {"id": "id", "text": "text"},
    "forget": {"id": "id"},
    "history": {"id": "id"},
}
_COMMANDS = {
    **{verb: f"team {verb}" for verb in ("configure", "policy", "reshard", "split", "reembed")},
    **{verb: f"team {verb}" for verb in ("audit", "drop")},
    **{f"{verb}_session": f"session {verb}" for verb in ("open", "close")},
    **{verb: f"session {verb}" for verb in ("append", "events")},
    **{f"db.{verb}_key": f"key {verb}" for verb in ("create", "revoke")},
    "db.list_keys": "key list",
    "db.save_erasures": "erasures",
    "db.teams": "team list",
    "db.health": "",  # The command also examines every team.
    "import_file": "import",
    "sessions": "session list",
    "stats": "team show",
    "switch": "team switch",
}
_PARAMETERS = {
    "diversity": "diverse",
    "id": "session",
    "on": "position",
    "path": "file",
    "team": "name",
    "trace_id": "trace",
}


class CallFailedError(Exception):
    pass


def sdk_door(db: recalld.Client) -> Door:
    return partial(_by_sdk, db)


def _by_sdk(db: recalld.Client, team: str, verb: str, given: Arguments) -> Callable[[], object]:
    method = getattr(db if verb.startswith("db.") else db.team(team), verb.removeprefix("db."))
    if verb == "list":
        return lambda: list(islice(method(**given), given.get("page_size")))
    return partial(method, **given)


class _RequestMadeError(Exception):
    pass


class _Unsent:
    """A transport that hands back the SDK's request."""

    def send(self, method: str, request: Any) -> Any:
        raise _RequestMadeError(method, request)

    def close(self) -> None:
        pass


@contextmanager
def http_door(url: str, key: str) -> Iterator[Door]:
    def post(method: str, fields: dict[str, Any]) -> Any:
        headers = {"Authorization": f"Bearer {key}"}
        connection.request("POST", f"/v1/{method}", orjson.dumps(fields), headers)
        response = connection.getresponse()
        answer = orjson.loads(response.read())
        if response.status != 200:
            raise CallFailedError(answer["message"])
        return answer

    def each_page(method: str, fields: dict[str, Any]) -> None:
        while after := post(method, fields).get("next"):
            fields["after"] = after

    def door(team: str, verb: str, given: Arguments) -> Callable[[], object] | None:
        try:
            if verb not in _NOT_ONE_REQUEST:
                _by_sdk(recalld.Client(_Unsent()), team, verb, given)()
        except _RequestMadeError as made:
            method, request = made.args
            connection.close()  # The server closes one that has been idle.
            post("GetHealth", {})
            return partial(
                post if "page_size" in given else each_page,
                method,
                json.loads(dump(request), object_hook=_without_empty_filter),
            )
        return None

    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        yield door


def _without_empty_filter(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name != "where" or value}


@contextmanager
def mcp_door(address: str, key: str, team: str) -> Iterator[Door]:
    """Over stdio, with the official client."""
    from anyio.from_thread import start_blocking_portal
    from mcp import Client, StdioServerParameters

    def call(tool: str, arguments: Arguments) -> None:
        if (result := portal.call(client.call_tool, tool, arguments)).is_error:
            raise CallFailedError(result.content)

    def door(_: str, verb: str, given: Arguments) -> Callable[[], object] | None:
        if verb not in _TOOLS or given.keys() != _TOOLS[verb].keys():
            return None
        arguments = {_TOOLS[verb][name]: value for name, value in given.items()}
        return partial(call, verb, arguments | ({"limit": 10} if verb == "recall" else {}))

    arguments, environment = [*_RECALLD[1:], "mcp", "--team", team], _environment(address, key)
    server = StdioServerParameters(command=sys.executable, args=arguments, env=environment)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):
        yield door


def cli_door(address: str, key: str) -> Door:
    from recalld.cli.app import app

    def door(team: str, verb: str, given: Arguments) -> Callable[[], object] | None:
        words = _COMMANDS.get(verb, verb.removeprefix("db.").replace("_", "-")).split()
        command: Any = typer.main.get_command(app) if words else None
        for word in words:
            command = command and command.get_command(None, word)
        named = given if verb.startswith("db.") else given | {"team": team}
        if not command or (line := _command_line(command.params, named)) is None:
            return None
        return partial(run_command, [*words, *line], _environment(address, key))

    return door


def run_command(arguments: list[str], environment: dict[str, str] | None = None) -> None:
    done = subprocess.run([*_RECALLD, *arguments], env=environment, capture_output=True, text=True)
    if done.returncode > 1:  # 1 is an answer, such as a concern about a team's health.
        raise CallFailedError(done.stderr)


def _environment(address: str, key: str) -> dict[str, str]:
    own = {name: value for name, value in os.environ.items() if not name.startswith("RECALLD_")}
    return own | {"RECALLD_SERVER": address, "RECALLD_API_KEY": key}


def _command_line(parameters: list[Any], given: Arguments) -> list[str] | None:
    """None if an argument has no parameter."""
    known = {parameter.name: parameter for parameter in parameters}
    values = {name if name in known else _PARAMETERS.get(name): given[name] for name in given}
    if not values.keys() <= known.keys():
        return None
    options, positional = ["--yes"] if "yes" in known else [], []
    for name, parameter in known.items():
        if values.get(name, False) is False:
            continue
        value, flag = values[name], parameter.opts[0]
        if not flag.startswith("-"):
            positional.append("on" if value is True else _spelled(value))
        elif value is True:
            options.append(flag)
        else:
            each = value if isinstance(value, list) else [value]
            options += [word for item in each for word in (flag, _spelled(item))]
    return [*options, "--", *positional]


def _spelled(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return json.dumps(value.tolist())
    if isinstance(value, dict):
        return json.dumps(value, default=lambda time: {"$date": time.isoformat()})
    return value.isoformat() if isinstance(value, datetime) else str(value)
