"""The blocking gRPC transport: a persistent stream for each concurrent caller, else unary calls."""

import threading
import time
import weakref
from queue import SimpleQueue
from typing import Any

import grpc

from recalld.client.attempts import CHANNEL_OPTIONS, STREAMS, Attempts, Route, stubs
from recalld.model.clock import Deadline

_IDLE = Deadline()


class _Stream:
    """Carries one call at a time. It is opened on first use, and again after a failure."""

    def __init__(self, exchange: Any) -> None:
        self._exchange = exchange
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._answers: Any = None
        self.deadline = _IDLE

    def ask(self, envelope: bytes, deadline: Deadline) -> bytes:
        if self._answers is None:
            self._outbox = SimpleQueue()
            self._answers = self._exchange(iter(self._outbox.get, None))
        self.deadline = deadline
        try:
            self._outbox.put(envelope)
            return next(self._answers)  # type: ignore[no-any-return]
        except BaseException:
            self.cancel()  # An answer that came later would be taken for the next call's.
            self._answers = None
            raise
        finally:
            self.deadline = _IDLE

    def cancel(self) -> None:
        if (answers := self._answers) is not None:
            answers.cancel()
        self._outbox.put(None)


class GrpcTransport:
    def __init__(self, address: str, timeout: float | None) -> None:
        self._route = Route(address, timeout)
        channel = grpc.insecure_channel(address, CHANNEL_OPTIONS)
        self._stubs = stubs(channel)
        streams = [_Stream(self._stubs["Exchange"]) for _ in range(STREAMS)]
        self._free = streams.copy()
        closed = threading.Event()
        if timeout is not None:
            watch = (streams, timeout, closed)
            threading.Thread(target=_enforce, args=watch, name="recalld-watch", daemon=True).start()
        self._release = weakref.finalize(self, _release, channel, streams, closed)

    def send(self, method: str, request: Any) -> Any:
        attempts = Attempts(self._route, method, request)
        while True:
            try:
                if attempts.take_stream() and (answer := self._ask(attempts)) is not None:
                    return attempts.open(answer)
                return self._stubs[method](attempts.body(), timeout=attempts.deadline.remaining())
            except grpc.RpcError as error:
                time.sleep(attempts.pause_after(error))
            except ValueError:  # gRPC's word for a closed channel.
                self._route.check_open()
                raise

    def close(self) -> None:
        self._route.closed = True
        self._release()

    def _ask(self, attempts: Attempts) -> bytes | None:
        try:
            stream = self._free.pop()
        except IndexError:
            return None
        try:
            return stream.ask(attempts.envelope(), attempts.deadline)
        except (grpc.RpcError, StopIteration) as error:
            attempts.stream_failed(error.code() if isinstance(error, grpc.RpcError) else None)
            return None
        finally:
            self._free.append(stream)


def _enforce(streams: list[_Stream], timeout: float, closed: threading.Event) -> None:
    """gRPC has no deadline for one message of a stream, so a late stream is cancelled."""
    pause = timeout
    while not closed.wait(pause):
        pause = timeout  # No call that starts after this can be late sooner.
        for stream in streams:
            remaining = stream.deadline.remaining()
            if remaining == 0.0:
                stream.cancel()
            elif remaining is not None:
                pause = min(pause, remaining)


def _release(channel: grpc.Channel, streams: list[_Stream], closed: threading.Event) -> None:
    closed.set()
    for stream in streams:
        stream.cancel()
    channel.close()
