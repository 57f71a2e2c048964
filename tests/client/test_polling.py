"""gRPC is set up once in a process, so these run in one of their own."""

import subprocess
import sys

PROGRAM = """
import os, signal, sys
from pathlib import Path
import recalld
from recalld.server.process import spawn

before = dict(os.environ)
with spawn(Path(sys.argv[1])) as first:
    team = recalld.connect(first.address).team("platform")
    team.remember("Staging runs Postgres 16", vector=[1, 0])
    os.kill(first.pid, signal.SIGKILL)
with spawn(Path(sys.argv[1]), "--listen", first.address):
    print(team.drop(), dict(os.environ) == before)
"""


def test_an_idle_client_notices_a_restart_before_a_call_that_it_cannot_repeat(tmp_path):
    done = subprocess.run([sys.executable, "-c", PROGRAM, tmp_path], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("True True\n", "")
