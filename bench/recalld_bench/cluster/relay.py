"""A TCP relay on loopback, standing for a network that can fail."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from recalld_bench.contenders.servers import LOOPBACK


class Relay:
    def __init__(self, target_port: int) -> None:
        self._target = LOOPBACK, target_port
        self._listener = socket.create_server((LOOPBACK, 0))
        self.port: int = self._listener.getsockname()[1]
        self._flowing, self._is_dropping = threading.Event(), False
        self._ends: set[socket.socket] = set()
        self._flowing.set()
        _in_background(self._accept)

    def stall(self) -> None:
        """Nothing passes and nobody is told. What was sent meanwhile arrives after `mend`."""
        self._flowing.clear()

    def drop(self) -> None:
        """End every connection, and each new one."""
        self._is_dropping = True
        _hang_up(*self._ends.copy())

    def mend(self) -> None:
        self._is_dropping = False
        self._flowing.set()

    def close(self) -> None:
        _hang_up(self._listener)
        self._listener.close()
        self.drop()
        self._flowing.set()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                _in_background(self._carry, self._listener.accept()[0])

    def _carry(self, near: socket.socket) -> None:
        with near, suppress(OSError), socket.create_connection(self._target) as far:
            self._ends.update((near, far))  # First, so that a drop sees them or is seen.
            if not self._is_dropping:
                answers = _in_background(self._pump, far, near)
                self._pump(near, far)
                answers.join()
            self._ends.difference_update((near, far))

    def _pump(self, source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while chunk := source.recv(1 << 16):
                self._flowing.wait()
                sink.sendall(chunk)
        self._flowing.wait()
        _hang_up(source, sink)


def _hang_up(*ends: socket.socket) -> None:
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)


def _in_background(work: Callable[..., None], *ends: socket.socket) -> threading.Thread:
    (thread := threading.Thread(target=work, args=ends, daemon=True)).start()
    return thread
