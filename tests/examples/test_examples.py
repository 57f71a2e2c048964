import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import recalld
from tests.harness import PATIENCE

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(*command, typed=""):
    done = subprocess.run(command, input=typed, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.fixture(autouse=True)
def key(server, monkeypatch):
    key = server.new_key(role="write", teams=["example"], user="ada")
    monkeypatch.setenv("RECALLD_API_KEY", key)
    return key


def test_the_agent_knows_in_one_run_what_it_was_told_in_the_last(server):
    agent = sys.executable, EXAMPLES / "agent.py", server.address
    first = run(*agent, typed="My cat is called Miso\n\nWhere do I work?\n")
    assert first == ["Noted.", "I don't know yet."]
    handoff, *replies = run(*agent, typed="What is the name of my cat?\nMy cat is called Miso\n")
    assert handoff.startswith("Last time:") and "Where do I work?" in handoff
    assert replies == ["You told me: My cat is called Miso", "I knew that."]


@pytest.mark.skipif(
    not (os.getenv("CI") or (shutil.which("node") and (EXAMPLES / "node/node_modules").is_dir())),
    reason="needs Node, and `npm ci --prefix examples/node`",
)
def test_the_node_client_remembers_recalls_and_gets_a_pack(server, key):
    action, hit, *pack = run("node", EXAMPLES / "node/client.js", server.address)
    score, text = hit.split(" ", 1)
    assert (action, text) == ("created", "Staging runs Postgres 16")
    assert float(score) > 0.3
    assert pack[0] == "<memory>" and pack[-2].endswith(text)
    with recalld.connect(server.address, api_key=key) as db:
        assert [memory.metadata for memory in db.team("example").list(user="ada")] == [
            {"port": 5432}
        ]
