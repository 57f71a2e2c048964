"""A server in a process of its own, for the demo, benchmarks and tests."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from recalld.model.errors import UnavailableError

READY = "recalld is serving on "


class Spawned(NamedTuple):
    address: str
    pid: int


@contextmanager
def spawn(data: Path, *options: str) -> Iterator[Spawned]:
    """Run `recalld serve` on a free loopback port until the block ends."""
    command = [sys.executable, "-P", "-m", "recalld", "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(
        [*command, "--data", str(data), *options], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            line = process.stdout.readline() if process.stdout else ""
            if not line.startswith(READY):
                raise UnavailableError(f"the server exited with status {process.wait()}.")
            yield Spawned(line.removeprefix(READY).strip(), process.pid)
        finally:
            process.terminate()
