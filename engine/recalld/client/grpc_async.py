"""The async gRPC transport: a persistent stream for each concurrent caller, else unary calls."""

import asyncio
from typing import Any

import grpc

from recalld.client.attempts import STREAMS, Attempts, Route, stubs
from recalld.model.errors import MovedError, OverloadedError
from recalld.model.trips import Trip


class _Connection:
    """A channel and its streams, which belong to the event loop that made them."""

    def __init__(self, route: Route) -> None:
        self.channel, self._metadata = route.open_channel(grpc.aio), route.metadata
        self.stubs = stubs(self.channel)
        self._free: list[Any] = [None] * STREAMS  # None: not open.

    async def ask(self, attempts: Attempts) -> bytes | None:
        if not self._free:
            return None
        envelope = attempts.envelope()
        stream = self._free.pop() or self.stubs["Exchange"](metadata=self._metadata)
        answer = None
        try:
            async with asyncio.timeout(attempts.deadline.remaining()):
                await stream.write(envelope)
                answer = None if (raw := await stream.read()) is grpc.aio.EOF else raw
        except grpc.RpcError, asyncio.InvalidStateError, TimeoutError:
            attempts.stream_failed((await stream.code()).value[0] if stream.done() else None)
        finally:
            if answer is None:
                stream.cancel()  # An answer that came later would be taken for the next call's.
            self._free.append(None if answer is None else stream)
        return answer


class AsyncGrpcTransport:
    def __init__(self, route: Route) -> None:
        self._route = route
        self._connections: dict[asyncio.AbstractEventLoop, _Connection] = {}

    async def send(self, method: str, request: Any, trip: Trip | None = None) -> Any:
        attempts, connection = Attempts(self._route, method, request, trip), self._connection()
        while True:
            try:
                if (
                    attempts.take_stream()
                    and (answer := await connection.ask(attempts)) is not None
                ):
                    return attempts.open(answer)
                stub = connection.stubs[method]
                return await stub(attempts.body(), **attempts.options())
            except grpc.aio.UsageError, asyncio.CancelledError:
                self._route.check_open()
                raise
            except grpc.aio.AioRpcError as error:
                await asyncio.sleep(attempts.pause_after(error))
            except (OverloadedError, MovedError) as error:
                await asyncio.sleep(attempts.pause_when_refused(error))

    async def close(self) -> None:
        self._route.closed = True
        connections, self._connections = self._connections, {}
        for loop, connection in connections.items():
            if loop is asyncio.get_running_loop():
                await connection.channel.close()
            elif not loop.is_closed():
                asyncio.run_coroutine_threadsafe(connection.channel.close(), loop)

    def _connection(self) -> _Connection:
        loop = asyncio.get_running_loop()
        if loop not in self._connections:
            for ended in [other for other in self._connections.copy() if other.is_closed()]:
                self._connections.pop(ended, None)
            self._connections[loop] = _Connection(self._route)
        return self._connections[loop]
