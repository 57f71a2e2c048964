"""The server's end of an Exchange stream, one level below grpcio's public API.

That API sends an answer and asks for the next call as two operations, and wakes two threads for
each. As one operation, a busy server gets through a fifth more calls. pyproject.toml holds grpcio
to the release whose internals this was tested with.
"""

from queue import SimpleQueue
from typing import Any

import grpc._server as _server
from grpc._cython import cygrpc

_DUE = "exchange"  # While the call lists this, the server does not finish stopping.


class Exchange:
    def __init__(self, context: Any) -> None:
        context.send_initial_metadata(())
        self._call, self._state = context._rpc_event.call, context._state
        self._events: SimpleQueue[Any] = SimpleQueue()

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

    def _run(self, *operations: Any) -> bool:
        with self._state.condition:
            if not _server._is_rpc_state_active(self._state):
                return False
            self._call.start_server_batch(operations, self._on_done)
            self._state.due.add(_DUE)
        return bool(self._events.get().success)

    def _on_done(self, event: Any) -> Any:
        with self._state.condition:
            self._events.put(event)
            return _server._possibly_finish_call(self._state, _DUE)
