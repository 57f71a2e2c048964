"""The server's end of an Exchange stream, one level below grpcio's public API.

That API sends an answer and asks for the next call as two operations, and each passes through the
thread that polls for the whole server. Here they are one operation, and a stream's own thread polls
for it. pyproject.toml holds grpcio to the release whose internals this was tested with.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import grpc
import grpc._server as _server
from grpc._cython import cygrpc

from recalld.model import wire

_PATH = wire.METHODS["Exchange"].path


class Exchange:
    """For one thread, but for `cancel`. That thread must `end` it."""

    def __init__(self, arrival: Any, events: Any) -> None:
        self._call, self._events = arrival.call, events
        self.metadata, self.peer = arrival.invocation_metadata, self._call.peer().decode()
        self._headers: tuple[Any, ...] = (cygrpc.SendInitialMetadataOperation((), 0),)

    def receive(self, after_sending: bytes | None = None) -> bytes | None:
        """The client's next message, or None once it has finished or gone."""
        receiving = cygrpc.ReceiveMessageOperation(0)
        if after_sending is None:
            is_done = self._run(receiving)
        else:
            is_done = self._run(cygrpc.SendMessageOperation(after_sending, 0), receiving)
        return receiving.message() if is_done else None

    def send(self, message: bytes) -> None:
        self._run(cygrpc.SendMessageOperation(message, 0))

    def cancel(self) -> None:
        if (call := self._call) is not None:
            call.cancel()

    def end(self, code: grpc.StatusCode, message: str) -> None:
        self._run(cygrpc.SendStatusFromServerOperation((), code.value[0], message.encode(), 0))
        self._call = None  # The server cannot finish stopping while it lives.

    def _run(self, *operations: Any) -> bool:
        headers, self._headers = self._headers, ()
        if self._call.start_server_batch(headers + operations, None) != cygrpc.CallError.ok:
            return False
        return bool(self._events.poll().success)


def start_with_streams(server: Any, on_arrival: Callable[[Exchange], object]) -> None:
    """Start a `grpc.Server`. Its polling thread calls `on_arrival`, which must not wait."""
    state = server._state

    def await_one() -> None:
        events = cygrpc.CompletionQueue()
        tag = partial(arrived, events)
        state.server.request_registered_call(events, state.completion_queue, _PATH, tag)

    def arrived(events: Any, arrival: Any) -> tuple[None, tuple[()]]:
        with state.lock:
            if state.stage is _server._ServerStage.STARTED:
                await_one()
        if arrival.success:
            on_arrival(Exchange(arrival, events))
        return None, ()  # The server has no call of its own to finish, and no callbacks to run.

    state.server.register_method(_PATH)
    server.start()
    await_one()
