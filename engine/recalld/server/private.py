"""Serving a store to its owner's processes alone, on a socket in its folder, until none calls."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic
from typing import Any

import grpc
from google.protobuf.message import Message

from recalld.access.keys import OWNER, Caller
from recalld.model import wire
from recalld.model.clock import Deadline
from recalld.model.errors import UnavailableError
from recalld.node.chore import Chore
from recalld.server.grpc_server import running
from recalld.server.handlers import Handlers
from recalld.service import Service
from recalld.storage.private import PrivateFolder

_OWNERS_DIGEST = Caller.showing(wire.AS_OWNER, "").digest
_LEAST_IDLE = 1.0  # Seconds. With less, it could leave before its starter has found it.


class _PrivateHandlers(Handlers):
    def __init__(self, service: Service) -> None:
        super().__init__(service)
        self._lock = threading.Lock()  # Guards the next two.
        self._calls, self._last_at = 0, monotonic()

    def idle_seconds(self) -> float:
        with self._lock:
            return 0.0 if self._calls else monotonic() - self._last_at

    def call(self, caller: Caller, name: str, request: Any, deadline: Deadline) -> Message:
        """A process that relays others' calls does not say that it is the owner, so keys apply."""
        self._count(+1)
        try:
            caller = OWNER if caller.digest == _OWNERS_DIGEST else caller
            return super().call(caller, name, request, deadline)
        finally:
            self._count(-1)

    def _count(self, change: int) -> None:
        with self._lock:
            self._calls, self._last_at = self._calls + change, monotonic()


@contextmanager
def serving_privately(
    service: Service, idle: timedelta, leave: Callable[[], None]
) -> Iterator[None]:
    """Serve until the block ends. `leave` is called once there has been no call for `idle`."""
    folder, handlers = PrivateFolder(service.node.folder.path), _PrivateHandlers(service)
    folder.make()

    def bind(server: grpc.Server) -> str:
        try:
            server.add_insecure_port(address)  # gRPC replaces a socket that a crash has left.
        except RuntimeError:
            raise UnavailableError(
                f'cannot make the socket "{folder.socket}". Keep the store on a local disk.'
            ) from None
        return address

    def leave_if_idle() -> None:
        if handlers.idle_seconds() > max(idle.total_seconds(), _LEAST_IDLE):
            leave()

    with folder.address() as address, running(service, handlers, [], bind):
        watch = Chore("recalld-leaving", _LEAST_IDLE / 4, leave_if_idle)
        try:
            yield
        finally:
            watch.stop()
