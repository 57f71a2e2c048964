import io
import json
import os
import sys
from functools import partial
from typing import NamedTuple

import pytest

import recalld
from recalld.cli.app import main
from recalld.server.process import spawn


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def ids(self):
        return [memory["id"] for memory in self.json]


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    with spawn(tmp_path_factory.mktemp("cli")) as server:
        yield server.address


@pytest.fixture
def team(address, request):
    """The test's own team on the shared server, through the SDK."""
    with recalld.connect(address) as client:
        yield client.team(request.node.name)


@pytest.fixture
def in_team(address, team):
    return ["--server", address, "--team", team.name]


@pytest.fixture
def run(monkeypatch, capsys):
    """Run the command in this process, which spares each call the interpreter's start."""
    for variable in [name for name in os.environ if name.startswith("RECALLD_")]:
        monkeypatch.delenv(variable)

    def run(*arguments, stdin=b"", at=()):
        words = [*map(str, arguments), *at]
        # Without either, a test would reach whatever server has the default address.
        assert {"--server", "--data", "--version", "--help", "demo"} & set(words)
        monkeypatch.setattr(sys, "argv", ["recalld", *words])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # Typer replaces it.
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def cli(run, in_team):
    return partial(run, at=in_team)
