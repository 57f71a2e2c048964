"""One team's calls of one kind: those that have a turn, and those that wait for one.

Threads share the GIL evenly, so a team with many calls running would take most of it.
"""

import threading
import time
from collections import deque

TICK = 0.001  # Seconds between looks at a call that keeps its turn.
_LONGEST_TURN = 0.1
_BLOCKED = 0.05  # A call that uses less of a core is waiting: for a disk, an endpoint or a client.

Turn = tuple[int, float]  # A thread, and when it asked.


class Lane:
    """Every method needs the admission's lock."""

    __slots__ = (
        "_watched",
        "backed_up_at",
        "calls",
        "holders",
        "rests_until",
        "team",
        "waiting",
        "width",
    )

    def __init__(self, team: str, width: int) -> None:
        self.team, self.width = team, width
        self.calls = 0  # In flight. One that has lost its turn goes on without it.
        # For one that had to wait, its thread's processor time when it went on. Else 0.
        self.holders: dict[Turn, float] = {}
        self.backed_up_at = 0.0  # Since when some have been waiting.
        self.rests_until = 0.0  # No waiting call starts before this.
        self.waiting: deque[tuple[Turn, threading.Lock]] = deque()
        self._watched: tuple[Turn | None, float, float, float] = (None, 0.0, 0.0, 0.0)

    def pass_on(self) -> None:
        while self.waiting and len(self.holders) < self.width:
            turn, bell = self.waiting.popleft()
            self.holders[turn] = 0.0
            bell.release()

    def relieve(self, now: float) -> None:
        """Take the turn from the oldest holder if it makes no use of it, or has had it long."""
        if not self.holders or now < self.rests_until:
            return
        turn, (watched, since, seen_at, seen_used) = next(iter(self.holders)), self._watched
        if turn is not watched:
            self._watched = turn, now, now, _processor_seconds(turn[0])
        elif now - seen_at >= TICK:
            used = _processor_seconds(turn[0])
            self._watched = turn, since, now, used
            if used - seen_used < _BLOCKED * (now - seen_at) or now - since > _LONGEST_TURN:
                del self.holders[turn]
                self.pass_on()


def _processor_seconds(thread: int) -> float:
    """Where the system cannot tell, every long call counts as blocked."""
    clock_of = getattr(time, "pthread_getcpuclockid", None)
    return time.clock_gettime(clock_of(thread)) if clock_of else 0.0
