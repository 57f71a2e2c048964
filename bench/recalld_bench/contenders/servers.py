"""Runs a peer's server on loopback for the length of a benchmark."""

import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from recalld_bench.errors import MissingRequirementError

LOOPBACK = "127.0.0.1"

_START_SECONDS = 30
_STOP_SECONDS = 30
_POLL_SECONDS = 0.05
_LOG_TAIL_CHARACTERS = 500


def find_program(name: str) -> Path:
    # pip puts programs beside Python, which is on PATH only if its environment is activated.
    found = shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent)
    if found is None:
        raise MissingRequirementError(f"{name} is not on PATH")
    return Path(found)


def free_port() -> int:
    return free_ports(1)[0]


def free_ports(count: int) -> list[int]:
    """All different."""
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


@contextmanager
def running[Connection](
    command: Sequence[str | Path],
    folder: Path,
    connect: Callable[[], Connection],
    not_ready: type[Exception],
    stop: signal.Signals = signal.SIGINT,  # On SIGTERM, PostgreSQL would wait for its clients.
    **process_options: Any,
) -> Iterator[Connection]:
    """Start a server in `folder`, and yield a connection once `connect` stops raising."""
    log = folder / "server.log"
    with log.open("wb") as output:
        server = subprocess.Popen(
            command, cwd=folder, stdout=output, stderr=subprocess.STDOUT, **process_options
        )
    try:
        deadline = time.monotonic() + _START_SECONDS
        while True:
            try:
                connection = connect()
                break
            except not_ready as error:
                if server.poll() is not None or time.monotonic() > deadline:
                    tail = log.read_text(errors="replace")[-_LOG_TAIL_CHARACTERS:].strip()
                    raise MissingRequirementError(f"{command[0]} did not start: {tail}") from error
                time.sleep(_POLL_SECONDS)
        yield connection
    finally:
        server.send_signal(stop)
        try:
            server.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()
