"""The teams that this node has copies of: opening, handing over and deleting them."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

from recalld.cluster.backing import Backing
from recalld.cluster.copy import Copy, OutdatedError
from recalld.cluster.lease import Lease
from recalld.cluster.objects import MissingObjectError
from recalld.cluster.rows import TeamRows
from recalld.cluster.snapshots import Snapshots
from recalld.model.errors import MovedError
from recalld.model.memos import clear_memos
from recalld.node.standby import folder_of
from recalld.node.team import Home, Team
from recalld.storage.ledger import Ledger, stored_team
from recalld.v1.storage_pb2 import TeamState

_TRIES = 3  # A snapshot can replace the one that is being fetched.
_BRIEFLY = 0.05  # Seconds. A caller that waits longer should ask again where the team is.


class Copies:
    def __init__(self, backing: Backing, lease: Lease, home: Home, teams: dict[str, Team]) -> None:
        """It keeps `teams` filled with those that are open."""
        self.open: dict[str, Copy] = {}
        self._postgres, self._lease, self._home, self._teams = backing.postgres, lease, home, teams
        self._snapshots = Snapshots(backing, home)
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._locks_lock = threading.Lock()

    def rows_of(self, name: str) -> TeamRows:
        return TeamRows(self._postgres, self._lease, name)

    def lead(self, name: str) -> Copy:
        """For a team that the directory has given to this node."""
        with self._alone(name, _BRIEFLY):
            token = self._lease.check()
            if (copy := self.open.get(name)) and copy.log.leads:
                return copy
            if copy and not copy.is_replica:
                self._close(name)
            claim = self.rows_of(name).claim(token)
            (copy := self._caught_up(name)).lead(token, claim)
            return copy

    def follow(self, name: str, patience: float = _BRIEFLY) -> Copy:
        """Bring a replica up to date, or make one."""
        with self._alone(name, patience):
            if (copy := self.open.get(name)) and copy.log.leads:
                return copy
            if not (copy and copy.is_replica):
                self._close(name)
                if not self.rows_of(name).is_wanted_and_unpurged()[0]:
                    raise MovedError(f'this node is no replica of team "{name}".')
            return self._caught_up(name)

    def hand_over(self, copy: Copy, node: str) -> None:
        """Calls stop here before they can start there."""
        with self._alone(name := copy.team.name):
            if not copy.log.leads:
                raise MovedError(f'this node does not own team "{name}".')
            copy.team.usage.leave_ram()
            try:
                with copy.team.held_still():
                    copy.log.close()
                copy.rows.hand_over(node)
            finally:
                self._close(name)

    def delete_unless_wanted(self, name: str) -> None:
        with self._alone(name):
            is_wanted, is_unpurged = (rows := self.rows_of(name)).is_wanted_and_unpurged()
            if is_unpurged or not is_wanted:
                self._delete(rows)

    def evict(self, name: str) -> None:
        """Give back the disk of a team that is not in RAM. The object store and the log have it."""
        with self._alone(name):
            if not (
                (copy := self.open.get(name)) and (copy.team.loaded_view or copy.rows.replicas)
            ):
                self._delete(self.rows_of(name))

    def _caught_up(self, name: str) -> Copy:
        for tries_left in reversed(range(_TRIES)):
            try:
                if copy := self.open.get(name):
                    copy.follow()
                else:
                    copy = self._opened(self.rows_of(name))
                    self._teams[name], self.open[name] = copy.team, copy
                return copy
            except OutdatedError:
                self._close(name)
            except MissingObjectError:
                if not tries_left:
                    raise
            except MovedError:
                raise
            except BaseException:  # It may have taken part of what it was given.
                self._close(name)
                raise
        raise MovedError(f'team "{name}" changes faster than this node can fetch it.')

    def _opened(self, rows: TeamRows) -> Copy:
        state = stored_team(self._home.database, rows.team)
        if state and state.position and (since := rows.vouch_for(state)) is not None:
            return Copy(rows, self._lease, self._home, self._snapshots, since, state.position)
        self._wipe(rows.team)
        since, position, snapshot = rows.begin_copy()
        if snapshot.files:
            self._snapshots.restore(snapshot)
        return Copy(rows, self._lease, self._home, self._snapshots, since, position)

    def _delete(self, rows: TeamRows) -> None:
        self._close(rows.team)
        self._wipe(rows.team)
        rows.end_copy()

    def _close(self, name: str) -> None:
        if copy := self.open.pop(name, None):
            del self._teams[name]
            copy.close()

    def _wipe(self, name: str) -> None:
        """A mark stays until the bytes are gone, so that after a failure this is done again."""
        if state := stored_team(database := self._home.database, name):
            for other in (False, True):
                folder = folder_of(self._home.segments, state, other=other)
                shutil.rmtree(folder, ignore_errors=True)
            self._home.l2.delete(state.uid)
            clear_memos()
            (ledger := Ledger(database, state)).drop(mark=TeamState(name=name, uid=state.uid))
            ledger.purge()
            ledger.drop()

    @contextmanager
    def _alone(self, name: str, patience: float = -1) -> Iterator[None]:
        with self._locks_lock:
            lock = self._locks.setdefault(name, threading.Lock())
        if not lock.acquire(timeout=patience):
            raise MovedError(f'team "{name}" is being opened or moved.')
        try:
            yield
        finally:
            lock.release()
