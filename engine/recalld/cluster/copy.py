"""This node's open copy of one team: a replica, until it is given the team to own."""

import shutil
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from recalld.cluster import notes
from recalld.cluster.entries import decode
from recalld.cluster.lease import Lease, steady
from recalld.cluster.log import SharedLog
from recalld.cluster.rows import Claim, TeamRows
from recalld.cluster.snapshots import Snapshots
from recalld.model.change import Change
from recalld.model.errors import RecalldError
from recalld.node.standby import folder_of
from recalld.node.team import Home, Team
from recalld.storage.ledger import Ledger, stored_team
from recalld.v1.recalld_pb2 import FollowResponse
from recalld.v1.storage_pb2 import Snapshot, TeamState

STALENESS = 1.0  # Seconds. A replica shows every write that was acknowledged longer ago.

Changes = Sequence[tuple[Change, str]]


class OutdatedError(Exception):
    """The open copy cannot follow the log from where it is. It must be opened again."""


class Copy:
    """Only one thread at a time may follow, lead or close."""

    def __init__(
        self, rows: TeamRows, lease: Lease, home: Home, snapshots: Snapshots, since: int, at: int
    ) -> None:
        """The database holds the team up to the position `at`."""
        self.rows, self._home, self._snapshots, self._since = rows, home, snapshots, since
        self.log = SharedLog(rows, lease, at, lambda: self.take_snapshot(is_purge=True))
        self.fresh_until = 0.0
        self.snapshot_bytes = 0
        self._snapshot_lock = threading.Lock()
        self._uploaded: object = None  # The contents of the last snapshot taken here.
        self._follow(self._store)
        self.team = Team(rows.team, home, self.log)
        self._notes: notes.Notes | None = notes.Notes(self.team, self._ledger(self.team.state))

    @property
    def is_replica(self) -> bool:
        return self._notes is not None

    @property
    def is_taking_snapshot(self) -> bool:
        return self._snapshot_lock.locked()

    def follow(self) -> None:
        self._follow(self._replay)

    def lead(self, token: str, claim: Claim) -> None:
        """It must have followed the log since the claim."""
        if self._notes:
            self._notes.end()
        self._notes = None
        self.snapshot_bytes = _size(claim.snapshot)
        self.log.open(token, claim.epoch, claim.log_bytes)

    def take_notes(self) -> FollowResponse:
        return self._notes.take(self.log.position) if self._notes else FollowResponse()

    def keep_notes(self, taken: FollowResponse) -> None:
        if taken.uses or taken.showings:
            with self.team.held_still() as view:  # No erasure or drop may come between.
                is_later = taken.position >= self.log.erasure_at and not view.state.unpurged
                notes.keep(self.team, taken, with_queries=is_later)

    def take_snapshot(
        self, *, is_purge: bool = False, before_trimming: Callable[[], None] = lambda: None
    ) -> None:
        with self._snapshot_lock:
            contents = self.log.position, {s.path for s in self.team.index.view.segments}
            if contents == self._uploaded and not is_purge:
                return
            size, (generation, _) = self.log.bytes, self.rows.next_generation()
            try:
                if (snapshot := self._snapshots.write(self.team, generation)).files:
                    before_trimming()
                    self.rows.set_snapshot(snapshot, is_purge=is_purge)
                    self.log.bytes = max(self.log.bytes - size, 0)
            except BaseException:  # A later owner may have erased and swept before these arrived.
                with suppress(RecalldError):
                    if self.rows.abandon(generation):
                        self._snapshots.discard(self.rows.team, generation)
                raise
            self.snapshot_bytes, self._uploaded = _size(snapshot), contents
            self._sweep()

    def sweep(self) -> None:
        """Unless a snapshot is being taken, which ends with that."""
        if self._snapshot_lock.acquire(blocking=False):
            try:
                self._sweep()
            finally:
                self._snapshot_lock.release()

    def close(self) -> None:
        if self.log.leads:
            with suppress(RecalldError):
                self.team.usage.leave_ram()
        self.log.close()
        with suppress(RecalldError), self.team.held_still():
            pass  # What is pending reaches the log if it can, and the copy is then of use again.
        self.team.leave()
        with self._snapshot_lock:
            pass  # Until an upload has ended, an erasure must count this node as holding a copy.

    def _sweep(self) -> None:
        generation, snapshot = self.rows.next_generation()
        self._snapshots.sweep(self.rows.team, generation, snapshot.generation)
        self.rows.mark_swept(generation)

    def _follow(self, apply: Callable[[Changes], None]) -> None:
        while True:
            asked_at, tail = steady(), self.rows.tail(self.log.position)
            first = tail.entries[0][0] if tail.entries else tail.head + 1
            if tail.erased > self._since or first != self.log.position + 1:
                raise OutdatedError
            if tail.entries:
                apply([decode(entry) for _, entry in tail.entries])
                self.log.position = tail.entries[-1][0]
            if self.log.position == tail.head:
                self.fresh_until = asked_at + STALENESS
                return

    def _store(self, changes: Changes) -> None:
        """With no index open, which then catches up by itself."""
        side = (stored_team(self._home.database, self.rows.team) or TeamState()).side
        for change, request_id in changes:
            if change.state.side != side:  # Either side's segments may be of another model.
                for other in (False, True):
                    folder = folder_of(self._home.segments, change.state, other=other)
                    shutil.rmtree(folder, ignore_errors=True)
                side = change.state.side
            self._ledger(change.state).write(change, request_id)

    def _replay(self, changes: Changes) -> None:
        state = self.team.state
        if any((c.state.uid, c.state.side) != (state.uid, state.side) for c, _ in changes):
            raise OutdatedError
        self.team.replay(changes)
        if self._notes and any(change.state.unpurged for change, _ in changes):
            self._notes.forget_queries()

    def _ledger(self, state: TeamState) -> Ledger:
        return Ledger(self._home.database, state)


def _size(snapshot: Snapshot) -> int:
    return sum(file.size for file in snapshot.files)
