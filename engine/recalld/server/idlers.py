"""Calls and connections that hold a thread or a socket while they wait for their client."""

from collections.abc import Iterator
from time import monotonic
from typing import Protocol

import grpc


class Idler(Protocol):
    def cancel(self) -> object: ...


class Idlers:
    """At most `room` wait, each for at most `patience` seconds. The longest idle goes first."""

    def __init__(self, room: int, patience: float) -> None:
        self._room, self._patience = room, patience
        self.since: dict[Idler, float] = {}

    def add(self, call: Idler) -> None:
        if len(self.since) >= self._room:
            for oldest in list(self.since)[: -self._room + 1]:
                self._end(oldest)
        self.since[call] = monotonic()

    def receive[Message](self, messages: Iterator[Message], call: Idler) -> Iterator[Message]:
        while True:
            self.add(call)
            try:
                message = next(messages)
            except StopIteration, grpc.RpcError:  # The client has finished, or gone.
                return
            finally:
                self.since.pop(call, None)
            yield message

    def end_overdue(self) -> None:
        self._end_those_before(monotonic() - self._patience)

    def end_all(self) -> None:
        self._end_those_before(float("inf"))

    def _end_those_before(self, moment: float) -> None:
        for call, since in self.since.copy().items():
            if since < moment:
                self._end(call)

    def _end(self, call: Idler) -> None:
        if self.since.pop(call, None) is not None:
            call.cancel()
