"""Someone who pastes a page's examples, in one folder and one Python session.

The command runs in this process, which spares each line the interpreter's start. Every server is
on a free loopback port, which stands for the address that the page names.
"""

import io
import queue
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, redirect_stdout
from functools import cache
from pathlib import Path
from unittest import mock

import typer
from typer.core import TyperGroup

import recalld
from recalld import sdk
from recalld.cli import commands, serve, stopping
from recalld.cli.app import app
from recalld.client.itinerary import plan_routes
from recalld.model.wire import DEFAULT_ADDRESS
from tests.harness import PATIENCE

_LOOPBACK = re.compile(r"127\.0\.0\.1:\d+")
_ANY_PORT = "127.0.0.1:0"
_HARMLESS = ("echo", "printf", "install")


def words_of(line):
    return shlex.split(line, comments=True)


@cache
def _command():
    return typer.main.get_command(app)


@cache
def _inert_command():
    def disarmed(command):
        command.callback = lambda **_: None
        for each in getattr(command, "commands", {}).values():
            disarmed(each)
        return command

    # The real root loads each command anew, armed.
    every = {name: commands.load(name) for name in commands.COMMANDS}
    return disarmed(TyperGroup(name="recalld", commands=every))


def parse(arguments):
    """Raises unless `recalld` takes these. It runs nothing."""
    _inert_command().main(arguments, "recalld", standalone_mode=False)


def _run(arguments):
    status = _command().main(arguments, "recalld", standalone_mode=False)
    assert not status, f"its status is {status}"


class Reader(ExitStack):
    def __init__(self, monkeypatch):
        super().__init__()
        self._patch, self._names, self._addresses = monkeypatch, {}, {}
        self._server = self.enter_context(ExitStack())
        for module in (sdk, recalld.aio):
            monkeypatch.setattr(module, "plan_routes", self._plan_routes)
        real_open = recalld.open
        monkeypatch.setattr(recalld, "open", lambda *a, **k: self.enter_context(real_open(*a, **k)))
        # What `serve` does to a process that it has to itself.
        monkeypatch.setattr("recalld.server.logs.start_logging", lambda *_: None)
        monkeypatch.setattr(serve, "gc", mock.Mock())
        monkeypatch.setattr(serve, "sys", mock.Mock())

    def run_python(self, code):
        exec(code, self._names)

    def run_line(self, line):
        """Returns its standard output. Of the shell it knows `export`, `|` and `>`."""
        words, out = words_of(line), ""
        outside = [word for word in words if word.startswith(("/", "~")) and word != "/dev/null"]
        assert not outside, "an example that is run must keep to its own folder"
        target = Path(words[-1]) if words[-2:-1] == [">"] else None
        words = words[:-2] if target else words
        while "|" in words:
            cut = words.index("|")
            out, words = self._run_program(words[:cut], out), words[cut + 1 :]
        out = self._run_program(words, out)
        if target:
            target.write_text(out)
        return out

    def _run_program(self, words, stdin):
        match words:
            case ["export", assignment]:
                self._patch.setenv(*assignment.split("=", 1))
            case ["recalld", "serve", *options]:
                self._serve(options)
            case ["recalld", *arguments]:
                given = io.TextIOWrapper(io.BytesIO(stdin.encode()))
                with mock.patch.object(sys, "stdin", given), redirect_stdout(io.StringIO()) as out:
                    _run(arguments)
                return out.getvalue()
            case ["curl", url, *options]:
                address, _, path = url.removeprefix("http://").partition("/")
                ours = f"{self._addresses[address]}/{path}"
                return _output(["curl", "-sS", "--fail", "--noproxy", "*", ours, *options])
            case _:
                assert words[0] in _HARMLESS, "say in test_examples.py why this cannot be run"
                return _output(words)
        return ""

    def _plan_routes(self, address, *options):
        if not self._addresses:  # Many pages take it that the reader has a server, and a team.
            self._serve(["--data", "running"])
            with recalld.connect() as db:
                db.team("platform").remember("Staging runs Postgres 16", agent="build")
        return plan_routes(self._addresses[address], *options)

    def _serve(self, options):
        """As in another terminal, and in place of the server before."""
        self._server.close()
        named = [DEFAULT_ADDRESS, *_LOOPBACK.findall(" ".join(options))]
        arguments = ["serve", *(_LOOPBACK.sub(_ANY_PORT, option) for option in options)]
        said, signals = queue.SimpleQueue(), mock.Mock()
        self._patch.setattr(stopping, "signal", signals)
        self._patch.setattr(serve, "print", lambda line, **_: said.put(line), raising=False)
        thread = self._server.enter_context(ThreadPoolExecutor(1))
        serving = thread.submit(_run, [*arguments, "--listen", _ANY_PORT])
        serving.add_done_callback(lambda _: said.put(None))
        self._server.callback(lambda: signals.signal.called and signals.signal.call_args.args[1]())
        for address in named:
            line = said.get(timeout=PATIENCE) or serving.result()
            self._addresses[address] = _LOOPBACK.search(line)[0]


def _output(command):
    return subprocess.check_output(command, text=True, timeout=PATIENCE)
