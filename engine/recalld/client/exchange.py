"""The blocking client's end of an Exchange stream, one level below grpcio's public API.

That API passes each message through two threads of its own. Here the caller's thread sends and
waits, for less than half the processor time. pyproject.toml holds grpcio to the release whose
internals this was tested with.
"""

import os
from functools import cache
from typing import Any

from grpc import StatusCode
from grpc._cython import cygrpc

from recalld.client.credentials import Metadata
from recalld.model import wire
from recalld.model.clock import Deadline

_PATH = wire.METHODS["Exchange"].path.encode()
_ANSWER, _STATUS = "answer", "status"
_POLLING = {
    "GRPC_EXPERIMENTS": "-event_engine_client",
    # Between calls, only this notices a server that stops. The default would hold one up for 5 s.
    "GRPC_CLIENT_CHANNEL_BACKUP_POLL_INTERVAL_MS": "100",
}
_IDLE = Deadline()


@cache
def read_in_the_waiting_thread() -> None:
    """Have gRPC read an answer in the thread that waits for it, and not hand it over from its own.

    That saves a fifth of a recall's time. gRPC takes this once for the whole process, as it
    starts, so a program that has started it already, or sets either variable, keeps its choice.
    """
    if os.environ.keys().isdisjoint(_POLLING):
        os.environ.update(_POLLING)
        try:
            cygrpc.CompletionQueue()  # Anything that starts gRPC.
        finally:
            for name in _POLLING:  # They are not for child processes.
                os.environ.pop(name, None)


class Exchange:
    """Carries one call at a time. It is opened on first use, and again after it has ended."""

    def __init__(self, channel: Any, metadata: Metadata) -> None:
        self._metadata = metadata
        self._channel = channel._channel
        self._call: Any = None
        self._status: Any = None  # The operation that receives it.
        self._due: set[str] = set()
        self.deadline = _IDLE

    def ask(self, envelope: bytes, deadline: Deadline) -> bytes | int:
        """The answer or, if the stream ends first, its status code."""
        self.deadline = deadline
        try:
            receiving = self._start(envelope)
            while _ANSWER in self._due:
                self._due.remove(self._call.next_event().tag)
            answer: bytes | None = receiving.message()
            if answer is not None and _STATUS in self._due:
                return answer
            code = self._await_end()
            return code if answer is None else answer
        except BaseException:
            self.cancel()  # An answer that came later would be taken for the next call's.
            self._call = None
            raise
        finally:
            self.deadline = _IDLE

    def cancel(self) -> None:
        """From any thread."""
        if (call := self._call) is not None:
            call.cancel(StatusCode.CANCELLED.value[0], "")

    def close(self) -> None:
        """Only while nobody is asking."""
        if self._call is not None:
            self.cancel()
            self._await_end()

    def _start(self, envelope: bytes) -> Any:
        receiving = cygrpc.ReceiveMessageOperation(0)
        both = cygrpc.SendMessageOperation(envelope, 0), receiving
        if self._call is None:
            self._status = cygrpc.ReceiveStatusOnClientOperation(0)
            headers = (
                cygrpc.SendInitialMetadataOperation(self._metadata, 0),
                cygrpc.ReceiveInitialMetadataOperation(0),
            )
            batches = ((*headers, *both), _ANSWER), ((self._status,), _STATUS)
            self._call = self._channel.segregated_call(0, _PATH, None, None, None, None, batches)
            self._due = {_ANSWER, _STATUS}
        elif self._call.operate(both, _ANSWER):
            self._due.add(_ANSWER)
        return receiving

    def _await_end(self) -> int:
        while self._due:  # gRPC frees a call only once all its events are taken.
            self._due.remove(self._call.next_event().tag)
        self._call = None
        return int(self._status.code())
