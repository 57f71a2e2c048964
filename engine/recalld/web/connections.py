"""Connections, which may keep the server waiting only so long, and only so many at once."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

from recalld.server.idlers import Idlers


class Connection(H11Protocol):
    """Uvicorn alone would wait for ever for a request, or for its answer to be read.

    A request finds its connection in its `state`. Only the event loop's thread uses one.
    """

    def __init__(self, idlers: Idlers, *, app_state: dict[str, Any], **others: Any) -> None:
        super().__init__(app_state={**app_state, "connection": self}, **others)
        self._idlers, self._is_open = idlers, True

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.wait_anew()

    def connection_lost(self, exc: Exception | None) -> None:
        self._is_open = False
        self._idlers.since.pop(self, None)
        super().connection_lost(exc)

    def cancel(self) -> None:
        self.transport.abort()

    def wait_anew(self) -> None:
        self._idlers.since.pop(self, None)
        if self._is_open:
            self._idlers.add(self)

    @contextmanager
    def being_served(self) -> Iterator[None]:
        """At any other time, the server is waiting for the client."""
        self._idlers.since.pop(self, None)
        try:
            yield
        finally:
            self.wait_anew()
