"""A background thread that gives each team that needs it one step of work in turn."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

from recalld.node.team import Team

_PAUSE_AFTER_FAILURE = 5.0

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, job: str, step: Callable[[Team], bool]) -> None:
        """`step` returns whether there is more to do."""
        self._job, self._step = job, step
        self.errors: dict[Team, str] = {}  # Of those whose last step failed.
        self.done = self.failed = 0  # Steps.
        # In turn, so that one large team starves no other. Unlike a Condition, this queue cannot
        # be left locked by a KeyboardInterrupt.
        self._queue: SimpleQueue[Team | None] = SimpleQueue()
        self._due: set[Team] = set()  # Queued or resting.
        self._resting: deque[tuple[float, Team]] = deque()  # Until then, after a failure.
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"recalld-{job}", daemon=True)
        self._thread.start()

    def attend_to(self, team: Team) -> None:
        if team not in self._due:
            self._due.add(team)
            self._queue.put(team)

    def count_due(self) -> int:
        return len(self._due)

    def stop(self) -> None:
        self._stopping.set()
        self._queue.put(None)
        self._thread.join()

    def _run(self) -> None:
        while (team := self._next()) and not self._stopping.is_set():
            if any(team is resting for _, resting in self._resting):  # Queued as its step failed.
                continue
            self._due.discard(team)
            try:
                if self._step(team):
                    self.done += 1
                    self.attend_to(team)
                self.errors.pop(team, None)
            except Exception as error:
                if team.has_left:
                    continue
                log.exception('%s team "%s" failed, and will be tried again', self._job, team.name)
                self.failed += 1
                self.errors[team] = str(error)
                self._due.add(team)
                self._resting.append((time.monotonic() + _PAUSE_AFTER_FAILURE, team))

    def _next(self) -> Team | None:
        """A team that rests holds up no other."""
        while self._resting:
            if (pause := self._resting[0][0] - time.monotonic()) <= 0:
                self._queue.put(self._resting.popleft()[1])
                continue
            with suppress(Empty):
                return self._queue.get(timeout=pause)
        return self._queue.get()
