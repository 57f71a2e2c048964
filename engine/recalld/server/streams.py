"""Persistent streams, each of which carries one call after another on a thread of its own."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

import grpc

from recalld.access.keys import Caller
from recalld.model.errors import OverloadedError
from recalld.server.exchange import Exchange
from recalld.server.failures import told_of
from recalld.server.gate import Gate, caller_of
from recalld.server.idlers import Idlers
from recalld.v1.recalld_pb2 import Answer

STREAMS = 192  # Each holds a thread, idle or not.
_IDLE = 300.0  # Seconds. The SDK opens another when it needs one.
_UNAUTHENTICATED = grpc.StatusCode.UNAUTHENTICATED.value[0]
_SENT_AT_ONCE = 1 << 16


class Streams:
    def __init__(
        self, answer: Callable[[Caller, bytes], Answer], gates: Sequence[Gate], shown: set[object]
    ) -> None:
        """`shown` is kept filled with the open ones, for the status."""
        self._answer, self._gates, self._shown = answer, gates, shown
        self._slots = threading.Semaphore(STREAMS)
        self._idle = Idlers(STREAMS, _IDLE)
        self._unread = Idlers(STREAMS, _IDLE)  # Their clients have yet to take an answer.
        self._stopping = False

    def serve(self, exchange: Exchange) -> None:
        status = grpc.StatusCode.OK, ""
        try:
            caller = caller_of(exchange.metadata, exchange.peer)
            for gate in self._gates:
                gate.turn_away_stranger(caller, "Exchange")
            with self._slot_for(exchange):
                self._carry(exchange, caller)
        except Exception as error:
            status = told_of(error)
        finally:
            exchange.end(*status)

    def end_overdue(self) -> None:
        self._idle.end_overdue()
        self._unread.end_overdue()

    def end_all(self) -> None:
        """Now if they are idle, else after their answer. A graceful stop would wait for them."""
        self._stopping = True
        self._idle.end_all()

    @contextmanager
    def _slot_for(self, exchange: Exchange) -> Iterator[None]:
        if not self._slots.acquire(blocking=False):
            raise OverloadedError("no room for another stream.")
        try:
            self._shown.add(exchange)
            yield
        finally:
            self._idle.since.pop(exchange, None)
            self._shown.discard(exchange)
            self._slots.release()

    def _carry(self, exchange: Exchange, caller: Caller) -> None:
        idle_since, answer = self._idle.since, None
        idle_since[exchange] = monotonic()
        while not self._stopping and (call := exchange.receive(answer)) is not None:
            idle_since.pop(exchange, None)
            answered = self._answer(caller, call)
            answer = answered.SerializeToString()
            if answered.code == _UNAUTHENTICATED:  # A revoked key keeps no stream.
                self._send(exchange, answer)
                break
            if self._stopping or len(answer) > _SENT_AT_ONCE:  # A stop must not cut it short.
                self._send(exchange, answer)
                answer = None
            idle_since[exchange] = monotonic()

    def _send(self, exchange: Exchange, answer: bytes) -> None:
        self._unread.add(exchange)
        exchange.send(answer)
        self._unread.since.pop(exchange, None)
