"""The background thread that keeps every team's index in shape."""

import logging
import os
import sys
import threading

import faiss

from recalld.node.team import Team

_NICENESS = 10
_PAUSE_AFTER_FAILURE = 5.0

log = logging.getLogger(__name__)


class Merger:
    def __init__(self) -> None:
        self._due: dict[Team, None] = {}  # In turn, so that one large team starves no other.
        self._changed = threading.Condition()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="recalld-merger", daemon=True)
        self._thread.start()

    def attend_to(self, team: Team) -> None:
        with self._changed:
            self._due[team] = None
            self._changed.notify()

    def stop(self) -> None:
        self._stopping.set()
        with self._changed:
            self._changed.notify()
        self._thread.join()

    def _run(self) -> None:
        # Both settings hold for this thread alone, and leave the processors to recalls.
        faiss.omp_set_num_threads(max(faiss.omp_get_max_threads() // 2, 1))
        if sys.platform == "linux":
            os.nice(_NICENESS)
        while team := self._next():
            try:
                more = team.merge()
            except Exception:
                log.exception('a merge of team "%s" failed, and will be tried again', team.name)
                more = not self._stopping.wait(_PAUSE_AFTER_FAILURE)
            if more:
                self.attend_to(team)

    def _next(self) -> Team | None:
        with self._changed:
            self._changed.wait_for(lambda: self._due or self._stopping.is_set())
            if self._stopping.is_set():
                return None
            team = next(iter(self._due))
            del self._due[team]
            return team
