"""A server in a process of its own, for MCP, the demo, benchmarks and tests."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from recalld.model.errors import UnavailableError
from recalld.model.variables import PREFIX, SECRETS

READY = "recalld is serving on "
READY_FOR_HTTP = "JSON and the inspector are at "


class Spawned(NamedTuple):
    address: str
    pid: int
    url: str  # Empty without --http.


def serve_command(data: Path, *options: str) -> list[str]:
    command = [sys.executable, "-P", "-m", "recalld", "serve"]
    return [*command, "--log-level", "warning", "--data", str(data), *options]


def server_environment() -> dict[str, str]:
    """The settings of the user's own server are not for this one."""
    return {n: v for n, v in os.environ.items() if n in SECRETS or not n.upper().startswith(PREFIX)}


@contextmanager
def spawn(
    data: Path, *options: str, launcher: Sequence[str] = (), log: IO[bytes] | None = None
) -> Iterator[Spawned]:
    """Run `recalld serve` on a free loopback port until the block ends.

    `launcher` is a command that ends by becoming the server.
    """
    command, env = serve_command(data, "--listen", "127.0.0.1:0", *options), server_environment()
    with subprocess.Popen(
        [*launcher, *command], env=env, stdout=subprocess.PIPE, stderr=log, text=True
    ) as process:
        try:
            address = _announced(process, READY)
            url = _announced(process, READY_FOR_HTTP) if "--http" in options else ""
            yield Spawned(address, process.pid, url)
        finally:
            process.terminate()


def _announced(process: subprocess.Popen[str], words: str) -> str:
    line = process.stdout.readline() if process.stdout else ""
    if not line.startswith(words):
        raise UnavailableError(f"the server exited with status {process.wait()}.")
    return line.removeprefix(words).strip()
