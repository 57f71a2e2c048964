"""Waiting to be told to stop."""

import signal
from contextlib import suppress
from queue import Empty, SimpleQueue

_LOOK_EVERY = 0.5  # Seconds.


class Stop:
    """From its making on, SIGINT and SIGTERM ask for it."""

    def __init__(self) -> None:
        self._asked: SimpleQueue[None] = SimpleQueue()  # Unlike an Event, safe in a signal handler.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self.ask())

    def ask(self) -> None:
        self._asked.put(None)

    def wait(self) -> None:
        # Handlers run in the main thread, which a signal that lands on another does not wake.
        while True:
            with suppress(Empty):
                return self._asked.get(timeout=_LOOK_EVERY)
