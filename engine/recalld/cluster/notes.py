"""What a replica's reads leave behind. The owner collects it, since traces, feedback and the
lifecycle are its own, and a memory that is recalled only at a replica must not look idle."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from recalld.node.team import Team
from recalld.recall.traces import Ordinals, TraceLog
from recalld.recall.usage import UsageLog, UseStore
from recalld.storage.ledger import Ledger
from recalld.v1.recalld_pb2 import FollowResponse, Showing, Use
from recalld_kernels.layout import Integers, Records

_QUEUE = 20_000


class _Uses(UsageLog):
    def __init__(self, store: UseStore) -> None:
        super().__init__(store)
        self.waiting: deque[tuple[Ordinals, int]] = deque(maxlen=_QUEUE)

    def note_hits(self, found: Records, hits: int, at: int) -> None:
        self.waiting.append((found["ordinal"][:hits], at))

    def note(self, ordinals: Sequence[int], at: int, *, counts: bool = True) -> None:
        self.waiting.append((ordinals, at))


class _Traces(TraceLog):
    def save(self) -> None:
        """They wait for the owner."""

    def take(self) -> tuple[list[bytes], list[tuple[str, Integers, Ordinals]]]:
        with self._lock:
            traces = [self._next_unsaved()[1] for _ in range(len(self._unsaved))]
            return traces, _drained(self._showings)


class Notes:
    """While a team has these, it is a replica."""

    def __init__(self, team: Team, ledger: Ledger) -> None:
        self._team, self._own = team, (team.traces, team.usage)
        team.traces = self._traces = _Traces(ledger)
        team.usage = self._uses = _Uses(team.log.uses(ledger))

    def take(self, position: int) -> FollowResponse:
        traces, showings = self._traces.take()
        return FollowResponse(
            position=position,
            traces=traces,
            uses=[Use(ordinals=list(own), at=at) for own, at in _drained(self._uses.waiting)],
            showings=[
                Showing(agent=agent, serials=serials.tolist(), ordinals=list(ordinals))
                for agent, serials, ordinals in showings
            ],
        )

    def forget_queries(self) -> None:
        self._traces.take()

    def end(self) -> None:
        """The team keeps its own from here on, and starts with these."""
        self._team.traces, self._team.usage = self._own
        keep(self._team, self.take(0), with_queries=True)


def keep(team: Team, notes: FollowResponse, *, with_queries: bool) -> None:
    for use in notes.uses:
        team.usage.note(use.ordinals, use.at)
    for each in notes.showings:
        team.traces.note_shown(each.agent, np.array(each.serials, np.int64), list(each.ordinals))
    if with_queries and notes.traces:
        team.traces.adopt(notes.traces)


def _drained[Item](queue: deque[Item]) -> list[Item]:
    return [queue.popleft() for _ in range(len(queue))]
