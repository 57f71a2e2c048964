"""The blocking gRPC transport: a persistent stream for each concurrent caller, else unary calls."""

import threading
import time
import weakref
from contextlib import suppress
from typing import Any

import grpc

from recalld.client.attempts import STREAMS, Attempts, Route, stubs
from recalld.client.exchange import Exchange
from recalld.model.errors import MovedError, OverloadedError
from recalld.model.trips import Trip


class GrpcTransport:
    def __init__(self, route: Route) -> None:
        self._route, timeout = route, route.timeout
        channel = route.open_channel(grpc)
        self._stubs = stubs(channel)
        streams = [Exchange(channel, route.metadata) for _ in range(STREAMS)]
        self._free = streams.copy()
        closed = threading.Event()
        if timeout is not None:
            watch = (streams, timeout, closed)
            threading.Thread(target=_enforce, args=watch, name="recalld-watch", daemon=True).start()
        self._release = weakref.finalize(self, _release, channel, self._free, closed)

    def send(self, method: str, request: Any, trip: Trip | None = None) -> Any:
        attempts = Attempts(self._route, method, request, trip)
        while True:
            try:
                if attempts.take_stream() and (answer := self._ask(attempts)) is not None:
                    return attempts.open(answer)
                return self._stubs[method](attempts.body(), **attempts.options())
            except grpc.RpcError as error:
                time.sleep(attempts.pause_after(error))
            except (OverloadedError, MovedError) as error:
                time.sleep(attempts.pause_when_refused(error))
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
            answer = stream.ask(attempts.envelope(), attempts.deadline)
        finally:
            self._free.append(stream)
        if isinstance(answer, bytes):
            return answer
        attempts.stream_failed(answer)
        return None


def _enforce(streams: list[Exchange], timeout: float, closed: threading.Event) -> None:
    """gRPC has no deadline for one message of a stream, so a late stream is cancelled."""
    pause = longest = min(timeout, 1.0)  # A trip can start with little of its time left.
    while not closed.wait(pause):
        pause = longest
        for stream in streams:
            remaining = stream.deadline.remaining()
            if remaining == 0.0:
                stream.cancel()
            elif remaining is not None:
                pause = min(pause, remaining)


def _release(channel: grpc.Channel, free: list[Exchange], closed: threading.Event) -> None:
    closed.set()
    with suppress(IndexError):
        while True:
            free.pop().close()
    channel.close()  # This ends the streams that are in use.
