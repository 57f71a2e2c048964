"""The background thread that keeps every team's index in shape."""

import logging
import threading
from queue import SimpleQueue

from recalld.node.team import Team

_PAUSE_AFTER_FAILURE = 5.0

log = logging.getLogger(__name__)


class Merger:
    def __init__(self) -> None:
        # In turn, so that one large team starves no other. Unlike a Condition, this queue cannot
        # be left locked by a KeyboardInterrupt.
        self._queue: SimpleQueue[Team | None] = SimpleQueue()
        self._due: set[Team] = set()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="recalld-merger", daemon=True)
        self._thread.start()

    def attend_to(self, team: Team) -> None:
        if team not in self._due:
            self._due.add(team)
            self._queue.put(team)

    def stop(self) -> None:
        self._stopping.set()
        self._queue.put(None)
        self._thread.join()

    def _run(self) -> None:
        while (team := self._queue.get()) and not self._stopping.is_set():
            self._due.discard(team)
            try:
                more = team.merge()
            except Exception:
                log.exception('a merge of team "%s" failed, and will be tried again', team.name)
                more = not self._stopping.wait(_PAUSE_AFTER_FAILURE)
            if more:
                self.attend_to(team)
