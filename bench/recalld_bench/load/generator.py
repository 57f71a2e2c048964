"""Sends requests when they are due, whether or not earlier ones have been answered.

It has a process to itself, gets every request already serialized, and leaves all arithmetic to its
parent. While it runs it only waits, sends, and notes the time.
"""

import asyncio
import gc
import math
import pickle
import selectors
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import grpc

from recalld import UnavailableError
from recalld.model import wire
from recalld.v1.recalld_pb2 import Answer, Call

OK: int = grpc.StatusCode.OK.value[0]
TIMED_OUT: int = grpc.StatusCode.DEADLINE_EXCEEDED.value[0]

CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
    ("grpc.max_reconnect_backoff_ms", 500),
]
_GREETING = Call(method="RecallBatch").SerializeToString()  # Of no queries.
_OPENING_SECONDS = 30
_WATCH_SECONDS = 0.1
# Linux may end a wait late by a thousandth of its length. This also bounds the time to stop.
_LONGEST_SLEEP_SECONDS = 0.1
# A call is given up only after the server's own deadline for it, so that no write lands later.
_GRACE_SECONDS = 0.25


@dataclass(frozen=True)
class Orders:
    address: str
    due: list[float]  # Seconds, rising. Those of the warm-up are negative.
    keep: frozenset[int]  # The requests whose responses are wanted.
    streams: int
    timeout: float


@dataclass
class Log:
    """For each request, on the clock of `Orders.due`."""

    sent: list[float]  # NaN if its time ran out before a stream was free.
    done: list[float]
    lag: list[float]  # How long it stayed unsent though it was due and a stream was free.
    codes: list[int]
    responses: dict[int, bytes]
    messages: dict[int, str]  # The first for each status code.
    processor_share: float = 0.0  # Of one core.


def generate(orders: Orders, calls: Iterable[bytes]) -> Log:
    command = [sys.executable, "-P", "-c", f"import {__name__} as it; it.serve_parent()"]
    # A session of its own spares it Ctrl-C. It stops when its input closes, which leaving this
    # block does, and which the death of this process does too.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
    ) as process:
        assert process.stdin and process.stdout
        try:
            pickle.dump(orders, process.stdin)
            for call in calls:
                pickle.dump(call, process.stdin)
            process.stdin.flush()
            outcome: Log | UnavailableError = pickle.load(process.stdout)
        except EOFError, BrokenPipeError:
            raise UnavailableError(f"the generator exited with status {process.wait()}.") from None
    if isinstance(outcome, UnavailableError):
        raise outcome
    return outcome


def serve_parent() -> None:
    try:
        orders: Orders = pickle.load(sys.stdin.buffer)
        calls = [pickle.load(sys.stdin.buffer) for _ in orders.due]
    except EOFError, pickle.UnpicklingError:
        return  # The parent was stopped.
    gc.freeze()
    # epoll rounds each wait up to a millisecond, which would count as the server's latency.
    loop = asyncio.SelectorEventLoop(selectors.SelectSelector())
    run = _Run(orders, calls)
    threading.Thread(target=run.stop_when_input_closes, daemon=True).start()
    outcome: Log | UnavailableError
    try:
        outcome = loop.run_until_complete(run.play())
    except UnavailableError as error:
        outcome = error
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as output:
        pickle.dump(outcome, output)


class _Stream:
    """One call at a time, as the SDK uses it. It is opened again after a failure."""

    def __init__(self, exchange: Any) -> None:
        self._exchange = exchange
        self._call: Any = None
        self.busy_since = math.inf

    async def ask(self, call: bytes) -> Answer:
        self._call = stream = self._call or self._exchange()
        self.busy_since = time.monotonic()
        try:
            await stream.write(call)
            if (raw := await stream.read()) is not grpc.aio.EOF:
                return Answer.FromString(raw)
        except grpc.RpcError, asyncio.InvalidStateError, asyncio.CancelledError:
            pass  # The stream's status has the cause.
        finally:
            self.busy_since = math.inf
        self._call = None
        if stream.cancelled():
            return Answer(code=TIMED_OUT, message="no answer came.")
        code = (await stream.code()).value[0] or grpc.StatusCode.UNAVAILABLE.value[0]
        return Answer(code=code, message=await stream.details() or "the server ended the stream.")

    def cancel(self) -> None:
        if self._call:
            self._call.cancel()


class _Run:
    def __init__(self, orders: Orders, calls: list[bytes]) -> None:
        self._orders = orders
        self._pending = enumerate(zip(orders.due, calls, strict=True))
        blank = [math.nan] * len(calls)
        self._log = Log(blank, blank.copy(), [0.0] * len(calls), [TIMED_OUT] * len(calls), {}, {})
        self._patience: float = _OPENING_SECONDS
        self._stopped = False

    def stop_when_input_closes(self) -> None:
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as parent:
            parent.read()
        self._stopped = True

    async def play(self) -> Log:
        orders = self._orders
        async with grpc.aio.insecure_channel(orders.address, CHANNEL_OPTIONS) as channel:
            exchange: Any = channel.stream_stream(wire.METHODS["Exchange"].path)
            streams = [_Stream(exchange) for _ in range(orders.streams)]
            watch = asyncio.create_task(self._cancel_overdue(streams))
            try:
                await _open(streams)
                self._patience = orders.timeout + _GRACE_SECONDS
                start, spent = time.monotonic(), time.process_time()
                zero = start - min(orders.due[0], 0)
                await asyncio.gather(*(self._work(stream, zero) for stream in streams))
                spent = time.process_time() - spent
                self._log.processor_share = spent / (time.monotonic() - start)
            finally:
                watch.cancel()
        return self._log

    async def _work(self, stream: _Stream, zero: float) -> None:
        """Take the next request that no other stream has taken, until there is none."""
        log, keep, timeout = self._log, self._orders.keep, self._orders.timeout
        clock = time.monotonic
        for request, (due, call) in self._pending:
            now = free = clock() - zero
            while now < due and not self._stopped:
                await asyncio.sleep(min(due - now, _LONGEST_SLEEP_SECONDS))
                now = clock() - zero
            if self._stopped:
                return
            if now - due < timeout:
                answer = await stream.ask(call)
                log.done[request], log.sent[request] = clock() - zero, now
                log.lag[request], log.codes[request] = now - max(due, free), answer.code
                if answer.code:
                    log.messages.setdefault(answer.code, answer.message)
                elif request in keep:
                    log.responses[request] = answer.response

    async def _cancel_overdue(self, streams: list[_Stream]) -> None:
        """One watch for all costs less than a timer for each call."""
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            for stream in streams:
                if time.monotonic() - stream.busy_since > self._patience:
                    stream.cancel()


async def _open(streams: list[_Stream]) -> None:
    for number, stream in enumerate(streams, 1):
        if (answer := await stream.ask(_GREETING)).code:
            raise UnavailableError(
                f"stream {number} of {len(streams)} did not open: {answer.message}"
            )
