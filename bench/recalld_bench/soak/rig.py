"""What every scenario is given, and how it reports."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import grpc
import psutil

from recalld import Client, Team
from recalld.client.attempts import CHANNEL_OPTIONS, stubs
from recalld.model import wire
from recalld.server.process import spawn

PATIENCE = 120.0  # Seconds. Only a scenario that is failing waits this long.
TEAM = "soak"

Figures = dict[str, float]


class BrokenPromiseError(Exception):
    """The store did not behave as docs/faults.md says."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise BrokenPromiseError(otherwise)


def eventually(holds: Callable[[], object], otherwise: str, pause: float = 0.02) -> None:
    end = time.monotonic() + PATIENCE
    while not holds():
        require(time.monotonic() < end, otherwise)
        time.sleep(pause)


@dataclass(frozen=True)
class Sizes:
    rounds: int
    rows: int
    cases: int
    burst_seconds: float
    mixed_seconds: float


class PlainTransport:
    """Unary calls with no retries, so that each failure is seen."""

    def __init__(self, address: str, timeout: float = PATIENCE) -> None:
        self._channel = grpc.insecure_channel(address, CHANNEL_OPTIONS)
        self.stubs, self._timeout = stubs(self._channel), timeout

    def send(self, method: str, request: Any) -> Any:
        if wire.METHODS[method].is_unary:
            body = request.SerializeToString()
        else:
            body = (message.SerializeToString() for message in request)
        try:
            return self.stubs[method](body, timeout=self._timeout)
        except grpc.RpcError as error:
            raise wire.error_of(error.code().value[0], error.details() or "") from None

    def close(self) -> None:
        self._channel.close()


@dataclass(frozen=True)
class Server:
    address: str
    process: psutil.Process
    transport: PlainTransport

    @property
    def db(self) -> Client:
        return Client(self.transport)

    @property
    def team(self) -> Team:
        return self.db.team(TEAM)

    def heap_bytes(self) -> int:
        """What is resident, but for mapped files."""
        memory = self.process.memory_info()
        return int(memory.rss - memory.shared)


@dataclass(frozen=True)
class Rig:
    folder: Path  # Empty, and the scenario's own.
    seed: int
    sizes: Sizes

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def log(self) -> Path:
        return self.folder / "server.log"

    @contextmanager
    def server(self, *options: str, launcher: Sequence[str] = ()) -> Iterator[Server]:
        """It ends by kill -9, so that what is checked afterwards owes nothing to a clean stop."""
        with (
            self.log.open("ab") as log,
            spawn(self.data, *options, launcher=launcher, log=log) as spawned,
            closing(PlainTransport(spawned.address)) as transport,
        ):
            process = psutil.Process(spawned.pid)
            try:
                yield Server(spawned.address, process, transport)
            finally:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
