"""The transport to a store in this process."""

import atexit
import time
from typing import Any

from recalld.access.keys import OWNER
from recalld.model.clock import NO_DEADLINE
from recalld.model.errors import UnavailableError
from recalld.service import Service


class EmbeddedTransport:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._calls: list[None] = []  # One entry for each call under way. Cheaper than a lock.
        self._closed = False
        atexit.register(self.close)  # A merge must not outlive the interpreter.

    def send(self, method: str, request: Any) -> Any:
        self._calls.append(None)
        try:
            if self._closed:
                raise UnavailableError("the store is closed.")
            return self._service.call(OWNER, method, request, NO_DEADLINE)
        except SystemError as error:
            # Ctrl-C while Numba wraps a kernel's results comes out as this, which `except
            # Exception` would swallow.
            cause: BaseException | None = error
            while isinstance(cause, SystemError):
                cause = cause.__cause__
            raise cause if isinstance(cause, KeyboardInterrupt) else error from None
        finally:
            self._calls.pop()

    def close(self) -> None:
        self._closed = True
        atexit.unregister(self.close)
        self._service.node.stop_merging()
        while self._calls:
            time.sleep(0.001)
        self._service.node.close()
