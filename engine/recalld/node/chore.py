"""A small job that a thread does again and again."""

import logging
import threading
from collections.abc import Callable

log = logging.getLogger(__name__)


class Chore:
    def __init__(self, name: str, seconds: float, job: Callable[[], None]) -> None:
        self._stopping = threading.Event()
        self._thread = threading.Thread(
            target=self._run, args=(seconds, job), name=name, daemon=True
        )
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self, seconds: float, job: Callable[[], None]) -> None:
        while not self._stopping.wait(seconds):
            try:
                job()
            except Exception:
                log.exception("%s failed, and will run again", self._thread.name)
