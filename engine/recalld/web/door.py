"""What every HTTP request passes: the checks before it is read, and a thread to answer it."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from grpc import StatusCode
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from recalld.access.keys import Caller
from recalld.model.errors import InvalidArgumentError, OverloadedError
from recalld.server.failures import told_of
from recalld.service import Service
from recalld.service.admission import CROWD
from recalld.web.origins import check_host, check_origin

THREADS = CROWD + 128  # Beyond a crowd, for the teams that have few calls in flight.
_LARGE, _LARGE_AT_ONCE = 1 << 20, 16  # Bodies are held in RAM.
_CODES = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.FAILED_PRECONDITION: 409,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.UNAVAILABLE: 503,
    StatusCode.ABORTED: 503,
    StatusCode.DEADLINE_EXCEEDED: 504,
}

Endpoint = Callable[[Request], Awaitable[Response]]
# From the HTTP status, the name of the gRPC status, and the message.
Refusal = Callable[[int, str, str], Response]


class Door:
    def __init__(self, service: Service, own_name: str, threads: Executor) -> None:
        self.service, self._own_name, self._threads = service, own_name, threads
        self._taken: Counter[str] = Counter()  # Only the event loop's thread uses it.

    def guarded(self, endpoint: Endpoint, refusal: Refusal) -> Endpoint:
        async def handle(request: Request) -> Response:
            request.state.connection.wait_anew()
            try:
                if self.service.node.keys.is_open:
                    check_host(request, self._own_name)
                check_origin(request)
                return await endpoint(request)
            except ClientDisconnect:
                return Response(status_code=400)
            except Exception as error:
                return refusal(*refused(error))

        return handle

    async def answer(
        self, request: Request, limit: int, work: Callable[[bytes], Response]
    ) -> Response:
        """Read a body of up to `limit` bytes, and hand it to `work` in a thread."""
        headers = request.headers
        is_chunked = "transfer-encoding" in headers
        size = limit if is_chunked else int(headers.get("content-length", 0))
        _check_size(size, limit)
        with self._taking("large requests", _LARGE_AT_ONCE, size > _LARGE):
            body = bytearray()
            async for chunk in request.stream():
                body += chunk
                _check_size(len(body), limit)
            with self._taking("requests", THREADS), request.state.connection.being_served():
                loop = asyncio.get_running_loop()
                return await loop.run_in_executor(self._threads, work, bytes(body))

    @contextmanager
    def _taking(self, kind: str, room: int, count: int = 1) -> Iterator[None]:
        if self._taken[kind] + count > room:
            raise OverloadedError(f"the server is busy with {room} {kind}. Send fewer.")
        self._taken[kind] += count
        try:
            yield
        finally:
            self._taken[kind] -= count


def caller_of(request: Request) -> Caller:
    peer = f"{request.client.host}:{request.client.port}" if request.client else ""
    return Caller.showing(request.headers.get("authorization", ""), peer)


def refused(error: Exception) -> tuple[int, str, str]:
    status, message = told_of(error)
    # It may quote half of a character, which JSON can spell and UTF-8 cannot.
    return _CODES.get(status, 500), status.name, message.encode(errors="replace").decode()


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise InvalidArgumentError(f"the request is larger than the limit of {limit:,} bytes.")
